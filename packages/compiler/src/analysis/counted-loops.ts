/** Finds the loops of a machine-level body whose number of turns is fixed, and which to unroll. */
import { fold } from '../ir/fold';
import type { ArrayVariable, Expression, Statement, StatementOf, Variable } from '../ir/nodes';
import { bodiesOf, countAssignments, someStatement } from '../ir/walk';

/** A longer array cannot be held in registers. */
const MAX_REGISTER_ELEMENTS = 128;
const MAX_TURNS = 1024;
const PARTIAL_FACTORS = [16, 8];
/** Statements that a loop may grow to, if that keeps an array in registers and if it does not. */
const BUDGETS = { registers: 20_000, plain: 512 };

type Loop = StatementOf<'loop'>;

export interface Unrolling {
  readonly counter: Variable;
  /** How many turns become one. Unset if all do. */
  readonly factor?: number;
}

export function loopsToUnroll(body: readonly Statement[]): Map<Statement, Unrolling> {
  const chosen = new Map<Statement, Unrolling>();
  const assignments = countAssignments(body);
  const starts = new Map<Variable, Expression>();

  /** Gives the size after unrolling. */
  function visit(statements: readonly Statement[]): number {
    let total = 0;
    for (const statement of statements) {
      if (statement.kind === 'assign' && !starts.has(statement.target)) {
        starts.set(statement.target, statement.value);
      }
      const size = bodiesOf(statement).reduce((sum, nested) => sum + visit(nested), 1);
      const turns = statement.kind === 'loop' ? unrolledTurns(statement, size) : 1;
      total += size * turns;
    }
    return total;
  }

  function unrolledTurns(loop: Loop, size: number): number {
    const step = loop.body.at(-1);
    if (step?.kind !== 'assign' || assignments.get(step.target) !== 2) return 1;
    const turns = countTurns(loop, step, starts.get(step.target)!);
    if (turns === undefined) return 1;
    const budget = usesRegisterArray(loop, turns) ? BUDGETS.registers : BUDGETS.plain;
    if (turns * size <= budget) {
      chosen.set(loop, { counter: step.target });
      return turns;
    }
    const factor = PARTIAL_FACTORS.find(
      (each) => turns % each === 0 && each * size <= BUDGETS.plain,
    );
    if (factor) chosen.set(loop, { counter: step.target, factor });
    return factor ?? 1;
  }

  visit(body);
  return chosen;
}

/** Runs the loop's test and step alone. The count only guides a hint, so it need not be certain. */
function countTurns(
  loop: Loop,
  step: StatementOf<'assign'>,
  start: Expression,
): number | undefined {
  const [test] = loop.body;
  if (test.kind !== 'if' || test.then[0]?.kind !== 'break') return undefined;
  const evaluate = (expression: Expression, counter?: Expression): Expression | undefined => {
    if (expression.kind === 'constant') return expression;
    if (expression.kind === 'read')
      return expression.variable === step.target ? counter : undefined;
    const operands = expression.operands.map((operand) => evaluate(operand, counter));
    if (expression.operator === 'convert') return operands[0];
    return operands.every((each) => each !== undefined)
      ? fold(expression.operator, operands)
      : undefined;
  };
  let counter = evaluate(start);
  for (let turns = 0; counter && turns <= MAX_TURNS; turns++) {
    const done = evaluate(test.condition, counter);
    if (done?.kind !== 'constant') return undefined;
    if (done.value) return turns;
    counter = evaluate(step.value, counter);
  }
  return undefined;
}

/** An array of one element is in a register anyway, and is not worth the build of a long loop. */
function usesRegisterArray({ body }: Loop, turns: number): boolean {
  const least = turns > MAX_REGISTER_ELEMENTS ? 2 : 1;
  return someStatement(
    body,
    (each) => 'array' in each && fitsRegisters(each.array) && each.array.length! >= least,
  );
}

export function fitsRegisters({ space, length }: ArrayVariable): boolean {
  return space === 'private' && length! <= MAX_REGISTER_ELEMENTS;
}
