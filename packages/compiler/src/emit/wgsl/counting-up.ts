import type { Expression, Label, Statement, Variable } from '../../ir/nodes';
import { countAssignments } from '../../ir/walk';

/**
 * The parts of a loop of the form `while (counter < bound) { …; counter += 1 }`, where the test leaves
 * one of `ends`. Dawn sees that a `for` of that form is finite. Into any other loop it puts a 64-bit
 * count of turns, which keeps drivers from unrolling it.
 */
export function countingUp(
  body: readonly Statement[],
  ends: ReadonlySet<Label>,
): { counter: Variable; bound: Expression } | undefined {
  const [test, step] = [body[0], body.at(-1)];
  if (test?.kind !== 'if' || step?.kind !== 'assign' || test.otherwise.length > 0) return;
  const [leave] = test.then;
  if (leave?.kind !== 'break' || !ends.has(leave.label)) return;
  const counter = step.target;
  if (counter.type !== 'i32' && counter.type !== 'u32') return;
  const isCounter = (each?: Expression): boolean =>
    each?.kind === 'read' && each.variable === counter;
  const [tested, bound] = operandsOf(operandsOf(test.condition, 'not')[0], 'lt');
  const [stepped, stride] = operandsOf(step.value, 'add');
  if (!isCounter(tested) || !isCounter(stepped)) return;
  if (stride.kind !== 'constant' || stride.value !== 1) return;
  const assignments = countAssignments(body);
  const isFixed =
    bound.kind === 'constant' || (bound.kind === 'read' && !assignments.has(bound.variable));
  return isFixed && assignments.get(counter) === 1 ? { counter, bound } : undefined;
}

function operandsOf(expression: Expression | undefined, operator: string): readonly Expression[] {
  const matches = expression && 'operator' in expression && expression.operator === operator;
  return matches ? expression.operands : [];
}
