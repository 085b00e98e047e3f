/** Random inputs that a peer can make too, and checks of results. peers/data.cuh is the other half. */
import assert from 'node:assert';
import * as sycl from 'tsycl';

export const NVCC = 'nvcc -O3 -arch=native';
const SAMPLES = 62;

export function randomBits(seed: number, i: number): number {
  let x = (i + Math.imul(seed, 0x9e3779b9)) | 0;
  x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

export function randomReal(seed: number, i: number): number {
  return (randomBits(seed, i) >>> 8) / 16777216;
}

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
  for (let k = 0; k < SAMPLES; k++) {
    const at = Math.floor((k * (result.length - 1)) / (SAMPLES - 1));
    const [ours] = await result.subBuffer(at, 1).read();
    const exact = expected(at);
    for (const [side, value] of Object.entries({ tsycl: ours, peer: peer[`${name}.${k}`] })) {
      const close = Math.abs(value - exact) <= tolerance * Math.max(Math.abs(exact), 1);
      assert.ok(close, `${side}'s ${name} has ${value} at ${at}, not ${exact}`);
    }
  }
}
