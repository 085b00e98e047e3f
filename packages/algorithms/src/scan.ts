/** One launch sums each group's chunk, and a second scans it. Some scans need only one, which looks back. */
import * as sycl from '@tsycl/sycl';
import { checkOptions, ensure, libraryKernel } from '@tsycl/sycl/internal';
import { arithmeticFor, asArgument, type Arithmetic, type ScanOperator } from './arithmetic';
import {
  checkQueue,
  elementOf,
  ensureDisjoint,
  ensureSameKind,
  isSameMemory,
  Scratch,
} from './operands';
import { scanLookingBack } from './look-back';
import { lookBackShape, tileCount } from './shapes';
import { divide, scanChunk, sumChunk, type Store, type Tiling } from './tiles';

/** How a scan combines elements, and what comes before the first. */
export interface ScanOptions<E = number> {
  /** By default `'plus'`. A function must be associative, and gets the earlier value first. */
  combiner?: ScanOperator | ((earlier: E, later: E) => E);
  /** What a combiner that is a function leaves any value unchanged with. */
  identity?: E;
  /** Comes before the first element. By default it is the identity. */
  initial?: E;
}

/** Stores in `output[i]` the elements up to and including `input[i]`, combined. */
export function inclusiveScan<E extends number | bigint>(
  queue: sycl.Queue,
  input: sycl.Array1<E>,
  output: sycl.Array1<E>,
  options: NoInfer<ScanOptions<E>> = {},
): sycl.Event {
  return checkedScan(queue, input as sycl.Array1, output as sycl.Array1, options, 'inclusive');
}

/** Stores in `output[i]` the elements before `input[i]`, combined. */
export function exclusiveScan<E extends number | bigint>(
  queue: sycl.Queue,
  input: sycl.Array1<E>,
  output: sycl.Array1<E>,
  options: NoInfer<ScanOptions<E>> = {},
): sycl.Event {
  return checkedScan(queue, input as sycl.Array1, output as sycl.Array1, options, 'exclusive');
}

type Form = 'inclusive' | 'exclusive';

function checkedScan<E>(
  queue: sycl.Queue,
  input: sycl.Array1,
  output: sycl.Array1,
  options: ScanOptions<E>,
  form: Form,
): sycl.Event {
  checkQueue(queue);
  checkOptions(options, { combiner: 'any', identity: 'any', initial: 'any' }, 'a scan');
  const [source, element] = [elementOf(input, 'input'), elementOf(output, 'output')];
  ensureSameKind(source, element);
  ensure(
    output.length >= input.length,
    `The input has ${input.length} elements, and the output only ${output.length}.`,
  );
  if (source !== element || !isSameMemory(input, output)) {
    ensureDisjoint(input, output, 'input and the output are not one array, but they');
  }
  const arithmetic = arithmeticFor(element, options.combiner ?? 'plus', options.identity);
  const { initial } = options;
  const first = initial === undefined ? undefined : asArgument(element, initial, 'initial');
  return scan(queue, input, output, arithmetic, form, first);
}

export function scan(
  queue: sycl.Queue,
  input: sycl.Array1,
  output: sycl.Array1,
  arithmetic: Arithmetic,
  form: Form,
  initial = arithmetic.identity,
): sycl.Event {
  using scratch = new Scratch(queue);
  const shape = lookBackShape(queue.device);
  const tiles = shape ? tileCount(input.length, shape) : 0;
  const isExact = arithmetic.kind === 'wrapping' && typeof arithmetic.combiner === 'string';
  if (shape && tiles > 1 && isExact && !isSameMemory(input, output)) {
    const tiling = { length: input.length, perItem: shape.perItem, tilesPerGroup: 1, arithmetic };
    const states = scratch.take(BigInt64Array, tiles) as unknown as sycl.Array1<bigint>;
    const range = sycl.ndRange(tiles * shape.groupSize, shape.groupSize);
    return queue.parallelFor(range, scanOnce.with(tiling, input, states, output, form, initial));
  }
  const { groups, range, tiling } = divide(queue.device, input.length, arithmetic);
  const totals = scratch.take(arithmetic.Type, groups);
  if (groups > 1) {
    queue.submit((h) =>
      h.parallelFor(range, sumChunks.with(tiling, input, scratch.overwritten(totals, h))),
    );
  }
  return queue.parallelFor(range, scanChunks.with(tiling, input, totals, output, form, initial));
}

const sumChunks = libraryKernel(
  'sumChunks',
  (item: sycl.NdItem, tiling: Tiling, input: sycl.Array1, totals: sycl.Array1) =>
    sumChunk(item, tiling, totals, (at) => input[at]),
);

const scanChunks = libraryKernel(
  'scanChunks',
  (
    item: sycl.NdItem,
    tiling: Tiling,
    input: sycl.Array1,
    totals: sycl.Array1,
    output: sycl.Array1,
    form: Form,
    initial: number,
  ) => scanChunk(item, tiling, totals, initial, (at) => input[at], storeIn(output, form)),
);

const scanOnce = libraryKernel(
  'scanOnce',
  (
    item: sycl.NdItem,
    tiling: Tiling,
    input: sycl.Array1,
    states: sycl.Array1<bigint>,
    output: sycl.Array1,
    form: Form,
    initial: number,
  ) => scanLookingBack(item, tiling, states, initial, (at) => input[at], storeIn(output, form)),
);

function storeIn(output: sycl.Array1, form: Form): Store {
  return (at, exclusive, inclusive) => (output[at] = form === 'inclusive' ? inclusive : exclusive);
}
