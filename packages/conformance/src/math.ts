import assert from 'node:assert';
import { noise, pairs, same, type Suite } from './suite';

const UNARY = [
  'acos',
  'acosh',
  'asin',
  'asinh',
  'atan',
  'atanh',
  'cbrt',
  'cos',
  'cosh',
  'exp',
  'expm1',
  'log',
  'log10',
  'log1p',
  'log2',
  'sin',
  'sinh',
  'sqrt',
  'tan',
  'tanh',
] as const;
const NAMES = [...UNARY, 'atan2', 'hypot', 'pow'] as const;
const FUNCTIONS: ((x: number, y: number) => number)[] = NAMES.map((name) => Math[name]);

/** docs/kernels.md states these. */
const allowedUlps = (name: string): number => (name === 'pow' ? 18 : 8);

const SPECIAL = [0, -0, 1, -1, 0.5, -2, 3, Infinity, -Infinity, NaN];

export const math: Suite = (test) => {
  for (const [Type, digits] of [
    [Float32Array, 24],
    [Float64Array, 53],
  ] as const) {
    test(
      `Math on a ${Type.name} is within its stated ulps`,
      async (q) => {
        const [x, y] = pairs(SPECIAL).map((special, side) =>
          Type.from([
            ...special,
            ...noise(900, 7 + side).map((r, k) => (2 * r - 1) * (side ? 4 : [1e-4, 1, 60][k % 3])),
          ]),
        );
        const out = new Type(x.length * NAMES.length);
        await q.parallelFor(x.length, (i) => {
          let at = i * FUNCTIONS.length;
          for (const f of FUNCTIONS) out[at++] = f(x[i], y[i]);
        });
        x.forEach((_, i) =>
          NAMES.forEach((name, k) => {
            const [got, [wanted]] = [out[i * NAMES.length + k], Type.of(FUNCTIONS[k](x[i], y[i]))];
            const ulp = 2 ** (Math.floor(Math.log2(Math.abs(wanted))) - digits + 1);
            assert.ok(
              Object.is(got, wanted) || Math.abs(got - wanted) / ulp <= allowedUlps(name),
              `Math.${name}(${x[i]}, ${y[i]}) is ${got}, not ${wanted}`,
            );
          }),
        );
      },
      Type === Float64Array ? ['fp64'] : [],
    );
  }

  test('a quotient of integers is a real', async (q) => {
    const [a, b] = [Int32Array.of(-3e6, 7, 77, 12), Int32Array.of(-4e6, 2, 7, 6)];
    const [quotients, remainders] = [new Float32Array(4), new Int32Array(4)];
    await q.parallelFor(4, (i) => {
      quotients[i] = a[i] / b[i];
      remainders[i] = a[i] % b[i];
    });
    same([...quotients, ...remainders], [0.75, 3.5, 11, 2, -3e6, 1, 0, 0]);
  });
};
