/** Decides which code runs as vector lanes, and how. */
import { Lanes } from '../../analysis/lanes';
import type { Kernel, Statement, Variable } from '../../ir/nodes';
import {
  allState,
  contains,
  countAssignments,
  countStatements,
  someStatement,
  variablesReadIn,
} from '../../ir/walk';
import { Refusal } from '../../refusal';
import { Estimate } from './cost';
import { MAX_LANES } from './library';

/** In statements. gcc's time for masked code grows faster than its size, so copies cost most. */
const MAX_SIZE = { lanes: 1500, inParts: 150, twoVersions: 60 };

/** Two parts make Mandelbrot 1.3 times as fast as one on a Skylake Xeon. */
const PARTS = 2;
/** The most work-items that run in step. */
export const MAX_STEP = PARTS * MAX_LANES;

/** Code that each work-item of a row runs. */
export interface Stretch {
  readonly body: readonly Statement[];
  /** The ids that differ along the row. */
  readonly ids: readonly Variable[];
  /** The most work-items that the row can have. */
  readonly width: number;
  readonly maxLanes: number;
  /** Variables with one copy for a whole work-group. */
  readonly shared: ReadonlySet<Variable>;
  readonly fastMath: boolean;
}

export interface LanePlan extends Stretch {
  /** For steps that start with every lane on, and for those that may not. One may serve both. */
  readonly whole?: Lanes;
  readonly partial?: Lanes;
  /** Vectors in each step. */
  readonly parts: number;
  /** Whether the work-items do so little that they wait for memory. */
  readonly streams: boolean;
  readonly accumulators: readonly Variable[];
}

/** Undefined if the work-items must, or had better, run one at a time. */
export function planLanes(kernel: Kernel, stretch: Stretch): LanePlan | undefined {
  const { body, ids, width, maxLanes } = stretch;
  const policy = readPolicy();
  const size = countStatements(body);
  if (policy === 'never' || size > MAX_SIZE.lanes || !canRunInStep(kernel, stretch))
    return undefined;

  const assigned = countAssignments(body);
  const all = allState(kernel).map(({ accumulator }) => accumulator);
  const accumulators = all.some((accumulator) => assigned.has(accumulator)) ? all : [];
  const analyse = (startsFull: boolean): Lanes =>
    new Lanes(body, { ids, accumulators, startsFull });
  const partial = analyse(false);
  const { scalar, vector, scatters } = new Estimate(body, partial, width);
  const loops = contains(body, 'loop');
  // A C compiler has shuffles for interleaved arrays, if the code is straight.
  const suitsCompiler = scatters && scalar < 20 && !contains(body, 'if', 'atomic');
  if (policy !== 'always' && (vector >= scalar || suitsCompiler)) return undefined;

  const grouped = kernel.shape.localRange !== undefined;
  const chains = loops || (!grouped && accumulators.length > 0);
  const fitsParts = grouped ? width % MAX_STEP === 0 : width >= MAX_STEP;
  const interleaves = policy === 'always' ? size % 2 === 0 : !scatters && size <= MAX_SIZE.inParts;
  const plan = {
    ...stretch,
    accumulators,
    parts: chains && interleaves && (fitsParts || policy === 'always') ? PARTS : 1,
    streams: !loops && !grouped,
  };
  if (grouped && width % (plan.parts * maxLanes) === 0) return { ...plan, whole: analyse(true) };
  const twice = plan.streams && size <= MAX_SIZE.twoVersions;
  return { ...plan, partial, whole: twice ? analyse(true) : undefined };
}

/** `always` is for tests: it takes vectors wherever they are correct, however slow. */
export function readPolicy(): string {
  const policy = process.env.TSYCL_VECTORIZE || 'auto';
  if (/^(auto|always|never)$/.test(policy)) return policy;
  const problem = `TSYCL_VECTORIZE is "${policy}".`;
  throw new Refusal(undefined, problem, 'Set it to auto, always or never.', 'invalid');
}

function canRunInStep({ reductions }: Kernel, { body, shared }: Stretch): boolean {
  const read = variablesReadIn(body);
  // An item that acts on an atomic's result may wait for a neighbour, which in step never comes.
  const communicates = (statement: Statement): boolean =>
    statement.kind === 'fence' ||
    (statement.kind === 'atomic' &&
      (read.has(statement.target) || statement.array.space === 'private')) ||
    (statement.kind === 'assign' && shared.has(statement.target));
  return (
    !someStatement(body, communicates) &&
    !reductions.some(({ merge }) => contains(merge, 'fault', 'store', 'atomic'))
  );
}
