import { isComparison } from './build';
import type { Expression, Kernel, Label, Operation, Statement, Variable } from './nodes';
import {
  allCode,
  allState,
  bodiesOf,
  countAssignments,
  expressionsOf,
  forEachExpression,
} from './walk';

declare const validated: unique symbol;

/** A machine-level kernel that has passed `validate`. Emitters take nothing else. */
export type ValidatedKernel = Kernel & { readonly [validated]: true };

/** Catches a fault in a pass before a C compiler's implicit conversions can hide it. */
export function validate(kernel: Kernel): ValidatedKernel {
  const code = allCode(kernel);
  const { global, local, group } = kernel.ids;
  const defined = new Set<Variable>([
    ...countAssignments(code).keys(),
    ...kernel.inputs,
    ...global,
    ...local,
    ...group,
    ...allState(kernel).map(({ other }) => other),
  ]);
  const openLabels = new Set<Label>();

  function checkExpression(expression: Expression): void {
    ensure(expression.type !== 'number' && expression.type !== 'bigint', 'an untyped value');
    if (expression.kind === 'read') ensure(defined.has(expression.variable), 'an unset variable');
    if (expression.kind === 'operation') {
      ensure(operandsAgree(expression), `mixed operand types in ${expression.operator}`);
    }
  }

  function checkStatement(statement: Statement): void {
    for (const root of expressionsOf(statement)) forEachExpression(root, checkExpression);
    ensure(statementAgrees(statement), `mixed types in ${statement.kind}`);
    if (statement.kind === 'break') ensure(openLabels.has(statement.label), 'a stray break');
    if (statement.kind === 'block') openLabels.add(statement.label);
    for (const body of bodiesOf(statement)) body.forEach(checkStatement);
    if (statement.kind === 'block') openLabels.delete(statement.label);
  }

  code.forEach(checkStatement);
  return kernel as ValidatedKernel;
}

function statementAgrees(statement: Statement): boolean {
  switch (statement.kind) {
    case 'assign':
    case 'shuffle':
      return statement.target.type === statement.value.type;
    case 'load':
      return statement.target.type === statement.array.element.type;
    case 'store':
      return statement.value.type === statement.array.element.type;
    case 'atomic':
      return [statement.target, statement.value, statement.expected].every(
        (operand) => !operand || operand.type === statement.array.element.type,
      );
    case 'if':
      return statement.condition.type === 'bool';
    default:
      return statement.kind !== 'checkIndex' && statement.kind !== 'print';
  }
}

function operandsAgree({ operator, operands, type }: Operation): boolean {
  if (operator === 'convert' || operator.startsWith('to')) return operands.length === 1;
  if (isComparison(operator)) return operands[0].type === operands[1].type;
  const values = operator === 'select' ? operands.slice(1) : operands;
  return values.every((operand) => operand.type === type);
}

function ensure(condition: boolean, problem: string): void {
  if (!condition) throw new Error(`Internal error in the tsycl compiler: ${problem}.`);
}
