import assert from 'node:assert';
import * as sycl from '@tsycl/sycl';
import { fails, same, type Suite } from './suite';

export const faults: Suite = (test) => {
  test('an index out of bounds names its place, and touches no other memory', async (q) => {
    const around = new Int32Array(12).fill(5);
    const inner = around.subarray(2, 10);
    const error = await fails(
      () => q.parallelFor(8, (i) => void (inner[i === 6 ? 8 : i] = 7)),
      'kernel',
      /faults\.[jt]s:\d+: index 8 is out of bounds for inner of length 8, in work-item \[6\]/,
    );
    assert.ok(error instanceof sycl.KernelFault);
    same([error.array, error.index, error.length, ...error.globalId], ['inner', 8, 8, 6]);
    same([...around.subarray(0, 2), ...around.subarray(10)], [5, 5, 5, 5]);
  });

  test('a negative, fractional, huge or NaN index is a fault', async (q) => {
    const data = new Int32Array(4);
    for (const index of [-1, 1.5, 2 ** 32, NaN, Infinity]) {
      const indices = Float32Array.of(0, index);
      const pattern = new RegExp(`index ${index} `);
      await fails(
        () => q.parallelFor(2, (i) => void (data[i] = data[indices[i]])),
        'kernel',
        pattern,
      );
      await fails(() => q.singleTask(() => void (data[index] = 1)), 'kernel', pattern);
    }
    same(data, [0, 0, 0, 0]);
  });

  test('each dimension of an accessor is checked', async (q) => {
    await using grid = new sycl.Buffer(Int32Array, [4, 4]);
    const launch = (h: sycl.Handler): void => {
      const cells = grid.access(h);
      h.singleTask(() => void (cells[0][4] = 1));
    };
    await fails(
      () => q.submit(launch),
      'kernel',
      /index 4 is out of bounds for cells\[…\] of length 4/,
    );
  });

  test('a check proved for one launch still applies to the next', async (q) => {
    const data = new Int32Array(8);
    const shift = (count: number, offset: number): sycl.Event =>
      q.parallelFor(count, (i) => void (data[i + offset] = 1));
    await shift(4, 4);
    await fails(() => shift(4, 5), 'kernel', /index 8 /);
    await fails(() => shift(9, 0), 'kernel', /index 8 /);
    await shift(8, 0);
  });

  test('a failed item does not strand its group at a barrier', async (q) => {
    const indices = Int32Array.of(0, 1, 2, 99, 4, 5, 6, 7);
    const launch = (h: sycl.Handler): void => {
      const flags = h.localAccessor(Int32Array, 8);
      h.parallelFor(sycl.ndRange(8, 8), (item) => {
        flags[item.localId()] = 0;
        item.barrier();
        flags[indices[item.localId()]] = 1;
        do item.barrier();
        while (flags[3] === 0);
      });
    };
    await fails(() => q.submit(launch), 'kernel', /index 99 .* work-item \[3\]/);
  });

  test('a fault fails its dependents and its data until that is overwritten', async (q) => {
    await using broken = new sycl.Buffer(Int32Array, 4);
    await using derived = new sycl.Buffer(Int32Array, 4);
    const independent = new Int32Array(1);
    q.parallelFor(5, (i) => void (broken[i] = 1));
    const dependent = q.parallelFor(4, (i) => void (derived[i] = broken[i]));
    await q.singleTask(() => void (independent[0] = 1));
    await fails(() => q.wait(), 'kernel', /index 4 /);
    await q.wait();
    await fails(() => dependent, 'kernel', /index 4 /);
    await fails(() => derived.read(), 'kernel', /index 4 /);
    q.fill(broken, 3);
    q.parallelFor(4, (i) => void (derived[i] = broken[i]));
    same([...(await derived.read()), ...independent], [3, 3, 3, 3, 1]);
  });

  test('a fault in every item of a large range is reported once', async (q) => {
    const [data, total] = [new Float32Array(4), new Float32Array(1)];
    await fails(
      () =>
        q.parallelFor(2 ** 26, sycl.reduction(total, 'plus'), (i, sum) => sum.combine(data[i + 4])),
      'kernel',
      /out of bounds/,
    );
  });

  test('dividing a BigInt by zero is a fault', async (q) => {
    const data = new BigInt64Array(1);
    await fails(
      () => q.singleTask(() => void (data[0] = 1n / data[0])),
      'kernel',
      /divided by zero/,
    );
  });
};
