import assert from 'node:assert';
import * as sycl from 'tsycl';

/** How many arrays each operation moves through memory. */
export const OPERATIONS = { copy: 2, mul: 2, add: 3, triad: 3, dot: 2 };
export type Operation = keyof typeof OPERATIONS;

/** Median seconds for one launch of each operation, and the dot product. */
export type Timings = Record<Operation | 'sum', number>;

export interface Method {
  readonly elements: number;
  /** Launches that are timed together, with one wait at their end. */
  readonly launches: number;
  readonly batches: number;
}

const scalar = 0.4;

/** Pseudo-random numbers below 1. */
function initial(i: number): number {
  return (Math.imul(i, 2654435761) >>> 8) / 16777216;
}

/** BabelStream's five operations, as ordinary closures with bounds checks on. */
export async function timeBabelStream(device: sycl.Device, method: Method): Promise<Timings> {
  const n = method.elements;
  await using q = new sycl.Queue({ device, inOrder: true });
  await using a = new sycl.Buffer(Float32Array, n);
  await using b = new sycl.Buffer(Float32Array, n);
  await using c = new sycl.Buffer(Float32Array, n);
  await using total = new sycl.Buffer(Float32Array, 1);
  const reduction = sycl.reduction(total, 'plus', { initializeToIdentity: true });
  const time = (launch: () => sycl.Event): Promise<number> => medianSeconds(q, method, launch);

  q.parallelFor(n, (i) => (a[i] = initial(i)));
  const timings = {
    copy: await time(() => q.parallelFor(n, (i) => (c[i] = a[i]))),
    mul: await time(() => q.parallelFor(n, (i) => (b[i] = scalar * c[i]))),
    add: await time(() => q.parallelFor(n, (i) => (c[i] = a[i] + b[i]))),
    triad: await time(() => q.parallelFor(n, (i) => (a[i] = b[i] + scalar * c[i]))),
    dot: await time(() => q.parallelFor(n, reduction, (i, sum) => sum.combine(a[i] * b[i]))),
    sum: (await total.read())[0],
  };
  check(await a.read(), timings.sum);
  return timings;
}

async function medianSeconds(
  q: sycl.Queue,
  { launches, batches }: Method,
  launch: () => sycl.Event,
): Promise<number> {
  const seconds: number[] = [];
  for (let batch = 0; batch <= batches; batch++) {
    const start = performance.now();
    for (let k = 0; k < launches; k++) launch();
    await q.wait();
    seconds.push((performance.now() - start) / 1000 / launches);
  }
  // The first batch only warms up.
  return seconds.slice(1).sort((x, y) => x - y)[batches >> 1];
}

/** Every operation feeds `a` or the sum, so these two show a fault in any of them. */
function check(a: Float32Array, sum: number): void {
  let expectedSum = 0;
  for (let i = 0; i < a.length; i++) {
    const b = scalar * initial(i);
    const expected = b + scalar * (initial(i) + b);
    if (!(Math.abs(a[i] - expected) < 1e-6)) assert.fail(`a[${i}] is ${a[i]}, not ${expected}`);
    expectedSum += expected * b;
  }
  assert.ok(
    Math.abs(sum / expectedSum - 1) < 1e-5,
    `the dot product is ${sum}, not ${expectedSum}`,
  );
}
