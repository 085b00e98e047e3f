import koffi from 'koffi';
import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';

/** Several whole steps of the widest vectors, and part of one. */
const n = 149;

const SPECIAL = [0, -0, 1, -1, 0.5, -2.5, 3, 7, 0.1, 2 ** 31, -(2 ** 53), 1e300, Infinity, NaN];

/** Memory that has an unreadable page on either side. */
function guardedPage(): ArrayBuffer {
  const libc = koffi.load(null);
  const size = libc.func('int getpagesize()')();
  const start: bigint = libc.func('void *valloc(size_t)')(3 * size);
  const protect = libc.func('int mprotect(void *, size_t, int)');
  for (const page of [0, 2]) expect(protect(start + BigInt(page * size), size, 0)).toBe(0);
  return koffi.view(start + BigInt(size), size);
}

/** Runs `kernel` on the device and as JavaScript, each time on an output of its own. */
async function expectSameAsJavaScript(
  q: sycl.Queue,
  items: number,
  length: number,
  kernel: (out: Float64Array) => (i: number) => void,
): Promise<void> {
  const [actual, expected] = [0, 1].map(() => new Float64Array(length).fill(-7));
  for (let i = 0; i < items; i++) kernel(expected)(i);
  expect(sycl.explain(kernel(actual), { device: q.device, range: items }).source).toMatch('LANES');
  await q.parallelFor(items, kernel(actual));
  expect([...actual]).toEqual([...expected]);
}

/** Tests of vector code, as the C compiler command `cc` builds it. */
export function describeLanes(cc: string): void {
  describe(`lanes built by ${cc}`, () => {
    const before = { ...process.env };
    process.env.CC = cc;
    describeBackend('cpu', defineTests);
    if (before.CC === undefined) delete process.env.CC;
    else process.env.CC = before.CC;
    beforeAll(() => void (process.env.TSYCL_VECTORIZE = 'always'));
    afterAll(() => void (process.env.TSYCL_VECTORIZE = before.TSYCL_VECTORIZE ?? ''));
  });
}

function defineTests(device: sycl.Device): void {
  const q = new sycl.Queue({ device });

  test('items leave loops at their own times, and keep their own values', async () => {
    const divisors = Int32Array.from({ length: n }, (_, i) => (i % 7) - 3);
    const none = 0;
    await expectSameAsJavaScript(q, n, 3 * n, (out) => (i) => {
      const seen = new Int16Array(4);
      let [sum, last] = [0.1, -1];
      rows: for (let row = 0; row < 6; row++) {
        for (let k = 0; k < i % 5; k++) {
          if ((i + k) % 3 === 0) continue;
          if (row * k > 9) break rows;
          if ((i ^ row) % 11 === 0) continue rows;
          if (i === 100 + row) return;
          seen[(i + k) & 3] += 9000 * row;
          seen[1]++;
          sum = sum * 1.1 + k;
          last = row;
        }
      }
      out[i] = sum + last;
      const d = divisors[i];
      out[n + i] = d > 0 ? Math.floor((i - 70) / d) + (i % d) : i < none ? n % none : -1;
      if (i & 1) out[2 * n + i] = seen[0] + seen[1] + seen[i & 3];
    });
  });

  test('rounding, extremes and remainders are exact for every kind of number', async () => {
    const x = Float64Array.from(SPECIAL.flatMap((a) => SPECIAL.map(() => a)));
    const y = Float64Array.from(SPECIAL.flatMap(() => SPECIAL));
    const [items, tiny] = [x.length + 3 * n, 2 ** -50];
    const operations = [Math.min, Math.max, Math.round, Math.ceil, Math.trunc, Math.sign];
    await expectSameAsJavaScript(q, items, 9 * items, (out) => (i) => {
      // Without special values, a vector takes its fast paths. These quotients are nearly whole.
      const b = i < y.length ? y[i] : 0.1 * ((i % 9) - 4.5);
      const a = i < x.length ? x[i] : b * (i - 400) * (1 + (i % 3) * tiny - tiny);
      let at = i;
      for (const operation of operations) {
        out[at] = operation(a, b);
        at += items;
      }
      out[at] = a % b;
      out[at + items] = (a | 0) + 0.5;
      out[at + 2 * items] = a * b + Math.sqrt(a);
    });
  });

  test('a lane that is off reads and writes nothing', async () => {
    const page = guardedPage();
    const views = [Int8Array, Uint16Array, Float32Array].map((Type) => new Type(page));
    const [bytes, shorts, floats] = views;
    const written = [Uint8ClampedArray, Int16Array, Float32Array].map(
      (Type) => new Type(guardedPage()),
    );
    const [toBytes, toShorts, toFloats] = written;
    bytes.set(bytes.map((_, k) => (k % 4 === 3 ? 66 : k * 7)));
    const kernel = (i: number): void => {
      const at = i - 5;
      if (at >= 0 && at < bytes.length) toBytes[at] = bytes[at] * 2.5;
      if (at >= 0 && at < shorts.length) toShorts[at] = shorts[at];
      if (at >= 0 && at < floats.length) toFloats[at] = floats[at] + floats[floats.length - 1 - at];
    };
    const items = bytes.length + n;
    await q.parallelFor(items, kernel);
    const actual = written.map((array) => [...array]);
    for (const array of written) array.fill(0);
    for (let i = 0; i < items; i++) kernel(i);
    expect(actual).toEqual(written.map((array) => [...array]));
  });

  test('a fault names the item that failed, and no item that had left', async () => {
    const [data, starts] = [new Float32Array(40), new Int32Array(n)];
    for (const culprit of [0, 21, 61, n - 1]) {
      starts.fill(0).fill(1000, 22, 30)[culprit] = 38;
      const launch = q.parallelFor(n, (i) => {
        let sum = 0;
        for (let k = 0; k < 3 && starts[i] < 1000; k++) sum += data[starts[i] + k];
        if (sum > 0) starts[i] = 0;
      });
      await expect(launch.wait()).rejects.toMatchObject({ globalId: [culprit], index: 40 });
    }
  });

  test('reductions and atomics count each item once', async () => {
    const values = Float32Array.from({ length: 5000 + n }, (_, i) => -1 - ((i * 37) % 101));
    const [sum, most, least] = [0, 1, 2].map(() => Float32Array.of(-500));
    const counts = new Int32Array(2);
    await q.parallelFor(
      values.length,
      sycl.reduction(sum, 'plus'),
      sycl.reduction(most, 'maximum'),
      sycl.reduction(least, (a: number, b: number) => (Math.abs(a) < Math.abs(b) ? a : b)),
      (i, total, maximum, nearest) => {
        total.combine(values[i]);
        if (values[i] < -10) maximum.combine(values[i]);
        if (values[i] < -20) nearest.combine(values[i]);
        if (i % 3 === 0) sycl.atomic.add(counts, i & 1, 1);
      },
    );
    const expectedSum = values.reduce((a, b) => a + b, -500);
    expect([...sum, ...most, ...least, ...counts]).toEqual([expectedSum, -11, -21, 859, 858]);
  });

  test('whole results of Math are whole, and a fast inverse root is close', async () => {
    const out = new Float32Array(4 * n);
    const kernel = (i: number): void => {
      out[i] = Math.log10(10 ** (i % 9));
      out[n + i] = Math.log2(2 ** (i % 30)) + Math.exp(i - i) + Math.hypot(3 * i, 4 * i);
      out[2 * n + i] = Math.cbrt(i * i * i);
      out[3 * n + i] = 1 / Math.sqrt(i === 1 ? Infinity : i);
    };
    for (let i = 0; i < n; i++) kernel(i);
    const expected = [...out];
    await q.parallelFor(n, sycl.kernel(kernel, { fastMath: true }).with());
    expect([...out.subarray(0, 3 * n + 2)]).toEqual(expected.slice(0, 3 * n + 2));
    for (let at = 3 * n + 2; at < out.length; at++)
      expect(out[at] / expected[at]).toBeCloseTo(1, 6);
  });
}
