import * as sycl from '@tsycl/sycl';
import { ensure, libraryKernel, show } from '@tsycl/sycl/internal';
import { checkQueue, elementOf, ensureDisjoint } from './operands';
import { tileCount, tileShape } from './shapes';

/** Kernel code that gives an element's bin, which is then rounded down. */
export type Binning<E = number> = (value: E, index: number) => number;

/** Each group adds its own counts to the result once, so there are only enough to fill the device. */
const GROUPS_PER_UNIT = 8;

/**
 * Sets `counts[b]` to the number of elements whose bin, rounded down, is `b`. The bin is what
 * `binOf`, which is kernel code, returns, or else the element. Other bins and NaN are left out.
 */
export function histogram<E extends number | bigint>(
  queue: sycl.Queue,
  input: sycl.Array1<E>,
  counts: sycl.Array1,
  binOf?: NoInfer<Binning<E>>,
): sycl.Event {
  checkQueue(queue);
  elementOf(input, 'input');
  const { name, Array: Type } = elementOf(counts, 'counts');
  ensure(
    name === 'i32' || name === 'u32',
    `The counts must be an Int32Array or a Uint32Array, not a ${Type.name}.`,
  );
  ensureDisjoint(input, counts, 'input and the counts');
  ensure(
    binOf === undefined || typeof binOf === 'function',
    () => `The bin of an element is given by a function, not by ${show(binOf)}.`,
  );
  const { device } = queue;
  const shape = tileShape(device);
  const groups = Math.min(
    tileCount(input.length, shape),
    device.info.maxComputeUnits * GROUPS_PER_UNIT,
  );
  // A local array's size is part of the code, so near sizes share one.
  const room = 2 ** Math.ceil(Math.log2(Math.max(counts.length, 256)));
  const cleared = queue.fill(counts, 0);
  if (groups === 0 || counts.length === 0) return cleared;
  return queue.submit((h) => {
    const own =
      room * 4 <= device.info.localMemSize ? h.localAccessor(Int32Array, room) : undefined;
    h.parallelFor(
      sycl.ndRange(groups * shape.groupSize, shape.groupSize),
      countBins.with(input as sycl.Array1, binOf as Binning | undefined, counts, own),
    );
  });
}

/** Elements that an item takes before it moves on by the whole range. */
const RUN = 8;

const countBins = libraryKernel(
  'histogram',
  (
    item: sycl.NdItem,
    input: sycl.Array1,
    binOf: Binning | undefined,
    counts: sycl.Array1,
    own: sycl.Array1 | undefined,
  ) => {
    const size = item.localRange();
    const count = (at: number): void => {
      const bin = Number(binOf ? binOf(input[at], at) : input[at]);
      if (!(bin >= 0 && bin < counts.length)) return;
      if (!own) sycl.atomic.add(counts, bin | 0, 1);
      else addLocally(item, own, bin & (own.length - 1));
    };
    if (own) {
      for (let bin = item.localId(); bin < own.length; bin += size) own[bin] = 0;
      item.barrier();
    }
    const first = item.groupId() * size * RUN + item.localId();
    for (let start = first; start < input.length; start += item.globalRange() * RUN) {
      for (let k = 0; k < RUN; k++) {
        const at = start + k * size;
        if (at < input.length) count(at);
      }
    }
    if (!own) return;
    item.barrier();
    for (let bin = item.localId(); bin < counts.length; bin += size) {
      if (own[bin] !== 0) sycl.atomic.add(counts, bin, own[bin]);
    }
  },
);

/** In a kernel: counts one in local memory. An item that is alone in its group needs no atomic. */
export function addLocally(item: sycl.NdItem, counts: sycl.Array1, bin: number): void {
  if (item.localRange() === 1) counts[bin] = (counts[bin] + 1) | 0;
  else sycl.atomic.add(counts, bin, 1);
}
