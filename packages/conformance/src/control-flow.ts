import { agrees, noise, sequence, type Suite } from './suite';

interface Vector {
  x: number;
  y: number;
}

const add = (a: Vector, b: Vector): Vector => ({ x: a.x + b.x, y: a.y + b.y });

function classify(value: number, limit = 10): number {
  if (value < 0) return -1;
  for (let k = 0; k < limit; k++) if (k * k >= value) return k;
  return limit;
}

export const controlFlow: Suite = (test) => {
  const numbers = (): Int32Array => Int32Array.from(sequence(64, (i) => ((i * 37) % 101) - 20));

  test('loops of every form, with labels', (q) =>
    agrees(q, 64, { a: numbers(), out: new Int32Array(64) }, ({ a, out }) => (i) => {
      let total = 0;
      outer: for (let row = 0; row < 9; row++) {
        let column = row;
        do {
          if ((row + column + a[i]) % 7 === 0) continue outer;
          if (column * row > a[i]) break outer;
          if (column % 2) continue;
          total += column;
        } while (++column < 12);
      }
      while (total > 20 && total % 5 !== 0) total -= 3;
      for (const value of a) total ^= value;
      out[i] = total;
    }));

  test('a long loop runs to its end', (q) =>
    agrees(q, 1, { n: Int32Array.of(100_000), out: new Int32Array(2) }, ({ n, out }) => () => {
      let count = 0;
      while (count < n[0]) count++;
      out[0] = count;
      for (let k = 0; k < n[0] / 5; k++) out[1] += k;
    }));

  test('arrays have their usual methods', (q) => {
    const weights = [3, -1, 4];
    return agrees(q, 64, { a: numbers(), out: new Int32Array(64) }, ({ a, out }) => (i) => {
      const own = new Int32Array(3).fill(a[i]);
      const pair = [0, 0].fill(i);
      weights.forEach((weight, k) => (own[k] *= weight));
      pair.forEach((value, k) => (pair[1] += value + k));
      const points = pair.map((value, k) => ({ x: value, y: own[k] }));
      const sum = points.reduce(add, { x: 1, y: 0 });
      let looks = 0;
      const found = a.some((value) => ++looks > 0 && value > a[i]);
      const least = own.reduce((best, value) => Math.min(best, value), 0);
      out[i] =
        sum.x * sum.y + least + looks * 1000 + Number(found) + 2 * Number(own.every((v) => v < 99));
    });
  });

  test('optional chains, typeof and tests of text are settled before the launch', (q) => {
    type Options = { mode: string; shift?: { by: number[] }; after?: (x: number) => number };
    const apply = (x: number | bigint, options?: Options): number => {
      const value = typeof x === 'bigint' ? Number(x) + Number(x < 2) : x;
      const moved = value + (options?.shift?.by[0] ?? 100);
      return options?.after?.(moved) ?? (options?.mode === 'negate' ? -moved : moved);
    };
    const captured = { mode: 'negate', shift: { by: [7] } };
    return agrees(q, 4, { out: new Int32Array(4) }, ({ out }) => (i) => {
      out[i] = apply(i) * apply(BigInt(i), captured) + apply(i, { mode: '', after: (x) => x * x });
    });
  });

  test('a result that nothing uses may mix types', (q) =>
    agrees(
      q,
      4,
      { out: new Int32Array(4) },
      ({ out }) =>
        (i) =>
          i > 1 && (out[i] = i),
    ));

  test('switch falls through', (q) =>
    agrees(q, 64, { a: numbers(), out: new Int32Array(64) }, ({ a, out }) => (i) => {
      switch (a[i] % 5) {
        case 0:
          out[i] += 1;
        // falls through
        case 1:
          out[i] += 10;
          break;
        default:
          out[i] += 100;
        // falls through
        case 3:
          out[i] += 1000;
      }
    }));

  test('operands are evaluated in order, and short-circuit', (q) =>
    agrees(q, 64, { a: numbers(), out: new Int32Array(256) }, ({ a, out }) => (i) => {
      let k = i * 4;
      let x = a[i];
      const bump = (): number => (x += 3);
      out[k++] = x + bump() * x;
      out[k++] = x++ - --x + (x = 5) * x;
      out[k++] = i > 0 && a[i - 1] > 0 ? 1 : i + 1 < a.length && a[i + 1] > 0 ? 2 : 3;
      out[k] += (a[i] & 1 && bump()) || k++;
    }));

  test('helpers return early, and take defaults, arrays and functions', (q) =>
    agrees(q, 64, { a: numbers(), out: new Int32Array(64) }, ({ a, out }) => (i) => {
      function sumOf(values: Int32Array, f: (value: number) => number): number {
        let sum = 0;
        for (let k = 0; k <= i; k++) sum += f(values[k]);
        return sum;
      }
      out[i] = sumOf(a, classify) + sumOf(a, (value) => classify(value + i, 3));
    }));

  test(
    'objects and tuples keep their aliasing',
    (q) =>
      agrees(
        q,
        32,
        { a: Float64Array.from(noise(32)), out: new Float64Array(32) },
        ({ a, out }) =>
          (i) => {
            const own = { x: a[i], y: 1 };
            const alias = own;
            alias.x += 2;
            let walker = { x: 0, y: 0 };
            let [previous, current] = [0, 1];
            for (let k = 0; k < i; k++) {
              walker = add({ x: walker.y, y: walker.x }, own);
              [previous, current] = [current, previous + current];
            }
            const { x, y } = i % 2 ? walker : add(walker, walker);
            out[i] = x - y + own.x + current;
          },
      ),
    ['fp64'],
  );

  test('arrays made in a kernel belong to the work-item', (q) =>
    agrees(q, 64, { a: numbers(), out: new Int32Array(64) }, ({ a, out }) => (i) => {
      const counts = new Uint8Array(4);
      const list = [1, 2, 3];
      for (let k = 0; k <= i; k++) {
        counts[a[k] & 3] += 50;
        list[k % 3] ^= a[k];
      }
      out[i] = counts[0] + counts[1] * 2 + counts[i & 3] + list[i % 3];
    }));

  test("default values come after all arguments, and do not see the body's variables", (q) =>
    agrees(q, 4, { out: new Int32Array(4) }, ({ out }) => (i) => {
      const counter = { next: i };
      const pair = (first = counter.next++, second = 0): number => first * 10 + second;
      function hides(value: number, original = (): number => value): number {
        // eslint-disable-next-line no-var
        var value = value + 5;
        return original() * 10 + value;
      }
      out[i] = pair(undefined, counter.next) * 100 + hides(i);
    }));

  test("an array's size may be computed from captured numbers", async (q) => {
    for (const side of [2, 3]) {
      await agrees(q, 4, { out: new Int32Array(4) }, ({ out }) => (i) => {
        const area = side * side;
        out[i] = new Int32Array(area + 1).fill(i).reduce((sum, value) => (sum + value) | 0, 0);
      });
    }
  });
};
