import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';

describeBackend('webgpu', (device) => {
  const q = new sycl.Queue({ device });

  test('a kernel has more arrays than the device has bindings', async () => {
    const make = () => Array.from({ length: 70 }, (_, k) => Int32Array.of(k, 100 + k, -1));
    const kernelFor = (arrays: Int32Array[]) => (i: number) => {
      for (const array of arrays) array[i] += arrays[68][i];
    };
    const [expected, actual] = [make(), make()];
    [0, 1].forEach(kernelFor(expected));
    await q.parallelFor(2, kernelFor(actual));
    expect(actual).toEqual(expected);
  });

  test('views of every width share one buffer, at offsets that are not aligned', async () => {
    const kernelFor = ({ buffer }: Uint8Array) => {
      const [bytes, shorts] = [new Int8Array(buffer, 1, 9), new Uint16Array(buffer, 10, 9)];
      const [floats, counter] = [new Float32Array(buffer, 28, 9), new Int32Array(buffer, 64, 1)];
      const again = new Uint8Array(buffer, 1, 9);
      return (i: number) => {
        bytes[i] -= 5;
        shorts[i] += again[i] * 300;
        floats[i] = bytes[i] / 2;
        Atomics.add(counter, 0, shorts[i]);
      };
    };
    const [expected, actual] = [0, 1].map(() => Uint8Array.from({ length: 70 }, (_, k) => k));
    for (let i = 0; i < 9; i++) kernelFor(expected)(i);
    await q.parallelFor(9, kernelFor(actual));
    expect(actual).toEqual(expected);
  });

  test('partial results may be narrower than a word, or share a kernel with a fence', async () => {
    const [greatest, sum] = [new Int16Array(1), new Int32Array(1)];
    const byFunction = sycl.reduction(greatest, (a, b) => Math.max(a, b));
    await q.parallelFor(5000, byFunction, (i, total) => total.combine(i));
    await q.parallelFor(5000, sycl.reduction(sum, 'plus'), (_, total) => {
      sycl.atomic.fence();
      total.combine(1);
    });
    expect([greatest[0], sum[0]]).toEqual([4999, 5000]);
  });

  test('copies and fills of odd bytes leave their neighbours alone', async () => {
    const memory = sycl.mallocDevice(Uint8Array, 3001, q);
    const [expected, actual] = [new Uint8Array(3001), new Uint8Array(3001)];
    const piece = Uint8Array.from({ length: 1203 }, (_, k) => k * 7);
    q.fill(memory, 9);
    q.copy(piece, memory.subarray(5, 1208));
    q.copy(memory.subarray(6, 1209), memory.subarray(1210, 2413));
    q.fill(memory.subarray(2, 3), 0);
    await q.copy(memory.subarray(1), actual.subarray(1));
    expected.fill(9, 1).set(piece, 5);
    expected.copyWithin(1210, 6, 1209)[2] = 0;
    expect(actual).toEqual(expected);
    sycl.free(memory);
  });

  test.each([[[140_000, 1]], [[2, 70_000]], [[70_000, 2]]])(
    'each of %j work-groups runs once',
    async ([rows, columns]) => {
      const runs = new Int32Array(rows * columns);
      await q.parallelFor(sycl.ndRange([rows, columns], [1, 1]), (item) => {
        runs[item.groupId(0) * columns + item.groupId(1)]++;
      });
      expect(runs.findIndex((count) => count !== 1)).toBe(-1);
    },
  );

  test('an array past the binding limit is a clear error', () => {
    expect(() => sycl.mallocDevice(Uint8Array, device.info.maxMemAllocSize! + 1, q)).toThrow(
      expect.objectContaining({
        code: 'memory_allocation',
        message: expect.stringMatching(/binds at most \d+ bytes as one array|out of memory/),
      }),
    );
  });
});
