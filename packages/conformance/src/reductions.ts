import * as sycl from '@tsycl/sycl';
import { fails, noise, same, sequence, type Suite } from './suite';

const COMBINERS: Record<sycl.ReductionOperator, (a: number, b: number) => number> = {
  plus: (a, b) => a + b,
  multiplies: Math.imul,
  minimum: (a, b) => Math.min(a, b),
  maximum: (a, b) => Math.max(a, b),
  bitAnd: (a, b) => a & b,
  bitOr: (a, b) => a | b,
  bitXor: (a, b) => a ^ b,
  logicalAnd: (a, b) => Number(a !== 0 && b !== 0),
  logicalOr: (a, b) => Number(a !== 0 || b !== 0),
};

export const reductions: Suite = (test) => {
  for (const Type of [Int32Array, Uint8Array]) {
    test(`every built-in operator on a ${Type.name}`, async (q) => {
      const data = Type.from(noise(40_001).map((x) => Math.floor((x - 0.5) * 2 ** 32) | 17));
      for (const [operator, combine] of Object.entries(COMBINERS)) {
        const result = new Type(1).fill(99);
        const reduction = sycl.reduction(result, operator as sycl.ReductionOperator, {
          initializeToIdentity: true,
        });
        await q.parallelFor(data.length, reduction, (i, total) => total.combine(data[i]));
        same(result, Type.of([...data].reduce((a, b) => combine(a, b))), 0, operator);
      }
    });
  }

  test('bitAnd starts with every bit set in a clamped array too', async (q) => {
    const [data, common] = [Uint8ClampedArray.of(0xf7, 0xbd), Uint8ClampedArray.of(0xfe)];
    await q.parallelFor(2, sycl.reduction(common, 'bitAnd'), (i, all) => all.combine(data[i]));
    same(common, [0xb4]);
  });

  test("the variable's earlier value takes part, also over an empty range", async (q) => {
    await using sum = new sycl.Buffer(Int32Array.of(1000));
    const addUp = (count: number, initializeToIdentity: boolean): Promise<Int32Array> => {
      q.submit((h) =>
        h.parallelFor(count, sycl.reduction(sum, h, 'plus', { initializeToIdentity }), (i, total) =>
          total.combine(i),
        ),
      );
      return sum.read();
    };
    same(
      [...(await addUp(10, false)), ...(await addUp(0, false)), ...(await addUp(0, true))],
      [1045, 1045, 0],
    );
  });

  test('a long f32 sum does not stall at 2^24', async (q) => {
    const [wide, deep] = [new Float32Array(1), new Float32Array(1)];
    const n = 2 ** 24 + 2 ** 22;
    q.parallelFor(n, sycl.reduction(wide, 'plus'), (_, sum) => sum.combine(1));
    q.parallelFor(1, sycl.reduction(deep, 'plus'), (_, sum) => {
      for (let k = 0; k < n; k++) sum.combine(1);
    });
    await q.wait();
    same([...wide, ...deep], [n, n]);
  });

  test('several reductions share a kernel, over any kind of range', async (q) => {
    const data = Float32Array.from(noise(30 * 70));
    const [least, count] = [Float32Array.of(9), new BigInt64Array(1)];
    const both = [sycl.reduction(least, 'minimum'), sycl.reduction(count, 'plus')] as const;
    q.parallelFor([30, 70], ...both, ([y, x], smallest, counter) => {
      if (x % 2) return;
      smallest.combine(data[y * 70 + x]);
      counter.combine(2n ** 40n);
    });
    await q.parallelFor(sycl.ndRange([30, 70], [5, 7]), ...both, (item, _, counter) => {
      item.barrier();
      counter.combine(1n);
    });
    same(
      [...least, ...count],
      [Math.min(...data.filter((_, i) => i % 2 === 0)), 1050n * 2n ** 40n + 2100n],
    );
  });

  test('a combiner may index an array, and its fault is reported', async (q) => {
    const count = async (table: Int32Array): Promise<Int32Array> => {
      const total = new Int32Array(1);
      const add = (a: number, b: number): number => table[a + b];
      await q.parallelFor(1000, sycl.reduction(total, add, { identity: 0 }), (_, sum) =>
        sum.combine(1),
      );
      return total;
    };
    const table = Int32Array.from(sequence(1001, (i) => i));
    same([...(await count(table))], [1000]);
    await fails(
      () => count(table.slice(0, 100)),
      'kernel',
      /out of bounds for table of length 100/,
    );
  });

  test('a combiner may be a function, with or without an identity', async (q) => {
    const gcd = (a: number, b: number): number => {
      while (b !== 0) [a, b] = [b, a % b];
      return a;
    };
    const data = Int32Array.from(sequence(5000, (i) => 84 * (i + 2)));
    const [given, found] = [Int32Array.of(5), Int32Array.of(30)];
    const withIdentity = sycl.reduction(given, gcd, { identity: 0, initializeToIdentity: true });
    await q.parallelFor(5000, withIdentity, sycl.reduction(found, gcd), (i, first, second) => {
      first.combine(data[i]);
      if (i > 4000) second.combine(data[i]);
    });
    same([...given, ...found], [84, 6]);
    await fails(() => sycl.reduction(data, 'plus'), 'invalid', /exactly one element/);
  });
};
