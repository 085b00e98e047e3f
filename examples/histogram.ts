// Counts bytes. Each work-group counts in local memory first, so few atomics reach global memory.
import * as sycl from 'tsycl';
import { checkClose, noise, run } from './support';

const bins = 256;
const bytesPerItem = 64;

export async function histogram(q: sycl.Queue, length = 4_000_000): Promise<string> {
  const bytes = Uint8Array.from(noise(length, 0, 16).map((x) => x * x));
  const counts = new Uint32Array(bins);
  const items = Math.ceil(length / bytesPerItem / bins) * bins;

  await q.submit((h) => {
    const groupCounts = h.localAccessor(Uint32Array, bins);
    h.parallelFor(sycl.ndRange(items, bins), (item) => {
      const bin = item.localId(0);
      groupCounts[bin] = 0;
      item.barrier();
      for (let k = item.globalId(0); k < length; k += items)
        sycl.atomic.add(groupCounts, bytes[k], 1);
      item.barrier();
      Atomics.add(counts, bin, groupCounts[bin]);
    });
  });

  const expected = new Uint32Array(bins);
  for (const byte of bytes) expected[byte]++;
  checkClose('Bin', counts, expected, 0);
  return `all ${bins} counts of ${length} bytes equal the host's.`;
}

if (require.main === module) run(histogram);
