/** Decides which code runs as vector lanes. */
import { Lanes, type LaneSetup } from '../../analysis/lanes';
import type { Expression, Kernel, Statement, Variable } from '../../ir/nodes';
import {
  bodiesOf,
  contains,
  countAssignments,
  expressionsOf,
  forEachStatement,
  readsOf,
  someStatement,
} from '../../ir/walk';
import { Refusal } from '../../refusal';
import { costOfOperation } from './operations';

/** gcc's time for masked code grows faster than its size. */
const MAX_STATEMENTS = 1500;
/** The estimate serves every processor, so it takes a middling width. */
const TYPICAL_LANES = 8;
const TYPICAL_ITERATIONS = 16;
/** In scalar operations: one on a whole vector, and an access that goes lane by lane. */
const COST = { vector: 1.5, gather: 5, scatter: 7 };

export interface Stretch extends Omit<LaneSetup, 'accumulators'> {
  readonly body: readonly Statement[];
  /** The most work-items that there can be side by side. */
  readonly width: number;
  /** Variables with one copy for a whole work-group. */
  readonly shared: ReadonlySet<Variable>;
}

export interface LanePlan {
  readonly body: readonly Statement[];
  readonly lanes: Lanes;
  readonly accumulators: readonly Variable[];
  readonly startsFull: boolean;
}

/** Undefined if the work-items must, or had better, run one at a time. */
export function planLanes(kernel: Kernel, stretch: Stretch): LanePlan | undefined {
  const { body, width, startsFull } = stretch;
  const policy = readPolicy();
  if (policy === 'never' || !canRunInStep(kernel, stretch)) return undefined;
  const assigned = countAssignments(body);
  const all = kernel.reductions.flatMap(({ state }) => state.map((each) => each.accumulator));
  const accumulators = all.some((accumulator) => assigned.has(accumulator)) ? all : [];
  const lanes = new Lanes(body, { ...stretch, accumulators });
  const { scalar, vector } = estimate(body, lanes, Math.min(width, TYPICAL_LANES));
  const pays = vector < scalar && !suitsCompiler(kernel, body);
  return pays || policy === 'always' ? { body, lanes, accumulators, startsFull } : undefined;
}

/** `always` is for tests: it takes vectors wherever they are correct, however slow. */
export function readPolicy(): string {
  const policy = process.env.TSYCL_VECTORIZE || 'auto';
  if (/^(auto|always|never)$/.test(policy)) return policy;
  throw new Refusal(
    undefined,
    `TSYCL_VECTORIZE is "${policy}".`,
    'Set it to auto, always or never.',
    'invalid',
  );
}

function canRunInStep({ reductions }: Kernel, { body, shared }: Stretch): boolean {
  const read = new Set<Variable>();
  let count = 0;
  forEachStatement(body, (statement) => {
    count++;
    for (const variable of readsOf(statement)) read.add(variable);
  });
  // An item that acts on an atomic's result may wait for a neighbour, which in step never comes.
  const communicates = (statement: Statement): boolean =>
    statement.kind === 'fence' ||
    (statement.kind === 'atomic' &&
      (read.has(statement.target) || statement.array.space === 'private')) ||
    (statement.kind === 'assign' && shared.has(statement.target));
  return (
    count <= MAX_STATEMENTS &&
    !someStatement(body, communicates) &&
    !reductions.some(({ merge }) => contains(merge, 'fault', 'store', 'atomic'))
  );
}

/** A C compiler vectorises plain straight-line code by itself, and does interleaved arrays better. */
function suitsCompiler({ reductions }: Kernel, body: readonly Statement[]): boolean {
  const isPlain = (expression: Expression): boolean =>
    expression.kind !== 'operation' ||
    (costOfOperation(expression).plain && expression.operands.every(isPlain));
  return (
    reductions.every(({ nativeOperator }) => nativeOperator) &&
    body.every(
      (statement) =>
        /^(assign|load|store)$/.test(statement.kind) && expressionsOf(statement).every(isPlain),
    )
  );
}

/** The work for one item, run alone and run as one of `width` lanes. */
function estimate(code: readonly Statement[], lanes: Lanes, width: number) {
  const total = { scalar: 0, vector: 0 };
  const add = (weight: number, scalar: number, perVector: number): void => {
    total.scalar += weight * scalar;
    total.vector += (weight * perVector) / width;
  };

  function addExpression(expression: Expression, weight: number): void {
    if (expression.kind !== 'operation') return;
    const { cost, byLane } = costOfOperation(expression);
    const varies = lanes.of(expression) === 'varying';
    add(weight, cost, !varies ? cost : byLane ? (cost + COST.gather) * width : cost * COST.vector);
    for (const operand of expression.operands) addExpression(operand, weight);
  }

  function addBody(body: readonly Statement[], weight: number): void {
    for (const statement of body) {
      for (const expression of expressionsOf(statement)) addExpression(expression, weight);
      if ('array' in statement) {
        const scattered = statement.kind === 'atomic' || lanes.of(statement.index) === 'varying';
        const each = statement.kind === 'load' ? COST.gather : COST.scatter;
        add(weight, 1, scattered ? each * width : COST.vector);
      }
      const repeats = statement.kind === 'loop' ? TYPICAL_ITERATIONS : 1;
      for (const nested of bodiesOf(statement)) addBody(nested, weight * repeats);
    }
  }

  addBody(code, 1);
  return total;
}
