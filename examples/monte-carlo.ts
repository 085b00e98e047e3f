// Estimates π from random points. Each work-item has its own stream, the same on every device.
import * as sycl from 'tsycl';
import { checkClose, run } from './support';

const seed = 2718;
const pointsPerItem = 100;

/** How many of a stream's points in the unit square fall inside the unit circle. */
function hitsOf(stream: number): number {
  const random = sycl.randomStream(seed, stream);
  let hits = 0;
  for (let point = 0; point < pointsPerItem; point++) {
    if (random.uniform() ** 2 + random.uniform() ** 2 < 1) hits++;
  }
  return hits;
}

export async function monteCarlo(q: sycl.Queue, items = 1_000_000): Promise<string> {
  const [hits, total] = [new Uint8Array(items), new Uint32Array(1)];
  // In f32, a point next to the circle may fall on its other side.
  const exact = q.device.has('fp64');
  await new sycl.Queue({ device: q.device, precision: exact ? 'f64' : 'f32' }).parallelFor(
    items,
    sycl.reduction(total, 'plus'),
    (i, sum) => {
      hits[i] = hitsOf(i);
      sum.combine(hits[i]);
    },
  );

  checkClose(
    'Stream',
    hits,
    hits.slice(0, 1000).map((_, i) => hitsOf(i)),
    exact ? 0 : 1,
  );
  const points = items * pointsPerItem;
  const estimate = (4 * total[0]) / points;
  const deviation = Math.sqrt((Math.PI * (4 - Math.PI)) / points);
  checkClose('Estimate', [estimate], [Math.PI], 5 * deviation);
  return `${points} points give π = ${estimate.toFixed(5)} ± ${deviation.toFixed(5)}.`;
}

if (require.main === module) run(monteCarlo);
