import * as sycl from '@tsycl/sycl';
import { fails, same, sequence, type Suite } from './suite';

export const buffers: Suite = (test) => {
  test('accessors index in up to three dimensions', async (q) => {
    await using input = new sycl.Buffer(Int32Array.from(sequence(6, (i) => i)), { range: [2, 3] });
    await using output = new sycl.Buffer(Int32Array, [2, 3, 2]);
    q.submit((h) => {
      const source = input.access(h, 'read');
      const target = output.access(h, 'write', { noInit: true });
      h.parallelFor(
        [2, 3, 2],
        ([z, y, x]) => void (target[z][y][x] = source[x][y] + 10 * z + source[0].length),
      );
    });
    same(await output.read(), [3, 6, 4, 7, 5, 8, 13, 16, 14, 17, 15, 18]);
  });

  test('a new buffer is zero, whatever used its memory before', async (q) => {
    for (let round = 0; round < 2; round++) {
      await using buffer = new sycl.Buffer(Int32Array, 300);
      q.parallelFor(300, (i) => void (buffer[i] += 5));
      same(
        await buffer.read(),
        sequence(300, () => 5),
      );
    }
  });

  test('a ranged accessor starts at its offset and leaves the rest', async (q) => {
    await using line = new sycl.Buffer(new Int32Array(8).fill(1));
    await using grid = new sycl.Buffer(new Int32Array(12).fill(1), { range: [3, 4] });
    q.submit((h) => {
      const part = line.access(h, 'write', { offset: 2, range: 2, noInit: true });
      const patch = grid.access(h, 'write', { offset: [1, 1], range: [2, 2], noInit: true });
      h.parallelFor([2, 2], ([y, x]) => {
        if (y === 0) part[x] = 9;
        patch[y][x] = 5 + y;
      });
    });
    same(await line.read(), [1, 1, 9, 9, 1, 1, 1, 1]);
    same(await grid.read(), [1, 1, 1, 1, 1, 5, 5, 1, 1, 6, 6, 1]);
  });

  test('disposal waits and writes back, unless told not to', async (q) => {
    const [kept, left] = [Int32Array.of(1, 2), Int32Array.of(1, 2)];
    {
      await using a = new sycl.Buffer(kept);
      await using b = new sycl.Buffer(left, { writeBack: false });
      q.parallelFor(2, (i) => void (a[i] = b[i] *= 3));
    }
    same([...kept, ...left], [3, 6, 1, 2]);
  });

  test('a read sees the commands before it and not those after', async (q) => {
    await using buffer = new sycl.Buffer(Int32Array, 2);
    buffer.write(Int32Array.of(1, 2));
    const reads = sequence(3, () => {
      q.parallelFor(2, (i) => void (buffer[i] *= 10));
      return buffer.read();
    });
    same(
      (await Promise.all(reads)).flatMap((each) => [...each]),
      [10, 20, 100, 200, 1000, 2000],
    );
  });

  test('a host accessor holds later commands back until it is disposed', async (q) => {
    await using buffer = new sycl.Buffer(Int32Array, [2, 2]);
    const double = (): sycl.Event =>
      q.submit((h) => {
        const cells = buffer.access(h);
        h.parallelFor([2, 2], ([y, x]) => void (cells[y][x] = cells[y][x] * 2 + 1));
      });
    double();
    let later: sycl.Event;
    {
      using host = await buffer.hostAccess('readWrite');
      later = double();
      await fails(() => later.waitSync(), 'invalid', /event loop/);
      same(host.data, [1, 1, 1, 1]);
      host[1][0] = 10;
    }
    await later;
    same(await buffer.read(), [3, 3, 21, 3]);
  });

  test('copy and fill work on every kind of memory', async (q) => {
    await using grid = new sycl.Buffer(Float64Array, [3, 3]);
    const [usm, out] = [sycl.mallocDevice(Float64Array, 4, q), new Float64Array(5).fill(-1)];
    q.fill(grid, 0.1);
    q.copy(Float64Array.of(1, 2, 3, 4), usm);
    q.submit((h) => h.copy(usm, grid.access(h, 'write', { offset: [1, 1], range: [2, 2] })));
    q.submit((h) => h.fill(grid.access(h, 'write', { range: [3, 1] }), 7));
    await q.submit((h) => h.copy(grid.access(h, 'read', { offset: [0, 1], range: [2, 2] }), out));
    same(await grid.read(), [7, 0.1, 0.1, 7, 1, 2, 7, 3, 4]);
    same(out, [0.1, 0.1, 1, 2, -1]);
    sycl.free(usm);
  });

  test('fill handles each element size and odd lengths', async (q) => {
    for (const Type of [Uint8Array, Int16Array, Float32Array, Float64Array]) {
      const n = 2 ** 18 + 3;
      await using buffer = new sycl.Buffer<sycl.TypedArray, number>(Type, n);
      q.submit((h) => h.fill(buffer.access(h, 'write', { offset: 1, range: n - 2 }), 1234.1));
      same(await buffer.read(), new Type(n).fill(1234.1, 1, n - 1));
    }
  });

  test('an unused accessor changes nothing, and an empty buffer is legal', async (q) => {
    await using buffer = new sycl.Buffer(Int32Array.of(4, 5));
    await using empty = new sycl.Buffer(Int32Array, 0);
    await q.submit((h) => {
      buffer.access(h, 'write', { noInit: true });
      const nothing = empty.access(h);
      h.parallelFor(nothing.length, (i) => void (nothing[i] = 1));
    });
    same([...(await buffer.read()), ...(await empty.read())], [4, 5]);
  });

  test('misuse is a clear error, and other buffers stay usable', async (q) => {
    await using good = new sycl.Buffer(Int32Array.of(1));
    const gone = new sycl.Buffer(Int32Array, 1);
    await gone.dispose();
    await fails(() => q.singleTask(() => void (good[0] = gone[0])), 'invalid', /gone.*disposed/);
    await fails(() => gone.read(), 'invalid', /disposed/);
    await fails(() => good[0], 'invalid', /cannot be indexed on the host/);
    await fails(
      () => q.submit((h) => good.access(h, 'read', { offset: 1, range: 1 })),
      'invalid',
      /does not fit/,
    );
    const writeThroughReader = (h: sycl.Handler): void => {
      const reader = good.access(h, 'read');
      h.singleTask(() => void (reader[0] = 2));
    };
    await fails(() => q.submit(writeThroughReader), 'accessor', /reader is written/);
    await q.singleTask(() => void good[0]++);
    same(await good.read(), [2]);
  });
};
