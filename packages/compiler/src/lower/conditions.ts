/**
 * Tests become branches, with no boolean variable between them, so that range analysis sees which
 * comparisons hold where: in `i < n && a[i] > 0`, the load needs no check.
 */
import type { Expression as ExpressionNode } from 'acorn';
import type { Expression, Label } from '../ir/nodes';
import type { Lowering } from './context';
import { lowerEffect, lowerExpression } from './expressions';
import { not, toCondition } from './operators';

export function lowerBranch(
  lowering: Lowering,
  test: ExpressionNode,
  buildThen: () => void,
  buildOtherwise?: () => void,
): void {
  const { builder } = lowering;
  const condition = lowerPlainCondition(lowering, test);
  if (condition) return builder.branch(condition, buildThen, buildOtherwise);
  builder.block((end) => {
    builder.block((otherwise) => {
      breakWhen(lowering, test, false, otherwise);
      if (builder.reachable) buildThen();
      if (buildOtherwise) builder.emit({ kind: 'break', label: end });
    });
    if (builder.reachable) buildOtherwise?.();
  });
}

/** The test as one expression, or undefined, with nothing built, if it short-circuits. */
export function lowerPlainCondition(
  lowering: Lowering,
  test: ExpressionNode,
): Expression | undefined {
  if (shortCircuits(test)) return undefined;
  return lowering.at(test, () => toCondition(lowering, lowerExpression(lowering, test)));
}

/** Leaves the block `label` if the test's truth is `outcome`. */
export function breakWhen(
  lowering: Lowering,
  test: ExpressionNode,
  outcome: boolean,
  label: Label,
): void {
  const { builder } = lowering;
  if (!builder.reachable) return;
  const condition = lowerPlainCondition(lowering, test);
  const leave = (): void => builder.emit({ kind: 'break', label });
  if (condition) return builder.branch(outcome ? condition : not(condition), leave);
  const leaveOn = (part: ExpressionNode) => (): void => breakWhen(lowering, part, outcome, label);
  lowering.at(test, () => {
    if (test.type === 'UnaryExpression') {
      breakWhen(lowering, test.argument, !outcome, label);
    } else if (test.type === 'SequenceExpression') {
      for (const part of test.expressions.slice(0, -1)) lowerEffect(lowering, part);
      leaveOn(test.expressions.at(-1)!)();
    } else if (test.type === 'ConditionalExpression') {
      lowerBranch(lowering, test.test, leaveOn(test.consequent), leaveOn(test.alternate));
    } else if (test.type === 'LogicalExpression') {
      const decisive = test.operator === '||';
      builder.block((skip) => {
        breakWhen(lowering, test.left, decisive, decisive === outcome ? label : skip);
        leaveOn(test.right)();
      });
    }
  });
}

function shortCircuits(test: ExpressionNode): boolean {
  switch (test.type) {
    case 'LogicalExpression':
      return test.operator !== '??';
    case 'UnaryExpression':
      return test.operator === '!' && shortCircuits(test.argument);
    case 'SequenceExpression':
      return shortCircuits(test.expressions.at(-1)!);
    default:
      return test.type === 'ConditionalExpression';
  }
}
