import * as sycl from 'tsycl';

export const q = new sycl.Queue();
export const y = new Float32Array(1024).fill(1);
