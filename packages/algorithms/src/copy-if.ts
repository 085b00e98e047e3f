import * as sycl from '@tsycl/sycl';
import { ensure, libraryKernel, show } from '@tsycl/sycl/internal';
import { COUNTING } from './arithmetic';
import { checkQueue, elementOf, ensureDisjoint, ensureSameKind, Scratch } from './operands';
import { divide, scanChunk, sumChunk, type Tiling } from './tiles';

/** Kernel code that gives something truthy for the elements to keep. */
export type Predicate<E = number> = (value: E, index: number) => unknown;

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

  using scratch = new Scratch(queue);
  const { groups, range, tiling } = divide(queue.device, input.length, COUNTING);
  const [counts, total] = [scratch.take(Int32Array, groups), scratch.take(Int32Array, 1)];
  if (groups > 1) queue.parallelFor(range, countChunks.with(tiling, source, passes, counts));
  const copied = queue.parallelFor(
    range,
    copyChunks.with(tiling, source, passes, counts, target, total),
  );
  return Promise.all([total.read(), copied]).then(([[count]]) => {
    ensure(
      count <= output.length,
      `${count} elements passed the predicate, and the output holds only the first ${output.length}.`,
    );
    return count;
  });
}

const countChunks = libraryKernel(
  'countChunks',
  (item: sycl.NdItem, tiling: Tiling, input: sycl.Array1, passes: Predicate, counts: sycl.Array1) =>
    sumChunk(item, tiling, counts, (at) => (passes(input[at], at) ? 1 : 0)),
);

const copyChunks = libraryKernel(
  'copyChunks',
  (
    item: sycl.NdItem,
    tiling: Tiling,
    input: sycl.Array1,
    passes: Predicate,
    counts: sycl.Array1,
    output: sycl.Array1,
    total: sycl.Array1,
  ) => {
    const end = scanChunk(
      item,
      tiling,
      counts,
      0,
      (at) => (passes(input[at], at) ? 1 : 0),
      (at, place, next) => {
        if (next > place && place >= 0 && place < output.length) output[place] = input[at];
      },
    );
    if (item.globalId() === item.globalRange() - 1) total[0] = end;
  },
);
