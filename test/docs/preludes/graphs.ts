import * as sycl from 'tsycl';

export const q = new sycl.Queue();
export const n = 64;
export const position = new sycl.Buffer(new Float32Array(n).fill(1));
export const velocity = new sycl.Buffer(Float32Array, n);
export const accelerate = sycl.kernel((i: number, v: sycl.Array1, x: sycl.Array1, dt: number) => {
  v[i] -= x[i] * dt;
});
export const move = sycl.kernel((i: number, x: sycl.Array1, v: sycl.Array1, dt: number) => {
  x[i] += v[i] * dt;
});
