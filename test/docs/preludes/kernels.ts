import * as sycl from 'tsycl';

export const q = new sycl.Queue();
export const [n, seed, alpha] = [512, 7, 2];
export const [a, x, y, out, weight] = Array.from({ length: 5 }, () => new Float32Array(n).fill(1));
export const bin = Int32Array.from({ length: n }, (_, i) => i % 4);
export const histogram = new Float32Array(4);
export const totals = new Float32Array(n / 256);
