// A range's size decides the blocks, the items a thread and the wide accesses of its launch.
import * as sycl from 'tsycl';
import { expectSame, smallNumbers } from '../packages/algorithms/test/support';
import { describeBackend } from './support/devices';

const N = 2 ** 20 + 4099;

for (const backend of ['cuda', 'opencl']) {
  describeBackend(backend, (device) => {
    /** Compares the device with a plain loop over `n` items. */
    async function compare<A extends sycl.TypedArray[]>(
      arrays: A,
      n: number,
      fn: (i: number, arrays: A) => unknown,
    ): Promise<void> {
      const expected = arrays.map((array) => array.slice()) as A;
      for (let i = 0; i < n; i++) fn(i, expected);
      await using q = new sycl.Queue({ device });
      await q.parallelFor(n, sycl.kernel(fn).with(arrays));
      arrays.forEach((array, k) => expectSame(array, expected[k]));
    }

    test.each([0, 1])('streams arrays of several types that start at %i', async (start) => {
      const bytes = smallNumbers(Int8Array, N + 9).subarray(start);
      const [reals, doubles] = [smallNumbers(Float32Array, N + 9), new Float64Array(N + 9)];
      const table = smallNumbers(Int32Array, 16);
      await compare([bytes, reals, doubles, table], N, (i, [a, b, c, table]) => {
        c[i] = a[i] * i + table[b[i] & 15];
        if (a[i] > 0) b[i] += 1;
      });
      await compare([bytes], N, (i, [a]) => (a[i] += i));
    });

    test.each([1, 33, 9001, 20_011, 40_009, 200_003])(
      'runs each of %i items with a loop once, in blocks of any size',
      async (n) => {
        await compare([smallNumbers(Int32Array, n + 300)], n, (i, [a]) => {
          for (let k = 0; k <= (i & 7); k++) a[i] += k + 1;
        });
      },
    );

    test.each([
      [3, 5],
      [150, 131],
      [9, 4001],
    ])('runs each of %i × %i items with a loop once', async (rows, columns) => {
      const counts = new Int32Array(rows * columns + 300);
      await using q = new sycl.Queue({ device });
      await q.parallelFor([rows, columns], ([y, x]) => {
        for (let k = 0; k <= (x & 3); k++) counts[y * columns + x]++;
      });
      const expected = counts.map((_, at) => (at < rows * columns ? ((at % columns) & 3) + 1 : 0));
      expectSame(counts, expected);
    });

    test('leaves alone the elements that items skip', async () => {
      const arrays = [smallNumbers(Int32Array, N), new Int32Array(N).fill(7)];
      await compare(arrays, N, (i, [a, b]) => {
        if (a[i] < 0) return;
        b[i] = a[i];
      });
    });

    test.each([
      [0, 8],
      [1, 8],
      [0, 7],
    ])("takes an item's own neighbours from %i, in rows of %i", async (start, width) => {
      const input = smallNumbers(Int32Array, 8 * 300 + 1).subarray(start);
      await compare([input, new Int32Array(8 * 300)], 300, (i, [a, b]) => {
        for (let k = 0; k < 4; k++) b[4 * i + k] = a[i * width + k] + k;
      });
    });

    test.each([0, 3])('reduces a stream that starts at %i', async (start) => {
      const input = smallNumbers(Int32Array, N + start).subarray(start);
      const total = new Int32Array(1);
      await using q = new sycl.Queue({ device });
      await q.parallelFor(N, sycl.reduction(total, 'plus'), (i, sum) => sum.combine(input[i] ^ i));
      expect(total[0]).toBe(input.reduce((sum, value, i) => (sum + (value ^ i)) | 0, 0));
    });

    test('fastMath stays within its stated errors', async () => {
      const formulas = (x: number): number[] => [
        3 / x,
        x / 3,
        2 / Math.sqrt(x),
        Math.sqrt(x),
        Math.exp(-x),
        Math.log(x),
        Math.log2(x),
        Math.log10(x),
        Math.sin(x),
        Math.cos(x),
      ];
      const input = Float32Array.from({ length: 500 }, (_, i) => (i + 1) / 160);
      const output = new Float32Array(10 * input.length);
      const fn = (i: number) => formulas(input[i]).forEach((y, k) => (output[10 * i + k] = y));
      await using q = new sycl.Queue({ device });
      await q.parallelFor(input.length, sycl.kernel(fn, { fastMath: true }).with());
      const errors = [...input]
        .flatMap(formulas)
        .map((y, k) => (output[k] - y) / Math.max(Math.abs(y), 1));
      expect(Math.max(...errors.map(Math.abs))).toBeLessThan(2 ** -20);
    });
  });
}
