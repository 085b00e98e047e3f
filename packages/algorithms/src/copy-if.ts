import * as sycl from '@tsycl/sycl';
import { ensure, libraryKernel, show } from '@tsycl/sycl/internal';
import { COUNTING } from './arithmetic';
import { checkQueue, elementOf, ensureDisjoint, ensureSameKind, Scratch } from './operands';
import { scan } from './scan';
import { tileCount, tileShape } from './shapes';
import { scanTile, sumTile, type Tiling } from './tiles';

type Predicate<E = number> = (value: E, index: number) => unknown;

/**
 * Copies the elements that pass `predicate` to the start of `output`, in order, and gives their
 * number. `predicate` is kernel code, which may be called more than once for an element.
 */
export function copyIf<E extends number | bigint>(
  queue: sycl.Queue,
  input: sycl.Array1<E>,
  output: sycl.Array1<E>,
  predicate: NoInfer<Predicate<E>>,
): Promise<number> {
  checkQueue(queue);
  ensureSameKind(elementOf(input, 'input'), elementOf(output, 'output'));
  ensureDisjoint(input, output, 'input and the output');
  ensure(
    typeof predicate === 'function',
    () => `The predicate must be a function, not ${show(predicate)}.`,
  );
  const [source, target] = [input, output] as sycl.Array1[];
  const passes = predicate as Predicate;

  using scratch = new Scratch();
  const shape = tileShape(queue.device);
  const tiles = tileCount(input.length, shape);
  const range = sycl.ndRange(tiles * shape.groupSize, shape.groupSize);
  const tiling = { length: input.length, perItem: shape.perItem, arithmetic: COUNTING };
  // The extra element ends up as the total.
  const starts = scratch.take(Int32Array, tiles + 1);
  queue.parallelFor(range, countTiles.with(tiling, source, passes, starts));
  scan(queue, starts, starts, COUNTING, 'exclusive');
  const copied = queue.parallelFor(range, copyTiles.with(tiling, source, passes, starts, target));
  return Promise.all([starts.subBuffer(tiles, 1).read(), copied]).then(([[count]]) => {
    ensure(
      count <= output.length,
      `${count} elements passed the predicate, and the output holds only the first ${output.length}.`,
    );
    return count;
  });
}

const countTiles = libraryKernel(
  'countTiles',
  (item: sycl.NdItem, tiling: Tiling, input: sycl.Array1, passes: Predicate, counts: sycl.Array1) =>
    sumTile(item, tiling, counts, (at) => (passes(input[at], at) ? 1 : 0)),
);

const copyTiles = libraryKernel(
  'copyTiles',
  (
    item: sycl.NdItem,
    tiling: Tiling,
    input: sycl.Array1,
    passes: Predicate,
    starts: sycl.Array1,
    output: sycl.Array1,
  ) =>
    scanTile(
      item,
      tiling,
      starts[item.groupId()],
      (at) => (passes(input[at], at) ? 1 : 0),
      (at, place, next) => {
        if (next > place && place >= 0 && place < output.length) output[place] = input[at];
      },
    ),
);
