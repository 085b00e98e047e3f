import * as sycl from 'tsycl';
import * as algorithms from 'tsycl/algorithms';
import { describeBackend } from '../../../test/support/devices';
import { Project } from '../../../test/support/project';
import { describeEachQueue, expectSame, randomBits, smallNumbers } from './support';

const { copyIf, exclusiveScan, histogram, inclusiveScan, matmul, reduce } = algorithms;
const { sort, sortPairs, transformReduce } = algorithms;

function scanned<E>(input: Iterable<E>, initial: E, combine: (a: E, b: E) => E): E[] {
  const totals = [initial];
  for (const value of input) totals.push(combine(totals.at(-1)!, value));
  return totals;
}

describeEachQueue((queue, device) => {
  const isGpu = device.info.type === 'gpu' && !device.has('emulated') && device.has('fp64');
  /** Each type and size is a native build, so most are left to where those are cheap or rare. */
  const thorough = device.backend === 'reference' || isGpu;
  // Around a tile of 4,096, and on a GPU with several tiles for each group.
  const SIZES = thorough ? [0, 1, 33, 4096, 4097, ...(isGpu ? [2 ** 24 + 4099] : [])] : [];
  // Where it is cheap, each group gets several tiles.
  SIZES.push(thorough ? 8195 : device.info.maxComputeUnits * 50_000 + 3);

  test.each(SIZES)('scans %i integers, which wrap', async (n) => {
    const input = randomBits(Int32Array, n);
    const output = new Int32Array(n + 1).fill(7);
    await inclusiveScan(queue(), input, output);
    let sum = 0;
    expectSame(
      output.subarray(0, n),
      input.map((value) => (sum = (sum + value) | 0)),
    );
    expect(output[n]).toBe(7);
  });

  test.each(SIZES)('sorts %i floats as a typed array does, keeping their bits', async (n) => {
    const keys = randomBits(Float32Array, n);
    keys.set([0, -0, Infinity, NaN, -Infinity, 0, -0].slice(0, n));
    const bitsOf = (floats: Float32Array) => new Uint32Array(floats.slice().buffer).sort();
    const [expected, bits] = [keys.slice().sort(), bitsOf(keys)];
    await sort(queue(), keys);
    expectSame(keys, expected);
    expectSame(bitsOf(keys), bits);
  });

  test.each(SIZES)('copies those of %i elements that pass', async (n) => {
    const input = randomBits(Int32Array, n);
    const output = new Int32Array(n);
    const limit = 2 ** 29;
    const passes = (value: number, i: number): boolean => value > limit || i % 7 === 0;
    const expected = input.filter(passes);
    expect(await copyIf(queue(), input, output, passes)).toBe(expected.length);
    expectSame(output.subarray(0, expected.length), expected);
  });

  test.each(SIZES)('counts %i floats in bins, and leaves out the rest', async (n) => {
    const input = smallNumbers(Float32Array, n).fill(NaN, 5, 6);
    const [counts, expected] = [new Uint32Array(5).fill(9), new Uint32Array(5)];
    const binOf = (value: number): number => value / 2 + 2;
    for (const value of input) expected[Math.floor(binOf(value))]++;
    await histogram(queue(), input, counts, binOf);
    expect(counts).toEqual(expected);
  });

  test.each(SIZES)('reduces %i floats', async (n) => {
    const input = smallNumbers(Float32Array, n).map((value) => value % 2);
    expect(await reduce(queue(), input)).toBe(input.reduce((a, b) => a + b, 0));
  });

  const SHAPES = thorough
    ? [
        [1, 1, 1],
        [64, 64, 32],
        [3, 5, 0],
        [0, 4, 4],
      ]
    : [];
  if (isGpu) SHAPES.push([2048, 1536, 32], [2050, 1540, 20], [1999, 1777, 19]);
  test.each([...SHAPES, [67, 35, 37]])('multiplies matrices: %i by %i by %i', async (m, n, k) => {
    const [a, b] = [smallNumbers(Float32Array, m * k), smallNumbers(Float32Array, k * n)];
    const c = new Float32Array(m * n).fill(NaN);
    await matmul(queue(), a, b, c, { m, n, k });
    const expected = c.map((_, at) => {
      let sum = 0;
      for (let z = 0; z < k; z++) sum += a[Math.floor(at / n) * k + z] * b[z * n + (at % n)];
      return sum;
    });
    expectSame(c, expected);
  });

  if (!thorough) return test.skip('other types and operators (too many native builds)', () => {});

  test('scans bytes of many tiles, after an initial value, with maximum', async () => {
    const input = randomBits(Int8Array, 30_001).map((value, i) => Math.min(value, (i >> 8) - 90));
    const output = new Int8Array(input.length);
    await exclusiveScan(queue(), input, output, { combiner: 'maximum', initial: -80 });
    let most = -80;
    expectSame(
      output,
      input.map((_, i) => (i === 0 ? most : (most = Math.max(most, input[i - 1])))),
    );
  });

  test('scans in place, in order, with a function that does not commute', async () => {
    // Composes the maps x => scale * x + offset on 16 bits, which are packed in a word.
    const compose = (f: number, g: number): number =>
      ((Math.imul(f >>> 16, g >>> 16) << 16) | ((Math.imul(f, g >>> 16) + g) & 0xffff)) >>> 0;
    const data = randomBits(Uint32Array, isGpu ? 2 ** 24 + 9001 : 100_001).map(
      (word) => word | 0x10000,
    );
    const expected = scanned(data, 0x30005, compose).slice(0, -1);
    const options = { combiner: compose, identity: 0x10000, initial: 0x30005 };
    await exclusiveScan(queue(), data, data, options);
    expectSame(data, expected);
  });

  test('scans in the type of the output, from a view at an odd offset', async () => {
    const bytes = randomBits(Uint8Array, 4200).subarray(3);
    const sums = new Uint32Array(bytes.length + 1).subarray(1);
    await exclusiveScan(queue(), bytes, sums);
    expectSame(sums, scanned(bytes, 0, (a, b) => a + b).slice(0, -1));
  });

  test('scans with the other operators', async () => {
    const floats = smallNumbers(Float32Array, 100).fill(NaN, 90);
    const greatest = new Float32Array(100);
    await exclusiveScan(queue(), floats, greatest, { combiner: 'maximum' });
    expectSame(greatest, scanned(floats, -Infinity, Math.max).slice(0, -1));
    const odd = randomBits(Int32Array, 100).map((value) => value | 1);
    const products = scanned(odd, 1, Math.imul).slice(1);
    await inclusiveScan(queue(), odd, odd, { combiner: 'multiplies' });
    expectSame(odd, products);
  });

  const KEYS = [Int8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array];
  const WIDE_KEYS = [Float64Array, BigInt64Array, BigUint64Array];
  test.each([...KEYS, ...WIDE_KEYS])('sorts pairs stably by keys of %p', async (Type) => {
    const keys = randomBits<sycl.TypedArray>(Type, 700);
    keys.copyWithin(400, 0);
    if (keys instanceof Float64Array) {
      keys.set([0, -0, Infinity, NaN, -Infinity]);
      new BigUint64Array(keys.buffer).set([0x7ff0000000000001n, 0xfff8000000000000n], 5);
    }
    const before = keys.slice();
    const values = Float64Array.from({ length: keys.length }, (_, i) => i);
    await sortPairs(queue(), keys, values);
    expectSame(keys, before.slice().sort());
    expectSame(
      Array.from(values, (i) => before[i]),
      keys,
    );
    const reordered = (i: number, k: number) =>
      Object.is(keys[k], keys[k + 1]) && i >= values[k + 1];
    expect(values.filter(reordered)).toHaveLength(0);
  });

  test('counts in more bins than local memory holds', async () => {
    const input = randomBits(Int32Array, 999).map((value) => value >> 13);
    const [counts, expected] = [new Int32Array(100_000), new Int32Array(100_000)];
    for (const value of input) expected[value]++;
    await histogram(queue(), input, counts);
    expectSame(counts, expected);
  });

  test('chains on buffers and device memory, with no wait between', async () => {
    const q = queue();
    const data = smallNumbers(Float32Array, 4500);
    await using buffer = new sycl.Buffer(data, { writeBack: false });
    await using total = new sycl.Buffer(Float32Array, 1);
    const memory = sycl.mallocDevice(Float32Array, data.length, q);
    inclusiveScan(q, buffer, memory);
    sort(q, memory.subarray(1));
    transformReduce(q, memory, (value, i) => (i % 100 === 0 ? value : 0), { into: total });
    sycl.free(memory);
    const sums = Float32Array.from(scanned(data, 0, (a, b) => a + b).slice(1));
    sums.subarray(1).sort();
    const expected = sums.reduce((sum, value, i) => sum + (i % 100 === 0 ? value : 0), 0);
    expect(await total.read()).toEqual(Float32Array.of(expected));
  });

  test('sums integers without wrapping, unless a type is asked for', async () => {
    const input = randomBits(Uint32Array, 5000);
    const sum = input.reduce((a, b) => a + b);
    expect(await reduce(queue(), input)).toBe(sum);
    expect(await reduce(queue(), input, { type: Uint32Array })).toBe(sum >>> 0);
    expect(await reduce(queue(), input, { combiner: 'minimum' })).toBe(Math.min(...input));
    expect(await transformReduce(queue(), input, (value) => value / 4)).toBe(sum / 4);
  });

  test('scans and reduces BigInts', async () => {
    const input = randomBits(BigInt64Array, 300);
    const least = new BigInt64Array(300);
    await exclusiveScan(queue(), input, least, { combiner: 'minimum' });
    expectSame(least, scanned(input, 2n ** 63n - 1n, (a, b) => (a < b ? a : b)).slice(0, -1));
    expect(await reduce(queue(), input)).toBe(
      BigInt.asIntN(
        64,
        input.reduce((a, b) => a + b),
      ),
    );
  });

  test('multiplies two-dimensional buffers of f64', async () => {
    await using a = new sycl.Buffer(Float64Array.of(1, 2, 3, 4, 5, 2 ** 40), { range: [2, 3] });
    await using b = new sycl.Buffer(Float64Array.of(1, 10, 100), { range: [3, 1] });
    await using c = new sycl.Buffer(Float64Array, [2, 1]);
    matmul(queue(), a, b, c);
    expect(await c.read()).toEqual(Float64Array.of(321, 54 + 100 * 2 ** 40));
  });
});

describeBackend('opencl', () => {
  test("multiplies matrices with PoCL's default settings, which the other tests change", () => {
    using project = Project.linked();
    const { stdout, status } = project.script(
      `const [a, b, c] = [[1, 2], [3, 4], [0]].map((values) => Float32Array.from(values));
      await require('tsycl/algorithms').matmul(new sycl.Queue(), a, b, c, { m: 1, n: 1, k: 2 });
      console.log(c.join());`,
      {
        TSYCL_DEVICE_SELECTOR: 'opencl',
        POCL_WORK_GROUP_METHOD: 'auto',
        POCL_WORK_GROUP_SPECIALIZATION: '1',
      },
    );
    expect({ stdout, status }).toEqual({ stdout: '11\n', status: 0 });
  });
});
