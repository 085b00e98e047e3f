import * as sycl from '@tsycl/sycl';
import { agrees, noise, pairs, same, sequence, type Suite } from './suite';

const INTEGERS = [
  0,
  1,
  -1,
  2,
  6,
  7,
  -7,
  12,
  31,
  32,
  33,
  77,
  255,
  -3e6,
  -4e6,
  2 ** 31 - 1,
  -(2 ** 31),
];
const REALS = [
  0,
  -0,
  0.5,
  -0.5,
  1,
  -1,
  1.5,
  2.5,
  -2.5,
  0.49999999999999994,
  254.5,
  300.7,
  2 ** 31,
  -(2 ** 32) - 3.5,
  2 ** 53,
  2 ** 70 + 2 ** 20,
  1e300,
  1e-300,
  Infinity,
  -Infinity,
  NaN,
];

export const arithmetic: Suite = (test) => {
  test(
    'integer operators are those of JavaScript',
    (q) => {
      const [a, b] = pairs(INTEGERS).map((values) => Int32Array.from(values));
      return agrees(
        q,
        a.length,
        { a, b, out: new Float64Array(a.length * 20) },
        ({ a, b, out }) =>
          (i) => {
            const [x, y] = [a[i], b[i]];
            const results = [
              x + y,
              x - y,
              x * y,
              x / y,
              x % y,
              -x,
              x & y,
              x | y,
              x ^ y,
              ~x,
              x << y,
              x >> y,
              x >>> y,
              Math.imul(x, y),
              Math.clz32(x),
              Math.floor(x / y),
              Math.trunc(x / y),
              (x / y) | 0,
              Math.ceil(x / y),
              Math.abs(x),
            ];
            // Adding 0 hides -0, which integers do not have.
            for (let k = 0; k < 20; k++) out[i * 20 + k] = results[k] + 0;
          },
      );
    },
    ['fp64'],
  );

  test(
    'a real that was made whole is no negative zero',
    (q) =>
      agrees(q, 2, { a: Int32Array.of(0), out: new Float64Array(2) }, ({ a, out }) => (i) => {
        out[i] = 1 / (Math.ceil((a[0] & 7) / -1) + 0);
      }),
    ['fp64'],
  );

  test('a negative zero keeps its sign, and leaves the integers around it exact', (q) => {
    const minusZero = -0;
    const arrays = { a: Int32Array.of(2 ** 30 + 1, -9), out: new Int32Array(8) };
    return agrees(q, 2, { ...arrays, reals: new Float32Array(6) }, ({ a, out, reals }) => (i) => {
      const none = 0;
      let shift = -none;
      if (a[i] < 0) shift = 3;
      out[4 * i] = a[i] + -2 * none;
      out[4 * i + 1] = a[i] + minusZero;
      out[4 * i + 2] = a[i] - shift;
      out[4 * i + 3] = a[i + minusZero] + a[-0] * -0;
      reals[3 * i] = minusZero;
      reals[3 * i + 1] = shift;
      if (minusZero > -5 && minusZero < 5) reals[3 * i + 2] = 1 / (minusZero * 2);
    });
  });

  test('a sign, or a clamp to ±1, that all work-items share can equal -1', (q) => {
    const arrays = { a: Int32Array.of(-8, 0, 8), out: new Int32Array(12) };
    return agrees(q, 2, arrays, ({ a, out }) => (i) => {
      const least = -1;
      out[6 * i] = Math.sign(a[0]) === -1 ? 7 : 2;
      out[6 * i + 1] = Math.sign(a[0] | 3) !== -1 ? 7 : 2;
      out[6 * i + 2] = Math.min(Math.max(a[0], -1), 1) === -1 ? 7 : 2;
      out[6 * i + 3] = Math.max(least, Math.min(a[0], 1)) === least ? 7 : 2;
      out[6 * i + 4] = Math.sign(a[1]);
      out[6 * i + 5] = Math.sign(a[2]);
    });
  });

  test('division by an integer known not to be zero rounds as asked', (q) => {
    const [a, b] = pairs(INTEGERS).map((values) => Int32Array.from(values));
    return agrees(
      q,
      a.length,
      { a, b, out: new Int32Array(a.length * 3) },
      ({ a, b, out }) =>
        (i) => {
          const divisor = b[i];
          if (divisor === 0) return;
          out[3 * i] = Math.floor(a[i] / divisor);
          out[3 * i + 1] = a[i] / divisor;
          out[3 * i + 2] = a[i] % divisor;
        },
    );
  });

  test(
    'f64 arithmetic is bit-equal to JavaScript',
    (q) => {
      const [a, b] = pairs([...REALS, ...noise(10)]).map((values) => Float64Array.from(values));
      return agrees(
        q,
        a.length,
        { a, b, out: new Float64Array(a.length * 19) },
        ({ a, b, out }) =>
          (i) => {
            const [x, y] = [a[i], b[i]];
            const results = [
              x * y + x,
              x - y * y,
              x / y,
              x % y,
              Math.sqrt(x),
              Math.min(x, y),
              Math.max(x, y),
              Math.round(x),
              Math.floor(x),
              Math.ceil(x),
              Math.trunc(x),
              Math.sign(x),
              Math.fround(x),
              x | 0,
              x >>> 0,
              x ? 1 : 0,
              x || y,
              Math.PI,
              1 + 1e-12,
            ];
            for (let k = 0; k < 19; k++) out[i * 19 + k] = results[k];
          },
      );
    },
    ['fp64'],
  );

  test(
    'comparisons and number tests treat NaN as JavaScript does',
    (q) => {
      const [a, b] = pairs(REALS).map((values) => Float64Array.from(values));
      return agrees(
        q,
        a.length,
        { a, b, out: new Int32Array(a.length) },
        ({ a, b, out }) =>
          (i) => {
            const [x, y] = [a[i], b[i]];
            for (const holds of [
              x < y,
              x <= y,
              !(x > y),
              x >= y,
              x === y,
              x !== y,
              Number.isNaN(x),
              isFinite(x),
              Number.isInteger(x),
              Number.isSafeInteger(x),
            ]) {
              out[i] = out[i] * 2 + Number(holds);
            }
          },
      );
    },
    ['fp64'],
  );

  for (const [Type, tolerance] of [
    [Float64Array, 1e-14],
    [Float32Array, 2e-6],
  ] as const) {
    test(
      `Math functions are accurate on a ${Type.name}`,
      (q) => {
        const a = Type.from([0, 1, -1, Infinity, NaN, ...noise(200).map((x) => 6 * x - 3)]);
        return agrees(
          q,
          a.length,
          { a, out: new Type(a.length * 23) },
          ({ a, out }) =>
            (i) => {
              const x = a[i];
              let at = i * 23;
              for (const f of [
                Math.sin,
                Math.cos,
                Math.tan,
                Math.asin,
                Math.acos,
                Math.atan,
                Math.sinh,
                Math.cosh,
                Math.tanh,
                Math.asinh,
                Math.acosh,
                Math.atanh,
                Math.exp,
                Math.expm1,
                Math.log,
                Math.log2,
                Math.log10,
                Math.log1p,
                Math.cbrt,
              ]) {
                out[at++] = f(x);
              }
              out[at++] = Math.atan2(x, 0.75);
              out[at++] = Math.hypot(x, 2, 3);
              out[at++] = x ** 3;
              out[at] = Math.pow(1, x);
            },
          tolerance,
        );
      },
      Type === Float64Array ? ['fp64'] : [],
    );
  }

  test(
    'stores convert as typed arrays do',
    (q) => {
      const a = Float64Array.from([...REALS, ...INTEGERS]);
      const n = a.length;
      const arrays = {
        a,
        i8: new Int8Array(n),
        u8: new Uint8Array(n),
        clamped: new Uint8ClampedArray(n),
        i16: new Int16Array(n),
        u16: new Uint16Array(n),
        i32: new Int32Array(n),
        u32: new Uint32Array(n),
        f32: new Float32Array(n),
      };
      return agrees(q, n, arrays, ({ a, i8, u8, clamped, i16, u16, i32, u32, f32 }) => (i) => {
        i8[i] = u8[i] = clamped[i] = i16[i] = u16[i] = i32[i] = u32[i] = f32[i] = a[i];
      });
    },
    ['fp64'],
  );

  test(
    'integers are exact up to 2^53 and round as JavaScript does beyond',
    (q) => {
      const seeds = Int32Array.from(sequence(64, (i) => 1 + i * 33554393));
      return agrees(q, 64, { seeds, out: new Float64Array(128) }, ({ seeds, out }) => (i) => {
        let [exact, rounded] = [seeds[i], seeds[i]];
        for (let k = 0; k < 50; k++) {
          exact = (exact * 16807) % 2147483647;
          rounded = (rounded * 1103515245 + 12345) % 2147483648;
        }
        out[2 * i] = exact;
        out[2 * i + 1] = rounded;
      });
    },
    ['fp64'],
  );

  test('integers stay exact in an f32 kernel', (q) => {
    const big = Int32Array.from(sequence(32, (i) => 2 ** 30 + i * 1001));
    const divisor = 3;
    return agrees(
      q,
      32,
      { big, whole: new Int32Array(32), out: new Float32Array(32) },
      ({ big, whole, out }) =>
        (i) => {
          whole[i] = Math.floor(big[i] / divisor) + ((big[i] * 16807) % 2147483647);
          out[i] = (big[i] - 2 ** 30 + (i - 1)) / 2;
        },
    );
  });

  test('a variable is real if any assignment to it is', (q) =>
    agrees(
      q,
      1,
      { x: Float32Array.of(0.5, 0.25), out: new Float32Array(2) },
      ({ x, out }) =>
        () => {
          let [sum, power] = [0, 1];
          sum += x[0];
          sum += x[1];
          for (let k = 0; k < 100; k++) power *= 2;
          out[0] = sum;
          out[1] = power;
        },
    ));

  test(
    'precision follows the data, the casts and the option',
    async (q) => {
      const [x, out] = [Float32Array.of(1), new Float32Array(2)];
      const tiny = 1e-10;
      const kernel = (): void => {
        out[0] = x[0] + tiny - 1;
        out[1] = sycl.f64(x[0]) + tiny - 1;
      };
      const inF64 = Math.fround(1 + tiny - 1);
      await q.singleTask(kernel);
      same(out, [0, inF64]);
      await new sycl.Queue({ device: q.device, precision: 'f64' }).singleTask(kernel);
      same(out, [inF64, inF64]);
    },
    ['fp64'],
  );

  test('a hash in 32-bit arithmetic matches', (q) =>
    agrees(q, 1000, { out: new Uint32Array(1000) }, ({ out }) => (i) => {
      let h = (i * 2654435761) >>> 0;
      for (let k = 0; k < 4; k++) h = (Math.imul(h ^ (h >>> 15), 0x85ebca6b) + h * 31 - k) >>> 0;
      out[i] = h;
    }));
};
