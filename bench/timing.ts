import type * as sycl from 'tsycl';

export interface Method {
  /** Launches that are timed together, with one wait at their end. */
  readonly launches: number;
  readonly batches: number;
  /** Runs before each batch, and is not timed. */
  readonly prepare?: () => PromiseLike<void>;
}

/** The time of one launch in the median batch. `MEASURE` in peers/measure.h does the same. */
export async function medianSeconds(
  q: sycl.Queue,
  { launches, batches, prepare }: Method,
  launch: () => unknown,
): Promise<number> {
  const seconds: number[] = [];
  for (let batch = 0; batch <= batches; batch++) {
    await prepare?.();
    const start = performance.now();
    for (let k = 0; k < launches; k++) launch();
    await q.wait();
    seconds.push((performance.now() - start) / 1000 / launches);
  }
  // The first batch only warms up.
  return median(seconds.slice(1));
}

export function median(values: readonly number[]): number {
  return [...values].sort((x, y) => x - y)[values.length >> 1];
}
