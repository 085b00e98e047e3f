import * as sycl from 'tsycl';
import { kernelSource, sourceWithArguments, type Program } from './generator/program';
import {
  CAPTURED_INTEGERS,
  CAPTURED_REALS,
  GROUP_SIZE,
  makeInputs,
  type Inputs,
  type Precision,
} from './inputs';
import { load, runOracle } from './oracle';

/**
 * Results must be equal, but for the sign of zero. Only Math functions and sums that may fuse go to
 * `near`, where the error may be this much of the larger of 1 and the result: 8 ulps.
 */
const TOLERANCE: Record<Precision, number> = { f32: 2 ** -20, f64: 2 ** -49 };

export interface Failure {
  /** Shrinking keeps this the same. */
  readonly kind: string;
  readonly detail: string;
}

/** Compares a device with the oracle. `source` may be the kernel's module after a build tool. */
export async function check(
  queue: sycl.Queue,
  program: Program,
  source = kernelSource(program),
): Promise<Failure | undefined> {
  const create = load<Kernel>(source);
  const failure = await compare(program, (inputs) => submit(queue, program, create, inputs));
  if (failure || program.form !== 'named') return failure;
  const ahead = await compare(program, (inputs) => submitBuiltAhead(queue, program, inputs));
  return ahead && { kind: `ahead ${ahead.kind}`, detail: `built ahead, ${ahead.detail}` };
}

async function compare(
  program: Program,
  run: (inputs: Inputs) => sycl.Event,
): Promise<Failure | undefined> {
  const { precision, hasF64 } = program;
  for (let launch = 0; launch < program.launches; launch++) {
    const [expected, actual] = [0, 1].map(() => makeInputs(program, launch));
    const { mustFault, metSubnormal } = runOracle(program, expected);
    if (metSubnormal && !hasF64) continue;
    const failure = (kind: string, detail: string): Failure => ({
      kind,
      detail: `launch ${launch}: ${detail}`,
    });
    try {
      await run({ ...actual, f32: sycl.f32, f64: sycl.f64 });
    } catch (error) {
      const { message } = error as Error;
      if (mustFault && error instanceof sycl.KernelFault && message.includes('edge')) continue;
      return failure(message.split('\n')[0].replace(/\d+/g, ''), message);
    }
    if (mustFault) return failure('no fault', 'an index out of bounds was not reported');
    const difference = firstDifference(expected, actual, precision);
    if (difference) return failure('mismatch', difference);
  }
  return undefined;
}

type Kernel = (id: unknown) => void;

function submit(
  queue: sycl.Queue,
  { form }: Program,
  create: (inputs: object) => Kernel,
  inputs: Inputs,
): sycl.Event {
  return queue.submit((h) => {
    if (form === 'closure') return h.parallelFor(inputs.n, create(inputs));
    if (form === 'named') return h.parallelFor(inputs.n, sycl.kernel(create(inputs)).with());
    if (form === 'grid') return h.parallelFor([inputs.n / GROUP_SIZE, GROUP_SIZE], create(inputs));
    const tile = h.localAccessor(Int32Array, GROUP_SIZE);
    h.parallelFor(sycl.ndRange(inputs.n, GROUP_SIZE), create({ ...inputs, tile }));
  });
}

/** Code that is built ahead knows neither its sizes nor whether its arguments are whole. */
function submitBuiltAhead(queue: sycl.Queue, program: Program, inputs: Inputs): sycl.Event {
  // It keeps more of a fraction's digits than the oracle of an f32 kernel does.
  const reals = program.precision === 'f64' ? CAPTURED_REALS : [];
  const names = [...Object.keys(CAPTURED_INTEGERS), ...reals].filter((name) => name in inputs);
  const create = load<(i: number, ...scalars: number[]) => void>(
    sourceWithArguments(program, names),
  );
  const kernel = sycl.kernel(create(inputs), { args: names.map(() => 'f64') });
  const bundle = sycl.getKernelBundle(queue.context, 'executable', { kernelIds: [kernel.id] });
  return queue.submit((h) => {
    h.useKernelBundle(bundle);
    h.parallelFor(inputs.n, kernel.with(...names.map((name) => inputs[name] as number)));
  });
}

function firstDifference(
  expected: Inputs,
  actual: Inputs,
  precision: Precision,
): string | undefined {
  for (const name of Object.keys(expected).filter((key) => ArrayBuffer.isView(expected[key]))) {
    const [wanted, found] = [expected[name], actual[name]] as Float64Array[];
    const isClose = (a: number, b: number): boolean =>
      name === 'near' &&
      Number.isFinite(a) &&
      Math.abs(a - b) <= TOLERANCE[precision] * Math.max(1, Math.abs(a));
    const at = wanted.findIndex(
      (a, k) => a !== found[k] && !Object.is(a, found[k]) && !isClose(a, found[k]),
    );
    if (at >= 0) return `${name}[${at}] is ${found[at]}, but JavaScript gives ${wanted[at]}`;
  }
  return undefined;
}
