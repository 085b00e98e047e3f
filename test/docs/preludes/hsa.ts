import { Worker } from 'node:worker_threads';
import * as sycl from 'tsycl';
import * as hsa from 'tsycl/hsa';

const { id } = sycl.kernel(
  (i: number, x: sycl.Array1, y: sycl.Array1, sum: sycl.Array1) => {
    sum[i] = x[i] + y[i];
  },
  { name: 'add', args: [Int32Array, Int32Array, Int32Array] },
);
const input = sycl.getKernelBundle(new sycl.Queue().context, 'input', { kernelIds: [id] });
sycl.build(input).save('kernels.bundle');

export { Worker };
export const agent = hsa.getAgent();
const reader = hsa.CodeObjectReader.fromFile('kernels.bundle');
export const add = new hsa.Executable().load(agent, reader).freeze().getSymbol('add');
export const [a, b, c] = [0, 1, 2].map(() => hsa.systemPool.allocate(Int32Array, 4096));
for (const memory of [a, b, c]) hsa.allowAccess([agent], memory);
export const kernargs = hsa.kernargPool.allocate(Uint8Array, add.kernargSegmentSize);
hsa.writeKernargs(add, kernargs, [a, b, c]);
export const queue = new hsa.Queue(agent);
export const signal = new hsa.Signal(0);
