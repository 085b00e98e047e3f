import type * as ast from 'acorn';
import type { Label } from '../ir/nodes';
import { identifiersIn } from '../parse/bindings';
import { forEachElement } from './array-methods';
import { lowerThrow } from './asserts';
import { bindPattern, define } from './bindings';
import { holdsClosure, keep } from './cells';
import { breakWhen, lowerBranch } from './conditions';
import type { Lowering } from './context';
import { lowerEffect, lowerExpression } from './expressions';
import type { JumpTarget } from './frame';
import { binary } from './operators';
import { refuseSyntax } from './unsupported';
import { UNDEFINED } from './values';

function lowerStatements(lowering: Lowering, nodes: readonly ast.Statement[]): void {
  hoistFunctions(lowering, nodes);
  for (const node of nodes) lowerStatement(lowering, node);
}

export function hoistFunctions(lowering: Lowering, nodes: readonly ast.Statement[]): void {
  const { frame } = lowering;
  for (const node of nodes) {
    if (node.type !== 'FunctionDeclaration') continue;
    define(lowering, frame.source.bindings.of.get(node.id)!, { kind: 'closure', node, frame });
  }
}

/** `names` are the labels written before the statement. */
export function lowerStatement(
  lowering: Lowering,
  node: ast.Statement,
  names: string[] = [],
): void {
  const { builder, frame } = lowering;
  if (!builder.reachable) return;
  const later = (part: ast.Statement) => (): void => lowerStatement(lowering, part);
  lowering.at(node, () => {
    switch (node.type) {
      case 'EmptyStatement':
      case 'FunctionDeclaration':
        return;
      case 'DebuggerStatement':
        return builder.emit({ kind: 'debugger' });
      case 'ExpressionStatement':
        return lowerEffect(lowering, node.expression);
      case 'BlockStatement':
        return lowerStatements(lowering, node.body);
      case 'VariableDeclaration':
        return lowerDeclaration(lowering, node);
      case 'IfStatement': {
        const otherwise = node.alternate ? later(node.alternate) : undefined;
        return lowerBranch(lowering, node.test, later(node.consequent), otherwise);
      }
      case 'ReturnStatement':
        return frame.onReturn(node.argument ? lowerExpression(lowering, node.argument) : UNDEFINED);
      case 'ThrowStatement':
        return lowerThrow(lowering, node);
      case 'LabeledStatement':
        return builder.block((exit) =>
          within(lowering, { names: [node.label.name], breakable: false, exit }, () =>
            lowerStatement(lowering, node.body, [...names, node.label.name]),
          ),
        );
      case 'BreakStatement':
      case 'ContinueStatement':
        return builder.emit({ kind: 'break', label: destinationOf(lowering, node) });
      case 'ForStatement':
      case 'WhileStatement':
      case 'DoWhileStatement':
        return lowerLoop(lowering, node, names);
      case 'ForOfStatement':
        return lowerForOf(lowering, node, names);
      case 'SwitchStatement':
        return lowerSwitch(lowering, node);
      default:
        return refuseSyntax(lowering, node);
    }
  });
}

function lowerDeclaration(lowering: Lowering, node: ast.VariableDeclaration): void {
  if (node.kind.endsWith('using')) refuseSyntax(lowering, node);
  for (const { id, init } of node.declarations) {
    if (!init && node.kind === 'var') continue;
    bindPattern(lowering, id, init ? lowerExpression(lowering, init) : UNDEFINED, 'declare');
  }
}

function within(lowering: Lowering, target: JumpTarget, build: () => void): void {
  lowering.frame.jumpTargets.push(target);
  build();
  lowering.frame.jumpTargets.pop();
}

function destinationOf(
  lowering: Lowering,
  node: ast.BreakStatement | ast.ContinueStatement,
): Label {
  const continues = node.type === 'ContinueStatement';
  const target = lowering.frame.jumpTargets.findLast(
    ({ names, breakable, next }) =>
      (node.label ? names.includes(node.label.name) : breakable) && (!continues || next),
  )!;
  return continues ? target.next! : target.exit;
}

function lowerIteration(
  lowering: Lowering,
  body: ast.Statement,
  names: string[],
  exit: Label,
): void {
  lowering.builder.block((next) =>
    within(lowering, { names, breakable: true, exit, next }, () => lowerStatement(lowering, body)),
  );
}

function lowerLoop(
  lowering: Lowering,
  node: ast.ForStatement | ast.WhileStatement | ast.DoWhileStatement,
  names: string[],
): void {
  const { builder } = lowering;
  const { init, update } = node as Partial<ast.ForStatement>;
  if (init?.type === 'VariableDeclaration') lowerDeclaration(lowering, init);
  else if (init) lowerEffect(lowering, init);
  if (init?.type === 'VariableDeclaration' && init.kind === 'let') {
    refuseClosureOverCounter(lowering, init);
  }
  const testsLast = node.type === 'DoWhileStatement';
  builder.block((exit) =>
    builder.loop(() => {
      if (node.test && !testsLast) breakWhen(lowering, node.test, false, exit);
      lowerIteration(lowering, node.body, names, exit);
      if (update) lowerEffect(lowering, update);
      if (testsLast) breakWhen(lowering, node.test, false, exit);
    }),
  );
}

/** JavaScript copies a loop's variables for each iteration, and such a function keeps the first. */
function refuseClosureOverCounter(
  lowering: Lowering,
  { declarations }: ast.VariableDeclaration,
): void {
  const { frame } = lowering;
  const bindings = declarations
    .flatMap(({ id }) => identifiersIn(id))
    .map((identifier) => frame.source.bindings.of.get(identifier)!);
  const holdsFunction = bindings.some((binding) => {
    const found = frame.lookUp(binding);
    return holdsClosure((found?.kind === 'cell' ? found.value : found) ?? UNDEFINED);
  });
  if (holdsFunction && bindings.some((each) => each.reassigned && each.usedInClosure)) {
    lowering.refuse(
      "A function made in a loop's head would not see the loop's variables change.",
      'Make the function inside the body.',
    );
  }
}

function lowerForOf(lowering: Lowering, node: ast.ForOfStatement, names: string[]): void {
  const { left } = node;
  const iterable = keep(lowering, lowerExpression(lowering, node.right));
  forEachElement(lowering, iterable, (value, _, exit) => {
    if (left.type !== 'VariableDeclaration') bindPattern(lowering, left, value, 'assign');
    else bindPattern(lowering, left.declarations[0].id, value, 'declare');
    lowerIteration(lowering, node.body, names, exit);
  });
}

/** Each case ends a block, so that the tests jump to a body and bodies fall through. */
function lowerSwitch(lowering: Lowering, node: ast.SwitchStatement): void {
  const { builder } = lowering;
  const { cases } = node;
  const subject = keep(lowering, lowerExpression(lowering, node.discriminant));
  hoistFunctions(
    lowering,
    cases.flatMap(({ consequent }) => consequent),
  );
  const starts: Label[] = [];

  function dispatch(exit: Label): void {
    cases.forEach(({ test }, k) => {
      if (!test || !builder.reachable) return;
      const matches = binary(lowering, '===', subject, lowerExpression(lowering, test));
      builder.branch(matches, () => builder.emit({ kind: 'break', label: starts[k] }));
    });
    builder.emit({ kind: 'break', label: starts[cases.findIndex(({ test }) => !test)] ?? exit });
  }

  function lowerCasesUpTo(last: number, exit: Label): void {
    if (last < 0) return dispatch(exit);
    lowering.at(cases[last], () =>
      builder.block((start) => {
        starts[last] = start;
        lowerCasesUpTo(last - 1, exit);
      }),
    );
    for (const statement of cases[last].consequent) lowerStatement(lowering, statement);
  }

  builder.block((exit) =>
    within(lowering, { names: [], breakable: true, exit }, () =>
      lowerCasesUpTo(cases.length - 1, exit),
    ),
  );
}
