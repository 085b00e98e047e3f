import * as sycl from '@tsycl/sycl';
import { fails, same, sequence, type Suite } from './suite';

/** How many 32-bit elements apart a device's sub-buffers may start. */
function step({ device }: sycl.Queue): number {
  return Math.max(device.info.memBaseAddrAlign / 32, 1);
}

export const subBuffers: Suite = (test) => {
  test('writes through sub-buffers outlast them, and leave the rest', async (q) => {
    const n = step(q);
    const data = new Int32Array(4 * n).fill(1);
    {
      await using parent = new sycl.Buffer(data);
      for (const share of [1, 3]) {
        await using part = parent.subBuffer(share * n, n);
        q.submit((h) => {
          const cells = part.access(h, 'write', { noInit: true });
          h.parallelFor(n, (i) => void (cells[i] = share * 1000 + i));
        });
      }
      const expected = sequence(4, (k) => sequence(n, (i) => (k % 2 ? k * 1000 + i : 1))).flat();
      same(await parent.read(), expected);
      same(
        data,
        sequence(4 * n, () => 1),
      );
    }
    same([data[0], data[n], data[4 * n - 1]], [1, 1000, 3000 + n - 1]);
  });

  test('a parent and overlapping siblings stay coherent', async (q) => {
    const n = step(q);
    const other = new sycl.Queue({ device: q.device.platform.getDevices().at(-1) });
    await using parent = new sycl.Buffer(Int32Array, 3 * n);
    const [left, right] = [parent.subBuffer(0, 2 * n), parent.subBuffer(n, 2 * n)];
    q.parallelFor(2 * n, (i) => void (left[i] = 7));
    other.parallelFor(2 * n, (i) => void (right[i] += 10));
    q.parallelFor(3 * n, (i) => void (parent[i] *= 2));
    const runs = (...values: number[]): number[] => values.flatMap((v) => sequence(n, () => v));
    same(await right.read(), runs(34, 20));
    left.write(Int32Array.from(runs(1, 2)));
    other.fill(parent.subBuffer(2 * n, n), 3);
    same(await parent.read(), runs(1, 2, 3));
  });

  test('a sub-buffer of whole rows is indexed from its own origin', async (q) => {
    const n = step(q);
    await using grid = new sycl.Buffer(Int32Array, [4, n]);
    const rows = grid.subBuffer([1, 0], [2, n]);
    q.submit((h) => {
      const cells = rows.access(h, 'readWrite', { offset: [1, 0] });
      h.parallelFor([1, n], ([y, x]) => void (cells[y][x] += x + 1));
    });
    same(await grid.read(), sequence(4, (y) => sequence(n, (x) => (y === 2 ? x + 1 : 0))).flat());
  });

  test('an index past a sub-buffer is a fault, and its sibling is still written back', async (q) => {
    const n = step(q);
    const data = new Int32Array(2 * n);
    const parent = new sycl.Buffer(data);
    const [front, back] = [parent.subBuffer(0, n), parent.subBuffer(n, n)];
    q.fill(back, 5);
    await fails(() => q.parallelFor(n + 1, (i) => void (front[i] = 1)), 'kernel', /out of bounds/);
    await fails(() => parent.read(), 'kernel', /out of bounds/);
    await parent.dispose();
    same(data, new Int32Array(2 * n).fill(5, n));
  });

  test('a reinterpreted buffer shares the bytes', async (q) => {
    await using floats = new sycl.Buffer(Float32Array.of(1, 2, 3, 4));
    const bits = floats.reinterpret(Uint32Array, [2, 2]);
    q.submit((h) => {
      const cells = bits.access(h);
      h.parallelFor(2, (y) => void (cells[y][1] ^= 0x80000000));
    });
    same(await floats.read(), [1, -2, 3, -4]);
    same(await floats.subBuffer(1, 1).reinterpret(Uint8Array).read(), [0, 0, 0, 0xc0]);
  });

  test('a misaligned sub-buffer is refused on the device, and works on the host', async (q) => {
    await using parent = new sycl.Buffer(Uint8Array.of(1, 2, 3));
    const odd = parent.subBuffer(1, 2);
    const message = /starts at byte 1 .*memBaseAddrAlign/;
    await fails(() => q.submit((h) => odd.access(h)), 'invalid', message);
    await fails(() => q.singleTask(() => void (odd[0] = 0)), 'invalid', message);
    same(await odd.read(), [2, 3]);
  });
};
