import * as sycl from 'tsycl';

/** Runs an example on the default device and prints what it returns. A failed check sets the status. */
export function run(example: (q: sycl.Queue) => Promise<string>): void {
  const q = new sycl.Queue();
  example(q).then(
    (summary) => console.log(`${q.device.name}: ${summary}`),
    (error: Error) => {
      console.error(error.message);
      process.exitCode = 1;
    },
  );
}

/** Throws unless every number is within `tolerance` of the expected one. Returns the largest error. */
export function checkClose(
  what: string,
  actual: ArrayLike<number>,
  expected: ArrayLike<number>,
  tolerance: number,
): number {
  let largest = 0;
  for (let i = 0; i < expected.length; i++) {
    const error = Math.abs(actual[i] - expected[i]);
    if (!(error <= tolerance)) {
      throw new Error(`${what} ${i} is ${actual[i]}, not within ${tolerance} of ${expected[i]}.`);
    }
    largest = Math.max(largest, error);
  }
  return largest;
}

/** The same numbers from `lo` up to `hi` on every run. */
export function noise(length: number, lo: number, hi: number, seed = 1): Float32Array {
  const random = sycl.randomStream(seed, 0);
  return Float32Array.from({ length }, () => lo + (hi - lo) * random.uniform());
}
