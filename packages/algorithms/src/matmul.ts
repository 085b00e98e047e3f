import { arrayViewOf, product, type TypedArrayConstructor } from '@tsycl/compiler';
import * as sycl from '@tsycl/sycl';
import { checkOptions, ensure, libraryKernel, show } from '@tsycl/sycl/internal';
import { checkQueue, elementOf, ensureDisjoint, holdsFloats, viewAs } from './operands';
import { productShape } from './shapes';

/** `a` is `m` by `k`, `b` is `k` by `n`, and the result is `m` by `n`. */
export interface MatrixSizes {
  m: number;
  n: number;
  k: number;
}

/** Stores the matrix product of `a` and `b` in `c`. All three are f32 or all are f64, row by row. */
export function matmul(
  queue: sycl.Queue,
  a: sycl.Array2,
  b: sycl.Array2,
  c: sycl.Array2,
): sycl.Event;
export function matmul(
  queue: sycl.Queue,
  a: sycl.Array1 | sycl.Array2,
  b: sycl.Array1 | sycl.Array2,
  c: sycl.Array1 | sycl.Array2,
  sizes: MatrixSizes,
): sycl.Event;
export function matmul(queue: sycl.Queue, a: object, b: object, c: object, given?: MatrixSizes) {
  checkQueue(queue);
  const sizes = given ?? sizesOf(a, b);
  checkOptions(sizes, { m: 'any', n: 'any', k: 'any' }, 'a matrix product');
  const { m, n, k } = sizes;
  ensure(
    [m, n, k].every((size) => Number.isSafeInteger(size) && size >= 0),
    () => `The sizes m, n and k must be whole numbers that are not negative, not ${show(sizes)}.`,
  );
  const [left, right, result] = [matrix(a, 'a', m, k), matrix(b, 'b', k, n), matrix(c, 'c', m, n)];
  const elements = [left, right, result].map((each) => elementOf(each, 'matrix'));
  const [element] = elements;
  ensure(
    holdsFloats(element) && elements.every((each) => each === element),
    `The matrices must all be Float32Arrays or all Float64Arrays, not ${elements.map((each) => each.Array.name).join(', ')}.`,
  );
  ensureDisjoint(left, result, 'matrices a and c');
  ensureDisjoint(right, result, 'matrices b and c');
  if (m * n * k === 0) return queue.fill(result, 0);

  const { items, perItem, depth } = productShape(queue.device, element.bytes, m * n);
  const [rows, columns] = [items[0] * perItem[0], items[1] * perItem[1]];
  const groups = [Math.ceil(m / rows), Math.ceil(n / columns)];
  const edges = m % rows || n % columns || k % depth ? 'ragged' : 'whole';
  const Type = element.Array as TypedArrayConstructor<Float64Array>;
  return queue.submit((h) => {
    // The padding spreads the columns of `a`, which are stored as rows, over the memory's banks.
    const tiles = {
      a: h.localAccessor(Type, [depth, rows + 4]),
      b: h.localAccessor(Type, [depth, columns]),
    };
    const problem = { m, n, k, Type, edges, down: perItem[0], across: perItem[1] } as const;
    h.parallelFor(
      sycl.ndRange([groups[0] * items[0], groups[1] * items[1]], [items[0], items[1]]),
      multiplyTiles.with(problem, left, right, result, tiles),
    );
  });
}

function sizesOf(a: object, b: object): MatrixSizes {
  const [left, right] = [a, b].map((each) => arrayViewOf(each)?.extents);
  ensure(
    left?.length === 2 && right?.length === 2,
    'A matrix product needs two-dimensional Buffers, or the sizes { m, n, k }.',
  );
  return { m: left[0], k: left[1], n: right[1] };
}

function matrix(memory: object, name: string, rows: number, columns: number): sycl.Array1 {
  const view = arrayViewOf(memory);
  ensure(
    view?.space === 'global',
    () =>
      `The matrix ${name} must be a typed array, a Buffer or device memory, not ${show(memory)}.`,
  );
  const { extents } = view;
  ensure(
    extents.length === 1
      ? product(extents) === rows * columns
      : `${extents}` === `${rows},${columns}`,
    () => `The matrix ${name} must be ${rows} by ${columns}, but its range is ${show(extents)}.`,
  );
  return viewAs(memory, view.element.Array);
}

interface Problem extends MatrixSizes {
  readonly Type: TypedArrayConstructor;
  /** Whether tiles reach past the matrices. */
  readonly edges: 'whole' | 'ragged';
  /** The results that an item holds. */
  readonly down: number;
  readonly across: number;
}

/** In a kernel: visits an item's share of a tile, which is runs of four neighbours in a row. */
function forEachOfShare(
  item: sycl.NdItem,
  rows: number,
  columns: number,
  visit: (slot: number, row: number, column: number) => void,
): void {
  const size = item.localLinearRange();
  const runs = Math.trunc(columns / 4);
  for (let round = 0; round < Math.ceil((rows * runs) / size); round++) {
    const run = round * size + item.localLinearId();
    if (run >= rows * runs) return;
    for (let j = 0; j < 4; j++) visit(round * 4 + j, Math.trunc(run / runs), (run % runs) * 4 + j);
  }
}

const multiplyTiles = libraryKernel(
  'matmul',
  (
    item: sycl.NdItem,
    { m, n, k, Type, edges, down, across }: Problem,
    a: sycl.Array1,
    b: sycl.Array1,
    c: sycl.Array1,
    tiles: { a: sycl.Array2; b: sycl.Array2 },
  ) => {
    const zeros = (length: number) => new Type(length) as Float64Array;
    const [fromA, fromB] = [zeros(down), zeros(across)];
    const sums = zeros(fromA.length * fromB.length);
    const depth = tiles.a.length;
    const rows = item.localRange(0) * fromA.length;
    const columns = item.localRange(1) * fromB.length;
    const [top, left] = [item.groupId(0) * rows, item.groupId(1) * columns];
    // An item's results are runs of four, so that neighbouring items read neighbouring runs.
    const placeOf = (d: 0 | 1, j: number): number =>
      ((j >> 2) * item.localRange(d) + item.localId(d)) * 4 + (j & 3);
    const ifInside = (
      y: number,
      height: number,
      x: number,
      width: number,
      visit: (at: number) => void,
    ): void => {
      if (edges === 'whole' || (y < height && x < width)) visit(y * width + x);
    };

    // The next tiles travel to these while the present ones are multiplied.
    const shareOf = (elements: number) =>
      zeros(4 * Math.ceil(elements / 4 / item.localLinearRange()));
    const [nextA, nextB] = [shareOf(rows * depth), shareOf(depth * columns)];
    const fetch = (step: number): void => {
      const start = step * depth;
      forEachOfShare(item, rows, depth, (slot, y, x) => {
        nextA[slot] = 0;
        ifInside(top + y, m, start + x, k, (at) => (nextA[slot] = a[at]));
      });
      forEachOfShare(item, depth, columns, (slot, y, x) => {
        nextB[slot] = 0;
        ifInside(start + y, k, left + x, n, (at) => (nextB[slot] = b[at]));
      });
    };

    const steps = Math.trunc((k + depth - 1) / depth);
    fetch(0);
    for (let step = 0; step < steps; step++) {
      forEachOfShare(item, rows, depth, (slot, y, x) => (tiles.a[x][y] = nextA[slot]));
      forEachOfShare(item, depth, columns, (slot, y, x) => (tiles.b[y][x] = nextB[slot]));
      item.barrier();
      if (step + 1 < steps) fetch(step + 1);
      for (let z = 0; z < depth; z++) {
        for (let i = 0; i < fromA.length; i++) fromA[i] = tiles.a[z][placeOf(0, i)];
        for (let j = 0; j < fromB.length; j++) fromB[j] = tiles.b[z][placeOf(1, j)];
        for (let i = 0; i < fromA.length; i++) {
          for (let j = 0; j < fromB.length; j++) sums[i * fromB.length + j] += fromA[i] * fromB[j];
        }
      }
      item.barrier();
    }
    for (let i = 0; i < fromA.length; i++) {
      for (let j = 0; j < fromB.length; j++) {
        const [y, x] = [top + placeOf(0, i), left + placeOf(1, j)];
        ifInside(y, m, x, n, (at) => (c[at] = sums[i * fromB.length + j]));
      }
    }
  },
);
