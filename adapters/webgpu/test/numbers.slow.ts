// What the emitter computes in software, against JavaScript.
import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';

const random = sycl.randomStream(8, 0);

function words(length: number): Uint32Array {
  return Uint32Array.from({ length }, () => random.u32());
}

describeBackend('webgpu', (device) => {
  const q = new sycl.Queue({ device, precision: 'f32' });

  /** `isClose` may excuse a difference. */
  async function expectAgreement<Out extends sycl.TypedArray>(
    count: number,
    actual: Out,
    kernelFor: (out: Out) => (i: number) => void,
    isClose = (_got: number, _wanted: number, _at: number) => false,
  ) {
    const expected = actual.slice() as Out;
    const onHost = kernelFor(expected);
    for (let i = 0; i < count; i++) onHost(i);
    await q.parallelFor(count, kernelFor(actual));
    const at = actual.findIndex(
      (got, k) => !Object.is(got, expected[k]) && !isClose(got, expected[k] as number, k),
    );
    expect({ at, value: actual[at] }).toEqual({ at: -1, value: expected[at] });
  }

  test('a constant zero over zero or NaN is NaN', () => {
    const divisors = Float32Array.of(0, NaN, Infinity, 2);
    return expectAgreement(4, new Float32Array(4), (out) => (i) => {
      for (let k = 1; k < 16; k <<= 1) out[i] = 0 / (divisors[i] + 0);
    });
  });

  test('whole numbers are exact to 2^53, and round past that', () => {
    const n = 4096;
    const [a, b] = [0, 1].map(() => Int32Array.from(words(n), (x) => (x | 0) >> random.u32()));
    const turns = Int32Array.from(words(n), (x) => x % 5);
    return expectAgreement(n, new BigInt64Array(n * 9), (out) => (i) => {
      let [x, y] = [a[i], b[i]];
      for (let k = 0; k < turns[i]; k++) [x, y] = [x * b[i] + 12345, y * 3 - a[i]];
      const results = [
        x,
        x % y,
        Math.floor(x / y),
        Math.ceil(y / x),
        Math.round(x / 6),
        x >>> 0,
        Math.min(x, y),
        Math.sign(x - y),
        ((b[i] % 7) ** turns[i]) | 0,
      ];
      for (let k = 0; k < 9; k++) {
        const result = results[k];
        // The quotient keeps the digits that 64 bits would drop.
        out[i * 9 + k] = Number.isFinite(result)
          ? BigInt(result) ^ BigInt(Math.trunc(result / 2 ** 64))
          : 7n;
      }
    });
  });

  // Any bits but those of a subnormal number, which a device may take for zero.
  const floats = (length: number) =>
    new Float32Array(words(length).buffer).map((x, k) =>
      k % 16 === 0 || Math.abs(x) < 2 ** -126
        ? [0, -0, Infinity, -Infinity, NaN, 1, -2.5][random.u32() % 7]
        : x,
    );
  const isFlushed = (got: number, wanted: number) => got === 0 && Math.abs(wanted) <= 2 ** -126;

  test('f32 quotients, roots and remainders are correctly rounded', () => {
    const n = 2 ** 15;
    const [a, b] = [floats(n), floats(n)];
    return expectAgreement(
      n,
      new Float32Array(n * 5),
      (out) => (i) => {
        out[5 * i] = a[i] / b[i];
        out[5 * i + 1] = Math.sqrt(a[i]);
        out[5 * i + 2] = a[i] % b[i];
        out[5 * i + 3] = Math.fround(a[i] + b[i]) - a[i];
        out[5 * i + 4] = a[i] * 0;
      },
      isFlushed,
    );
  });

  test('sines and powers keep their accuracy over the whole range of f32', () => {
    const n = 2 ** 14;
    const a = floats(n);
    const b = a.map((x) => (250 * (random.uniform() - 0.5)) / Math.log2(Math.abs(x)));
    const bases = Float32Array.from(a, () => 0.5 + random.uniform());
    const exponents = bases.map((x) => (250 * (random.uniform() - 0.5)) / Math.log2(x));
    return expectAgreement(
      n,
      new Float32Array(n * 4),
      (out) => (i) => {
        out[4 * i] = Math.sin(a[i]);
        out[4 * i + 1] = Math.log(a[i]);
        out[4 * i + 2] = Math.abs(a[i]) ** b[i];
        out[4 * i + 3] = bases[i] ** exponents[i];
      },
      (got, wanted, at) =>
        Math.abs(got - wanted) <=
        (at % 4 < 2 ? 8 : 18) * 2 ** (Math.floor(Math.log2(Math.abs(wanted))) - 23),
    );
  });

  test('an f32 is compared with the very whole number that was written', () => {
    const a = Float32Array.of(1e30, 1e21, 9.999999e29, 1.0000001e21, 1e22, NaN);
    return expectAgreement(a.length, new Int32Array(a.length), (out) => (i) => {
      const x = a[i];
      for (const holds of [x <= 1e30, x > 1e30, 1e22 <= x, 1e22 > x, x === 1e21, x !== 1e22])
        out[i] = 2 * out[i] + Number(holds);
    });
  });

  test('real arithmetic in f64 is refused, and the option that avoids it is named', () => {
    const out = new Int32Array(1);
    expect(() => new sycl.Queue({ device }).parallelFor(1, (i) => void (out[i] = i * 0.3))).toThrow(
      /lacks the fp64 aspect[^]*precision: 'f32'/,
    );
  });
});
