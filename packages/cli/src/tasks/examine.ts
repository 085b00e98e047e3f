/** Tries the default device, with kernels that every device can run. */
import { configure, KernelFault, ndRange, Queue } from '@tsycl/sycl';
import { serve } from '../children';

const SIZE = 1024;

async function arithmetic(q: Queue): Promise<void> {
  const x = Float32Array.from({ length: SIZE }, (_, i) => i);
  const y = new Float32Array(SIZE).fill(1);
  await q.parallelFor(SIZE, (i) => void (y[i] += 2 * x[i]));
  compare('A vector sum', y, (i) => 1 + 2 * i);
}

async function workGroups(q: Queue): Promise<void> {
  const group = 2 ** Math.floor(Math.log2(Math.min(64, q.device.info.maxWorkGroupSize)));
  const mirrored = new Int32Array(SIZE);
  await q.submit((h) => {
    const shared = h.localAccessor(Int32Array, group);
    h.parallelFor(ndRange(SIZE, group), (item) => {
      shared[item.localId()] = item.globalId();
      item.barrier();
      mirrored[item.globalId()] = shared[group - 1 - item.localId()];
    });
  });
  compare('An exchange through local memory', mirrored, (i) => i ^ (group - 1));
}

async function boundsCheck(q: Queue): Promise<void> {
  const short = new Int32Array(1);
  try {
    await q.parallelFor(2, (i) => void (short[i] = i));
  } catch (error) {
    if (error instanceof KernelFault && error.index === 1) return;
    throw error;
  }
  throw new Error('An index out of bounds was not reported.');
}

function compare(what: string, actual: Float32Array | Int32Array, at: (i: number) => number): void {
  const i = actual.findIndex((value, index) => value !== at(index));
  if (i >= 0) throw new Error(`${what} gave ${actual[i]} at index ${i}, in place of ${at(i)}.`);
}

serve(async (cacheDir: string) => {
  // With no seed, the checking device would print the one that it drew.
  configure({ cacheDir, onFault: 'throw', precision: 'f32', checks: { seed: 1 } });
  const q = new Queue();
  for (const check of [arithmetic, workGroups, boundsCheck]) await check(q);
  return true;
});
