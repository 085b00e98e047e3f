import * as sycl from 'tsycl';

export const q = new sycl.Queue();
export const queues = sycl.getDevices().map((device) => new sycl.Queue({ device }));
export const [n, rows, columns, share] = [64, 4, 8, 1024];
export const [a, b, c] = [1, 2, 0].map((value) => new Float32Array(n).fill(value));
export const pixels = new Uint8Array(rows * columns);
export const data = new sycl.Buffer(Float32Array, share * queues.length);
export const steps = 100;
export const state = new sycl.Buffer(Float32Array, n);
export const advance = sycl.kernel((i: number, values: sycl.Array1) => void values[i]++);
