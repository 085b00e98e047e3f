import * as sycl from '@tsycl/sycl';
import { agrees, fails, same, sequence, type Suite } from './suite';

const { atomic } = sycl;
const COUNT = 40_000;

export const atomics: Suite = (test) => {
  test('Atomics on 32-bit integers lose no update, and wrap', (q) =>
    agrees(
      q,
      COUNT,
      { signed: new Int32Array(7).fill(-1), unsigned: new Uint32Array(7).fill(2 ** 31) },
      ({ signed, unsigned }) =>
        (i) => {
          for (const cells of [signed, unsigned]) {
            Atomics.add(cells, 0, i * 70_001);
            Atomics.sub(cells, 1, (2 * i + 1) / 2);
            Atomics.and(cells, 2, ~(1 << (i % 20)));
            Atomics.or(cells, 3, 1 << (i % 20));
            Atomics.xor(cells, 4, Math.imul(i, 0x9e3779b1));
            atomic.min(cells, 5, 100 - i);
            atomic.max(cells, 6, 100 - i);
          }
        },
    ));

  test(
    'atomics on 64-bit integers',
    (q) =>
      agrees(
        q,
        COUNT,
        { signed: new BigInt64Array(6), unsigned: new BigUint64Array(6).fill(50n) },
        ({ signed, unsigned }) =>
          (i) => {
            const big = BigInt(i - 100) << 40n;
            for (const cells of [signed, unsigned]) {
              atomic.add(cells, 0, big);
              atomic.sub(cells, 1, big);
              atomic.xor(cells, 2, big * 3n);
              atomic.min(cells, 3, big);
              atomic.max(cells, 4, big);
              if (i === 7) atomic.compareExchange(cells, 5, 50n, big);
            }
          },
      ),
    ['atomic64'],
  );

  for (const Type of [Float32Array, Float64Array]) {
    test(
      `atomics on a ${Type.name} treat NaN and -0 as Math does`,
      (q) =>
        agrees(q, COUNT, { cells: Type.of(0, 0, 5, -5, 0, 0, NaN, 1) }, ({ cells }) => (i) => {
          atomic.add(cells, 0, (i % 8) * 0.25);
          atomic.sub(cells, 1, 0.5);
          atomic.min(cells, 2, 10.5 - i);
          atomic.max(cells, 3, i - 10.5);
          atomic.min(cells, 4, i === 77 ? -0 : 0.5);
          atomic.max(cells, 5, i === 77 ? NaN : 0.5);
          if (i === 3) atomic.store(cells, 6, atomic.exchange(cells, 7, 2.5));
          if (i === 3) atomic.compareExchange(cells, 7, atomic.load(cells, 7), 3.5);
        }),
      Type === Float64Array ? ['fp64', 'atomic64'] : [],
    );
  }

  test('each item gets its own old value, and one wins a compare-exchange', async (q) => {
    const [next, owner, winners] = sequence(3, () => new Int32Array(1));
    const order = new Int32Array(COUNT);
    await q.parallelFor(COUNT, (i) => {
      order[Atomics.add(next, 0, 1)] = i;
      if (Atomics.compareExchange(owner, 0, 0, i + 1) === 0) Atomics.add(winners, 0, 1);
    });
    same(winners, [1]);
    same(
      order.sort(),
      sequence(COUNT, (i) => i),
    );
  });

  test('a histogram in local memory', async (q) => {
    const data = Uint8Array.from(sequence(4096, (i) => (i * i) % 13));
    const [counts, weights] = [new Uint32Array(16), new Float32Array(16)];
    await q.submit((h) => {
      const localCounts = h.localAccessor(Uint32Array, 16);
      const localWeights = h.localAccessor(Float32Array, 16);
      // The helper reaches the same local memory through its own closure.
      const count = (bin: number): number => atomic.add(localCounts, bin, 1);
      h.parallelFor(sycl.ndRange(data.length, 64), (item) => {
        const own = item.localId();
        if (own < 16) localCounts[own] = localWeights[own] = 0;
        item.barrier();
        count(data[item.globalId()]);
        atomic.add(localWeights, data[item.globalId()], 0.5);
        item.barrier();
        if (own >= 16) return;
        atomic.add(counts, own, localCounts[own]);
        atomic.add(weights, own, localWeights[own]);
      });
    });
    const expected = sequence(16, (bin) => data.filter((value) => value === bin).length);
    same(counts, expected);
    same(
      weights,
      expected.map((each) => each / 2),
    );
  });

  test("after fences, the last item to finish sees the others' stores", async (q) => {
    const parts = new Int32Array(512);
    const [finished, total] = sequence(2, () => new Int32Array(1));
    await q.parallelFor(parts.length, (i) => {
      parts[i] = i;
      atomic.fence();
      if (atomic.add(finished, 0, 1) < parts.length - 1) return;
      atomic.fence();
      for (const part of parts) total[0] += part;
    });
    same(total, [(511 * 512) / 2]);
  });

  test('an atomic out of bounds is a fault', async (q) => {
    const cells = new Int32Array(4);
    await fails(() => q.parallelFor(5, (i) => Atomics.add(cells, i, 1)), 'kernel', /index 4 /);
  });
};
