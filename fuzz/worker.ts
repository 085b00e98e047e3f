/** A child process that checks each seed it is sent, so that a crash or a hang costs one kernel. */
import { inspect } from 'node:util';
import * as sycl from 'tsycl';
import { check, type Failure } from './check';
import { generate, kernelSource, type Program } from './generator/program';
import { makeInputs } from './inputs';
import { shrink } from './shrink';
import { TOOLS } from './tools';

export interface Task {
  readonly seed: number;
  readonly tool?: string;
  readonly shrinkSeconds: number;
}

export interface Outcome {
  readonly counts: Program['counts'];
  /** What went wrong, with a reproducer. */
  readonly report?: string;
}

// Kernels here do round past 2^53, and a fixed order of work-items makes a failure repeat.
process.env.TSYCL_CHECKS ??= 'largeIntegers=off,seed=1';
const queue = new sycl.Queue();

async function run({ seed, tool, shrinkSeconds }: Task): Promise<Outcome> {
  const sourceOf = (each: Program): string => (tool ? TOOLS[tool] : String)(kernelSource(each));
  const attempt = async (each: Program): Promise<Failure | undefined> =>
    check(queue, each, sourceOf(each));
  const program = generate(seed, queue.device.has('fp64'));
  const { counts, precision, form } = program;
  let failure = await attempt(program);
  if (!failure) return { counts };
  const { kind } = failure;
  const stillFails = async (candidate: Program): Promise<boolean> => {
    // Without a declaration the oracle throws.
    const found = await attempt(candidate).catch(() => undefined);
    if (found?.kind === kind) failure = found;
    return found?.kind === kind;
  };
  const source = sourceOf(await shrink(program, stillFails, Date.now() + shrinkSeconds * 1000));
  const scalars = Array.from({ length: program.launches }, (_, launch) => {
    const entries = Object.entries(makeInputs(program, launch));
    const used = entries.filter(
      ([name, value]) => !ArrayBuffer.isView(value) && source.includes(name),
    );
    return `// launch ${launch}: ${inspect(Object.fromEntries(used), { breakLength: Infinity })}`;
  });
  return {
    counts,
    report: [`${precision} ${form}, ${failure.detail}`, ...scalars, source].join('\n'),
  };
}

process.on('message', async (task: Task) => process.send!(await run(task)));
process.send!(queue.device.name);
