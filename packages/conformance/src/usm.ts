import * as sycl from '@tsycl/sycl';
import { fails, same, type Suite } from './suite';

export const usm: Suite = (test) => {
  test(
    'device memory is ordered without events, and has views',
    async (q) => {
      const memory = sycl.mallocDevice(Int32Array, 6, q);
      const [tail, out] = [memory.subarray(4), new Int32Array(6)];
      q.copy(Int32Array.of(1, 2, 3), memory);
      q.parallelFor(6, (i) => void (memory[i] += 10));
      q.copy(memory.subarray(0, 2), tail);
      const copied = q.copy(memory, out);
      await fails(() => sycl.free(memory.subarray(0, 2)), 'invalid', /not a view/);
      sycl.free(memory);
      await copied;
      same(out, [11, 12, 13, 10, 11, 12]);
    },
    ['usmDeviceAllocations'],
  );

  for (const [malloc, aspect] of [
    [sycl.mallocHost, 'usmHostAllocations'],
    [sycl.mallocShared, 'usmSharedAllocations'],
  ] as const) {
    test(
      `${malloc.name} gives a typed array that both sides use`,
      async (q) => {
        const memory = malloc(Float32Array, 4, q);
        const onDevice = sycl.mallocDevice(Float32Array, 2, q);
        memory.set([1, 2, 3]);
        await q.parallelFor(4, (i) => void (memory[i] *= 2));
        memory[3] += 0.5;
        q.copy(memory.subarray(2), onDevice);
        q.fill(memory.subarray(2, 3), 9);
        q.copy(onDevice, memory);
        await q.wait();
        same(memory, [6, 0.5, 9, 0.5]);
        await fails(() => sycl.free(memory.subarray(0, 2)), 'invalid', /not a view/);
        sycl.free(memory);
        sycl.free(onDevice);
        await fails(() => q.singleTask(() => void (memory[0] = 1)), 'invalid', /freed/);
      },
      [aspect],
    );
  }

  test(
    'an exhausted device is a clear error, and other memory stays usable',
    async (q) => {
      await using good = new sycl.Buffer(Int32Array.of(1));
      const tooMany = Math.ceil(q.device.info.globalMemSize / 4) + 1;
      await fails(
        () => sycl.mallocDevice(Float32Array, tooMany, q),
        'memory_allocation',
        /out of memory/,
      );
      await using huge = new sycl.Buffer(Float32Array, 2 ** 42);
      await fails(
        () => q.singleTask(() => void (good[0] = huge[0] = 5)),
        'memory_allocation',
        /cannot allocate/,
      );
      await q.singleTask(() => void good[0]++);
      same(await good.read(), [2]);
    },
    ['usmDeviceAllocations'],
  );
};
