import * as sycl from '@tsycl/sycl';
import { fails, noise, same, sequence, type Suite } from './suite';

export const ndRanges: Suite = (test) => {
  test('an item knows its place', async (q) => {
    const out = new Int32Array(4 * 6 * 2 * 4);
    await q.parallelFor(sycl.ndRange([4, 6, 2], [2, 3, 1]), (item) => {
      const at = item.globalLinearId() * 4;
      out[at] = item.groupId(1) * item.localRange(1) + item.localId(1);
      out[at + 1] = item.localLinearId();
      out[at + 2] = item.group.groupLinearId();
      out[at + 3] = item.globalId(0) + item.groupRange(1) * 10 + item.globalRange(2) * 100;
    });
    const expected = sequence(48, (i) => {
      const [z, y, x] = [Math.floor(i / 12), (i >> 1) % 6, i % 2];
      return [y, (z % 2) * 3 + (y % 3), ((z >> 1) * 2 + Math.floor(y / 3)) * 2 + x, z + 220];
    });
    same(out, expected.flat());
  });

  for (const [rows, inner, columns] of [
    [64, 64, 64],
    [37, 50, 21],
  ]) {
    test(`a tiled matrix product of ${rows}×${inner} and ${inner}×${columns}`, async (q) => {
      const tile = 16;
      const [a, b] = [
        Float32Array.from(noise(rows * inner)),
        Float32Array.from(noise(inner * columns, 2)),
      ];
      const c = new Float32Array(rows * columns);
      const padded = (size: number): number => Math.ceil(size / tile) * tile;
      await q.submit((h) => {
        const left = h.localAccessor(Float32Array, [tile, tile]);
        const right = h.localAccessor(Float32Array, [tile, tile]);
        h.parallelFor(sycl.ndRange([padded(rows), padded(columns)], [tile, tile]), (item) => {
          const [row, column, y, x] = [
            item.globalId(0),
            item.globalId(1),
            item.localId(0),
            item.localId(1),
          ];
          let sum = 0;
          for (let start = 0; start < inner; start += tile) {
            left[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
            right[y][x] =
              start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
            item.barrier();
            for (let k = 0; k < tile; k++) sum += left[y][k] * right[k][x];
            item.barrier();
          }
          if (row >= rows || column >= columns) return;
          c[row * columns + column] = sum;
        });
      });
      const dot = (row: number, column: number): number =>
        sequence(inner, (k) => a[row * inner + k] * b[k * columns + column]).reduce(
          (x, y) => x + y,
        );
      same(
        c,
        sequence(rows * columns, (i) => dot(Math.floor(i / columns), i % columns)),
        1e-5,
      );
    });
  }

  test('items go their own ways after a barrier that a group may skip', async (q) => {
    const input = Uint8Array.from(sequence(16, (i) => i + 1));
    for (const skips of [false, true]) {
      const out = new Int32Array(2 * 42);
      await q.parallelFor(sycl.ndRange(42, 21), (item) => {
        const i = item.globalId();
        const value = input[i & 15];
        if (skips) {
          out[2 * i] = value;
          return;
        }
        item.barrier();
        if (item.localId() % 3 === 1) return;
        out[2 * i + 1] = item.groupId() + 1;
      });
      const pairOf = (i: number): number[] =>
        skips ? [input[i & 15], 0] : [0, i % 3 === 1 ? 0 : Math.floor(i / 21) + 1];
      same(out, sequence(42, pairOf).flat());
    }
  });

  test('a barrier may be inside a helper, and values and arrays survive it', async (q) => {
    const sums = new Int32Array(3);
    const groupSum = (group: sycl.Group, scratch: sycl.Array1, value: number): number => {
      const id = group.localId();
      scratch[id] = value;
      for (let gap = group.localRange() / 2; gap >= 1; gap /= 2) {
        group.barrier();
        if (id >= gap) continue;
        scratch[id] += scratch[id + gap];
      }
      group.barrier();
      return scratch[0];
    };
    await q.submit((h) => {
      const scratch = h.localAccessor(Int32Array, 64);
      h.parallelFor(sycl.ndRange(192, 64), (item) => {
        const own = new Int32Array(2);
        own[item.localId() & 1] = item.globalId();
        const last = own[1] % 64 === 63;
        const sum = groupSum(item.group, scratch, own[0] + own[1]);
        if (last) sums[item.groupId()] = sum - own[1];
      });
    });
    same(
      sums,
      sequence(3, (group) => 2016 + 4096 * group - (64 * group + 63)),
    );
  });

  test('barriers may sit under tests of data that the whole group agrees on', async (q) => {
    const [rounds, out] = [Int32Array.of(0, 3, 5, 100), new Int32Array(32)];
    await q.submit((h) => {
      const ring = h.localAccessor(Int32Array, 8);
      h.parallelFor(sycl.ndRange(32, 8), (item) => {
        const id = item.localId();
        let value = id;
        if (rounds[item.groupId()] === 100) return;
        for (let round = 0; round < rounds[item.groupId()]; round++) {
          ring[id] = value;
          item.barrier();
          value = ring[(id + 1) % 8];
          if (ring[0] === 3) {
            item.barrier();
            if (id === 0) break;
            value += 100;
            break;
          } else item.barrier();
        }
        out[item.globalId()] = value;
      });
    });
    const turned = (steps: number): number[] => sequence(8, (id) => (id + steps) % 8);
    same(out, [
      ...turned(0),
      ...turned(3),
      ...turned(4).map((v, id) => (id ? v + 100 : v)),
      ...sequence(8, () => 0),
    ]);
  });

  // From 2^20 items on, a GPU's thread may take several.
  for (const [layers, rows, columns] of [
    [3, 1027, 345],
    [1, 70_001, 16],
  ]) {
    test(`each item of a range of ${layers}×${rows}×${columns} runs once`, async (q) => {
      const visits = new Int32Array(layers * rows * columns);
      await q.parallelFor([layers, rows, columns], ([z, y, x]) => {
        visits[(z * rows + y) * columns + x] += y + 1;
      });
      same(
        visits,
        visits.map((_, at) => (((at / columns) | 0) % rows) + 1),
      );
    });
  }

  test('more groups than a grid dimension holds', async (q) => {
    const out = new Int32Array(70_000 * 4);
    await q.parallelFor(
      sycl.ndRange([70_000, 4], [1, 2]),
      (item) => void (out[item.globalLinearId()] = item.groupLinearId()),
    );
    same(
      out,
      sequence(out.length, (i) => i >> 1),
    );
  });

  test('local memory needs an ND-range, and must fit', async (q) => {
    const launch = (size: number, range: number | sycl.NdRange) => (): sycl.Event =>
      q.submit((h) => {
        const scratch = h.localAccessor(Uint8Array, size);
        h.parallelFor(range, () => void (scratch[0] = 1));
      });
    await fails(launch(4, 4), 'kernel_argument', /no work-groups/);
    await fails(
      launch(q.device.info.localMemSize + 1, sycl.ndRange(4, 4)),
      'kernel_not_supported',
      /bytes of local memory/,
    );
  });
};
