import * as sycl from 'tsycl';
import { copyIf, reduce, sort } from 'tsycl/algorithms';
import { exclusiveScan, histogram, transformReduce } from 'tsycl/algorithms';

export { copyIf, exclusiveScan, histogram, reduce, sort, transformReduce };
export const q = new sycl.Queue();
export const readings = Float32Array.of(3, -1, 2, 7);
export const [a, b, errors, valid] = [0, 1, 2, 3].map(() => readings.slice());
export const worst = new sycl.Buffer(Float32Array, 1);
export const lengths = Uint8Array.of(200, 100, 5);
export const offsets = new Uint32Array(3);
export const heights = Float32Array.of(1.52, 1.81, 1.66);
export const counts = new Uint32Array(12);
