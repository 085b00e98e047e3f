import * as sycl from 'tsycl';
import * as mpi from 'tsycl/mpi';

export const [gpu, cpu] = sycl.getDevices();
export const q = new sycl.DistributedQueue({ devices: [gpu, cpu] });
export const [rows, columns] = [1024, 8];
export const current = new sycl.Buffer(Float32Array, [rows, columns]);
export const next = new sycl.Buffer(Float32Array, [rows, columns]);
export const starts = Int32Array.of(0, 2, 5);
export const upwind = Int32Array.from({ length: rows }, (_, y) => Math.max(y - 1, 0));

export const submitStep = (queue: sycl.Queue) => queue.fill(current, 1);
export const heat = submitStep;

export const { world } = mpi;
export const [mine, theirs] = [new Float32Array(4), new Float32Array(4)];
export const right = (world.rank + 1) % world.size;
export const left = (world.rank + world.size - 1) % world.size;
