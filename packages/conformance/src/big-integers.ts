import * as sycl from '@tsycl/sycl';
import { agrees, pairs, same, type Suite } from './suite';

const UNSIGNED = [0n, 1n, 2n, 1000n, 2n ** 40n + 3n, 2n ** 63n - 1n, 2n ** 63n, 2n ** 64n - 1n];

export const bigIntegers: Suite = (test) => {
  test('BigInts are 64 bits wide', (q) => {
    const [a, b] = pairs([1n, -1n, 7n, -9n, 2n ** 40n + 3n, 2n ** 63n - 1n, -(2n ** 63n)]);
    const arrays = {
      a: BigInt64Array.from(a),
      b: BigInt64Array.from(b),
      u: BigUint64Array.from(b),
      out: new BigInt64Array(a.length * 10),
    };
    return agrees(q, a.length, arrays, ({ a, b, u, out }) => (i) => {
      const [x, y] = [a[i], b[i]];
      const results = [
        x + y,
        x * y,
        x / y,
        x % y,
        x ^ ~y,
        x << (y & 127n),
        x >> (y & 127n),
        u[i] >> 3n,
        BigInt(x < u[i]) + BigInt(i),
        BigInt.asIntN(12, x),
      ];
      for (let k = 0; k < 10; k++) out[i * 10 + k] = results[k];
    });
  });

  test('a signed and an unsigned BigInt divide exactly', (q) => {
    const [a, b] = pairs([1n, -1n, 7n, -9n, 2n ** 63n - 1n, -(2n ** 63n)]);
    const arrays = {
      a: BigInt64Array.from(a),
      u: BigUint64Array.from(b),
      out: new BigInt64Array(a.length * 4),
    };
    return agrees(q, a.length, arrays, ({ a, u, out }) => (i) => {
      [(a[i] / u[i]) >> 1n, (a[i] % u[i]) >> 1n, u[i] / a[i], (u[i] % a[i]) >> 1n].forEach(
        (value, k) => (out[i * 4 + k] = value),
      );
    });
  });

  test('a captured BigInt wraps to 64 bits', async (q) => {
    const [wide, out] = [2n ** 70n + 8n, new BigInt64Array(1)];
    await q.parallelFor(1, (i) => (out[i] = wide / 2n));
    same(out, [4n]);
  });

  test('a result of unsigned BigInts may be negative', (q) => {
    const [a, b] = pairs(UNSIGNED).map((values) => BigUint64Array.from(values));
    const arrays = {
      a,
      b,
      out: new BigInt64Array(a.length * 10),
      near: new Float32Array(a.length),
    };
    return agrees(q, a.length, arrays, ({ a, b, out, near }) => (i) => {
      const gap = a[i] - b[i];
      [
        BigInt(gap < 0n),
        BigInt(-gap > a[i]),
        BigInt(gap + b[i] === a[i]),
        BigInt((~gap ^ (b[i] / 2n)) >= 0n),
        gap / 7n,
        ((gap / -3n) * 2n) % 1000n,
        gap >> 5n,
        gap >> 70n,
        gap << BigInt(-1 - (i & 3)),
        BigInt((gap % 5n) ** 3n < 0n),
      ].forEach((value, k) => (out[i * 10 + k] = value));
      near[i] = Number(gap);
    });
  });

  test('a variable may hold a negative BigInt and an unsigned one', (q) => {
    const arrays = { a: BigUint64Array.from(UNSIGNED), out: new BigUint64Array(UNSIGNED.length) };
    return agrees(q, UNSIGNED.length, arrays, ({ a, out }) => (i) => {
      let greatest = -1n;
      for (let k = 0; k < i; k++) if (a[k] > greatest) greatest = a[k];
      out[i] = greatest < 0n ? 77n : greatest;
    });
  });

  test('BigInts that are made of 32-bit words reach 2^64', (q) => {
    const [a, b] = pairs([0, 3, 2 ** 31, 2 ** 32 - 1]).map((values) => Uint32Array.from(values));
    const arrays = { a, b, out: new BigUint64Array(a.length * 4) };
    return agrees(q, a.length, arrays, ({ a, b, out }) => (i) => {
      const [x, y] = [BigInt(a[i]), BigInt(b[i])];
      const bit = 1n << (y & 63n);
      [(x * y) >> 32n, (x * y) % 1000003n, ((x << 32n) | y) / 10n, BigInt(bit > 0n)].forEach(
        (value, k) => (out[i * 4 + k] = value),
      );
    });
  });

  test("arithmetic on a BigInt64Array's elements wraps as the array does", async (q) => {
    const data = BigInt64Array.of(2n ** 63n - 1n);
    await q.singleTask(() => void (data[0] = (data[0] + 1n) >> 62n));
    same(data, [-2n]);
  });

  test("a BigInt keeps its sign on the way to a group's other items", async (q) => {
    const [a, out] = [BigUint64Array.of(2n ** 64n - 1n, 5n, 3n, 20n), new BigInt64Array(8)];
    await q.parallelFor(sycl.ndRange(4, 4), (item) => {
      const i = item.localId();
      out[i] = sycl.groupScan(item.group, a[i] - 9n, 'minimum') >> 1n;
      out[4 + i] = sycl.groupScan(item.group, 4n - a[3 - i], 'maximum') >> 1n;
    });
    same(out, [2n ** 63n - 5n, -2n, -3n, -3n, -8n, 0n, 0n, 0n]);
  });
};
