import * as sycl from 'tsycl';
import { column, device, iota, numberCells, queueOf, smooth } from './support';

const { mappers } = sycl;

describe('a mapper decides what each of three devices loads of a 6 × 6 buffer', () => {
  const transposed: sycl.RangeMapper = ({ offset, range }) => ({
    offset: offset.toReversed(),
    range: range.toReversed(),
  });

  test.each<[string, sycl.RangeMapper, (a: sycl.Array2, y: number, x: number) => number, number[]]>(
    [
      ['oneToOne', mappers.oneToOne(), (a, y, x) => a[y][x], [12, 12, 12]],
      [
        'neighborhood',
        mappers.neighborhood([2, 0]),
        (a, y, x) => a[Math.max(y - 2, 0)][x],
        [24, 36, 24],
      ],
      ['slice', mappers.slice(0), (a, y, x) => a[5 - y][x], [36, 36, 36]],
      ['fixed', mappers.fixed([1, 2], [2, 3]), (a, y, x) => a[1 + (y % 2)][2 + (x % 3)], [6, 6, 6]],
      ['all', mappers.all(), (a) => a[5][5], [36, 36, 36]],
      ['a function', transposed, (a, y, x) => a[x][y], [12, 12, 12]],
    ],
  )('%s', async (_, mapper, pick, elements) => {
    const q = queueOf(3);
    await using source = new sycl.Buffer(iota(36), { range: [6, 6] });
    await using target = new sycl.Buffer(Float64Array, [6, 6]);
    q.submit((h) => {
      const [from, to] = [source.access(h, 'read', { mapper }), target.access(h, 'write')];
      h.parallelFor([6, 6], ([y, x]) => void (to[y][x] = pick(from, y, x)));
    });
    const rows = Array.from({ length: 6 }, (_, y) => iota(36).subarray(6 * y, 6 * y + 6));
    expect(await target.read()).toEqual(iota(36).map((i) => pick(rows, Math.floor(i / 6), i % 6)));
    expect(column(q, 'loadedBytes')).toEqual(elements.map((count) => 8 * count));
  });
});

describe('without a mapper, each of three devices loads', () => {
  test.each<[string, (a: sycl.Array1, i: number) => number, number[]]>([
    ['its own elements', (a, i) => a[i], [4, 4, 4]],
    ['its stride', (a, i) => a[2 * i] + a[2 * i + 1], [8, 8, 8]],
    ['the far end', (a, i) => a[a.length - 1 - i], [4, 4, 4]],
    ['a clamped halo', (a, i) => a[Math.max(i - 1, 0)] + a[i + 1], [5, 6, 6]],
    ['a guarded halo', (a, i) => (i > 1 ? a[i - 2] : 0), [2, 4, 4]],
    ['a boundary, if it has it', (a, i) => (i === 0 ? a[23] : 0), [1, 0, 0]],
    ['what a loop covers', (a, i) => [0, 1, 2].reduce((sum, k) => sum + a[i + k], 0), [6, 6, 6]],
    ['all, for an index from data', (a, i) => a[a[i]], [24, 24, 24]],
  ])('%s', async (_, pick, elements) => {
    const q = queueOf(3);
    const [a, out] = [iota(24), new Float64Array(12)];
    await q.parallelFor(12, (i) => void (out[i] = pick(a, i)));
    expect(out).toEqual(iota(12).map((i) => pick(a, i)));
    expect(column(q, 'loadedBytes')).toEqual(elements.map((count) => 8 * count));
  });

  test('by the values that the kernel captures at each launch', async () => {
    const q = queueOf(3);
    const [a, out] = [iota(40), new Float64Array(6)];
    for (let shift = 0; shift < 30; shift++) {
      await q.parallelFor(6, (i) => void (out[i] = a[i + shift]));
      expect(out).toEqual(a.slice(shift, shift + 6));
    }
    expect(column(q, 'loadedBytes')).toEqual([480, 480, 480]);
  });
});

test('a stencil step exchanges exactly its halo rows, and each device holds its share', async () => {
  const [rows, columns] = [40, 10];
  const row = 8 * columns;
  const answers: Float64Array[] = [];
  for (const q of [new sycl.Queue({ device }), queueOf(4)]) {
    await using a = new sycl.Buffer(Float64Array, [rows, columns]);
    await using b = new sycl.Buffer(Float64Array, [rows, columns]);
    numberCells(q, a);
    smooth(q, a, b);
    smooth(q, b, a, mappers.neighborhood(1));
    smooth(q, a, b);
    if (q instanceof sycl.DistributedQueue) {
      const halos = [1, 2, 2, 1];
      expect(column(q, 'sentBytes')).toEqual(halos.map((count) => 3 * count * row));
      expect(column(q, 'receivedBytes')).toEqual(column(q, 'sentBytes'));
      expect(column(q, 'allocatedBytes')).toEqual(
        halos.map((count) => 2 * (rows / 4 + count) * row),
      );
      expect(column(q, 'loadedBytes')).toEqual([0, 0, 0, 0]);
    }
    answers.push(await b.read());
  }
  expect(answers[1]).toEqual(answers[0]);
});

test("an index that one array's length bounds keeps the writes of chunks apart", async () => {
  const [labels, weights, out] = [Int32Array.of(1, 0), iota(2), new Float64Array(4).fill(9)];
  await queueOf(2).parallelFor(2, (i) => {
    const label = labels[i];
    const weight = weights[label];
    out[2 * i + label] = weight;
  });
  expect([...out]).toEqual([9, 1, 0, 9]);
});

test('chunks may write stripes of columns', async () => {
  const q = queueOf(2);
  await using grid = new sycl.Buffer(Float64Array, [3, 4]);
  q.submit((h) => {
    const cells = grid.access(h, 'write', { noInit: true });
    h.parallelFor([4, 3], ([x, y]) => void (cells[y][x] = 4 * y + x));
  });
  q.submit((h) => {
    const cells = grid.access(h);
    h.parallelFor([3, 4], ([y, x]) => void (cells[y][x] *= 2));
  });
  expect(await grid.read()).toEqual(iota(12).map((i) => 2 * i));
});

test.each([
  [
    'row',
    mappers.oneToOne(),
    'index 3 of from is outside the region that its range mapper gave this chunk (0 to 2)',
  ],
  ['column', mappers.fixed([0, 0], [6, 3]), 'index 3 of from[…] is outside the region'],
])('a %s outside the declared region is a fault that names the line', async (_, mapper, text) => {
  const q = queueOf(2);
  await using a = new sycl.Buffer(Float64Array, [6, 4]);
  await using b = new sycl.Buffer(new Float64Array(24), { range: [6, 4] });
  const fault: sycl.KernelFault = (await smooth(q, a, b, mapper).catch((error) => error)) as never;
  expect(fault).toBeInstanceOf(sycl.KernelFault);
  expect(fault.message).toContain(text);
  expect(fault.message).toMatch(/support\.ts:\d+: [^]*to\[y\]\[x\] = from/);
  expect(fault.index).toBe(3);
  await q.wait();
});

test("a fault in a later chunk has the whole range's ids and the whole array's indices", async () => {
  const a = new Float64Array(8);
  await expect(queueOf(2).parallelFor(8, (i) => void (a[i + 1] = 1))).rejects.toMatchObject({
    globalId: [7],
    index: 8,
    length: 8,
  });
});

describe('two chunks that write the same region are refused at submission', () => {
  test('by a mapper', async () => {
    const q = queueOf(2);
    await using buffer = new sycl.Buffer(iota(8));
    const submit = () =>
      q.submit((h) => {
        const a = buffer.access(h, 'write', { mapper: mappers.neighborhood(1) });
        h.parallelFor(8, (i) => void (a[i] = 0));
      });
    expect(submit).toThrow(
      'write the same region: those with the ids 0 to 3 and 4 to 7 both have a[3]',
    );
    expect(await buffer.read()).toEqual(iota(8));
  });

  test('by an index that data decides', () => {
    const [bins, data] = [new Int32Array(4), new Uint8Array(8)];
    expect(() => queueOf(2).parallelFor(8, (i) => void Atomics.add(bins, data[i], 1))).toThrow(
      /may write the same region.*bins\[0\].*range mapper/,
    );
  });

  test('through two views of one array', () => {
    const whole = new Float64Array(12);
    const later = whole.subarray(4);
    expect(() => queueOf(2).parallelFor(8, (i) => void (whole[i] = later[i] = 1))).toThrow(
      'the same region',
    );
  });
});

test.each<[unknown, string]>([
  [() => ({ offset: [0], range: [1] }), 'each a list of 2 whole numbers'],
  [() => undefined, 'must give { offset, range }'],
  [mappers.slice(2), 'has no dimension 2'],
  [mappers.neighborhood([1]), 'does not fit an accessor'],
  ['all', 'must be a function'],
])('a bad mapper is refused: %#', (mapper, text) => {
  const [a, b] = [0, 1].map(() => new sycl.Buffer(Float64Array, [4, 4]));
  expect(() => smooth(queueOf(2), a, b, mapper as never)).toThrow(text);
});
