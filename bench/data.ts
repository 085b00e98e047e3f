/** Buffers of random inputs that a peer can make too, and checks of both sides' results. */
import assert from 'node:assert';
import * as sycl from 'tsycl';
import { randomReal, samplePositions } from './random';

export const NVCC = 'nvcc -O3 -arch=native';

export function randomReals(q: sycl.Queue, n: number, seed: number): sycl.Buffer<Float32Array> {
  const reals = new sycl.Buffer(Float32Array, n);
  q.parallelFor(n, (i) => (reals[i] = randomReal(seed, i)));
  return reals;
}

/** An element of the product of the square matrices whose seeds are 1 and 2. */
export function elementOfProduct(n: number, at: number): number {
  const column = at % n;
  let sum = 0;
  for (let k = 0; k < n; k++) sum += randomReal(1, at - column + k) * randomReal(2, k * n + column);
  return sum;
}

/** Compares evenly spread elements of both sides' results with what JavaScript computes in f64. */
export async function checkSamples(
  name: string,
  result: sycl.Buffer<Float32Array>,
  peer: Record<string, number>,
  expected: (at: number) => number,
  tolerance = 1e-4,
): Promise<void> {
  for (const [k, at] of samplePositions(result.length).entries()) {
    const [ours] = await result.subBuffer(at, 1).read();
    const exact = expected(at);
    for (const [side, value] of Object.entries({ tsycl: ours, peer: peer[`${name}.${k}`] })) {
      const close = Math.abs(value - exact) <= tolerance * Math.max(Math.abs(exact), 1);
      assert.ok(close, `${side}'s ${name} has ${value} at ${at}, not ${exact}`);
    }
  }
}
