import * as sycl from '@tsycl/sycl';
import { agrees, noise, same, sequence, type Suite } from './suite';

export const plainArrays: Suite = (test) => {
  for (const n of [1, 255, 1025, 2 ** 20 + 1029]) {
    test(`the shortest program, over ${n} items`, (q) => {
      const alpha = 0.5;
      const arrays = {
        a: Float32Array.from(noise(n)),
        b: Float32Array.from(noise(n, 2)),
        c: new Float32Array(n),
      };
      return agrees(
        q,
        n,
        arrays,
        ({ a, b, c }) =>
          (i) =>
            void (c[i] = a[i] + alpha * b[i]),
      );
    });
  }

  test('ranges of two and three dimensions run each item once, the last index fastest', async (q) => {
    for (const [depth, rows, columns] of [
      [3, 5, 7],
      [1, 70_000, 3],
      [70, 2, 300],
    ]) {
      const out = new Int32Array(depth * rows * columns);
      q.parallelFor(
        [depth, rows, columns],
        ([z, y, x]) => void (out[(z * rows + y) * columns + x] += (z * rows + y) * columns + x),
      );
      q.parallelFor([depth * rows, columns], (id) => void (out[id[0] * columns + id[1]] += 1));
      await q.parallelFor([out.length], ([i]) => void (out[i] *= 2));
      same(
        out,
        sequence(out.length, (i) => 2 * (i + 1)),
      );
    }
  });

  test('elements that the kernel leaves alone keep their values', async (q) => {
    const out = new Int32Array(8).fill(1);
    await q.parallelFor(3, (i) => void (out[i] = 7));
    await q.parallelFor(8, (i) => {
      if (i < 7) return;
      out[i] = 9;
    });
    same(out, [7, 7, 7, 1, 1, 1, 1, 9]);
  });

  test('views of one ArrayBuffer alias', async (q) => {
    const floats = Float32Array.of(1, 2, 3, 4);
    const [bits, tail] = [new Uint32Array(floats.buffer), floats.subarray(2)];
    await q.singleTask(() => {
      floats[2] = 1.5;
      bits[2] ^= 0x80000000;
      floats[0] = tail[0];
    });
    same(floats, [-1.5, 2, -1.5, 4]);
  });

  test("the host's changes between commands are seen", async (q) => {
    const data = new Int32Array(4);
    const [front, back] = [data.subarray(0, 2), data.subarray(2)];
    const increment = (part: Int32Array): sycl.Event => q.parallelFor(2, (i) => void part[i]++);
    await using gate = new sycl.Buffer(Int32Array, 1);
    const hold = await gate.hostAccess();
    // This keeps the ArrayBuffer in use while its front half changes.
    const held = q.parallelFor(2, (i) => void (back[i] = gate[0] + 5));
    await increment(front);
    front[0] = 40;
    await increment(front);
    hold.dispose();
    await held;
    same(data, [41, 2, 5, 5]);
  });

  test('commands on one array are ordered across queues', async (q) => {
    const other = new sycl.Queue({ device: q.device });
    const [data, copy] = [new Int32Array(1000), new Int32Array(1000)];
    for (let round = 0; round < 20; round++) {
      (round % 2 ? q : other).parallelFor(1000, (i) => void (data[i] = data[i] * 2 + (round & 1)));
    }
    await other.parallelFor(1000, (i) => void (copy[i] = data[i]));
    same(
      copy,
      sequence(1000, () => 0b01010101010101010101),
    );
    same(data, copy);
  });

  test('an empty range, an empty kernel and an empty array complete', async (q) => {
    const [data, none] = [Int32Array.of(3), new Int32Array(0)];
    await q.parallelFor(0, (i) => void (data[i] = none[i]));
    await q.parallelFor([4, 0], () => void (data[0] = 1));
    await q.parallelFor(4, () => {});
    await q.singleTask(() => {
      for (const value of none) data[0] += value;
    });
    same(data, [3]);
  });
};
