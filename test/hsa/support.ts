import * as sycl from 'tsycl';
import * as hsa from 'tsycl/hsa';

export function withStatus(status: hsa.Status, message = /./) {
  return expect.objectContaining({ status, message: expect.stringMatching(message) });
}

/** The bytes of a code object with these kernels. */
export function codeObjectOf(device: sycl.Device, kernels: { id: sycl.KernelId }[]) {
  const kernelIds = kernels.map(({ id }) => id);
  return sycl.getKernelBundle(new sycl.Context(device), 'executable', { kernelIds }).toBytes();
}

export function load(agent: hsa.Agent, bytes: Uint8Array) {
  return new hsa.Executable().load(agent, hsa.CodeObjectReader.fromMemory(bytes)).freeze();
}

/** System memory that the agent was granted. */
export function granted(agent: hsa.Agent, values: ArrayLike<number>) {
  const memory = hsa.systemPool.allocate(Int32Array, values.length);
  memory.set(values);
  hsa.allowAccess([agent], memory);
  return memory;
}
