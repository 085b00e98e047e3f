import * as sycl from 'tsycl';

export const q = new sycl.Queue();
export const n = 64;
export const [a, b, c, x, y, source, target] = Array.from({ length: 7 }, () => new Float32Array(n));
export const buffer = new sycl.Buffer(Float32Array, n);

const { id } = sycl.kernel(
  (i: number, to: sycl.Array1, from: sycl.Array1, factor: number) => {
    to[i] += factor * from[i];
  },
  { name: 'saxpy', args: [Float32Array, Float32Array, 'f32'] },
);
export const input = sycl.getKernelBundle(q.context, 'input', { kernelIds: [id] });
export const bundle = sycl.build(input);

export const text = `kernel void add(global const float *a, global const float *b, global float *c, int n) {
  int i = get_global_id(0);
  if (i < n) c[i] = a[i] + b[i] + BIAS;
}`;

export function transformAndWait(_data: sycl.NativeHandle, _at: number, _on: sycl.NativeHandle) {}
