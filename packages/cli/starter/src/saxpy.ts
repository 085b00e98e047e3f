import type * as sycl from 'tsycl';

/** Adds `alpha` times `x` to `y`, on the queue's device. */
export async function saxpy(q: sycl.Queue, alpha: number, x: Float32Array, y: Float32Array) {
  await q.parallelFor(y.length, (i) => {
    y[i] += alpha * x[i];
  });
}
