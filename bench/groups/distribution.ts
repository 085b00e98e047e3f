// How a compute-bound job scales from one rank to two, and how planning scales with the ranks.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import * as sycl from 'tsycl';
import type { Group, Row } from '../group';

const ROUNDS = 3;
const PLANNING_ROUNDS = 9;
const PLANNED_CHUNKS = 2 ** 14;

/** Each rank is bound to a core of its own, so its cpu device has one thread. */
const LAUNCHERS = {
  'Open MPI':
    'mpirun.openmpi --allow-run-as-root --bind-to hwthread --map-by core:oversubscribe --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo',
  MPICH:
    'mpirun.mpich -bind-to hwthread -map-by core -launcher fork -hosts localhost -iface lo -genv UCX_TLS self,sm',
};

interface Timing {
  milliseconds: number;
  threads: number;
  digest: string;
}

function timeOn(launcher: string, ranks: number): Timing {
  const [program, ...args] = launcher.split(' ');
  const script = join(__dirname, '../ranks/n-body.js');
  const env = { ...process.env, TSYCL_DEVICE_SELECTOR: 'cpu' };
  const output = execFileSync(program, [...args, '-n', String(ranks), process.execPath, script], {
    env,
  });
  return JSON.parse(String(output));
}

function scaling(mpi: string, launcher: string): Row[] {
  let rounds: Timing[][];
  try {
    rounds = Array.from({ length: ROUNDS }, () => [timeOn(launcher, 1), timeOn(launcher, 2)]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    console.log(`${mpi} is not installed.`);
    return [];
  }
  const all = rounds.flat();
  if (all.some(({ threads }) => threads !== 1)) throw new Error('A rank has more than one thread.');
  if (all.some(({ digest }) => digest !== all[0].digest)) throw new Error('The answers differ.');
  const [one, two] = [0, 1].map((k) => Math.min(...rounds.map((round) => round[k].milliseconds)));
  const peer = { name: '1 rank', value: one };
  return [
    { name: `n-body step, 2 ranks, ${mpi}`, unit: 'ms', tsycl: two, peer, target: { ratio: 1.7 } },
  ];
}

const PLANNED = {
  stencil: sycl.kernel((i: number, to: sycl.Array1, from: sycl.Array1) => {
    to[i] = from[Math.max(i - 1, 0)] + from[Math.min(i + 1, from.length - 1)];
  }),
  'all to all': sycl.kernel((i: number, to: sycl.Array1, from: sycl.Array1) => {
    for (let j = 0; j < from.length; j++) to[i] += from[j];
  }),
};

/** Of the mean step. Every size plans as many chunks, and so pays for as much garbage collection. */
function planningMicroseconds(kernel: (typeof PLANNED)['stencil'], ranks: number): number {
  const q = new sycl.DryRunQueue({ ranks });
  const buffers = [0, 1].map(() => new sycl.Buffer(Float32Array, 2 ** 28));
  const plan = (step: number) =>
    q.parallelFor(2 ** 28, kernel.with(buffers[step % 2], buffers[1 - (step % 2)]));
  // The first steps analyse the kernel and size the parts.
  [0, 1].forEach(plan);
  const steps = PLANNED_CHUNKS / ranks;
  const start = performance.now();
  for (let step = 0; step < steps; step++) plan(step);
  return (1000 * (performance.now() - start)) / steps;
}

function planning(pattern: string, kernel: (typeof PLANNED)['stencil']): Row[] {
  const sizes = [16, 64, 256, 1024];
  const rounds = Array.from({ length: PLANNING_ROUNDS }, () =>
    sizes.map((n) => planningMicroseconds(kernel, n)),
  );
  const times = sizes.map((_, k) => Math.min(...rounds.map((round) => round[k])));
  return sizes.map((ranks, k) => ({
    name: `planning a step, ${pattern}, ${ranks} ranks`,
    unit: 'µs',
    tsycl: times[k],
    ...(k > 0 && {
      peer: { name: `linear from ${sizes[0]}`, value: (times[0] * ranks) / sizes[0] },
      target: { ratio: 1 },
    }),
  }));
}

export const group: Group = {
  backends: ['cpu'],
  measure: async () => [
    ...Object.entries(LAUNCHERS).flatMap(([mpi, launcher]) => scaling(mpi, launcher)),
    ...Object.entries(PLANNED).flatMap(([pattern, kernel]) => planning(pattern, kernel)),
  ],
};
