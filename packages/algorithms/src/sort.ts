/** A radix sort, a byte at a time from the lowest: count each tile's digits, scan, and scatter. */
import type { Element, TypedArrayConstructor } from '@tsycl/compiler';
import * as sycl from '@tsycl/sycl';
import { ensure } from '@tsycl/sycl/internal';
import { COUNTING } from './arithmetic';
import { checkQueue, elementOf, ensureDisjoint, Scratch, viewAs } from './operands';
import { scan } from './scan';
import { sortShape, tileCount } from './shapes';
import { countDigits, DIGITS, localWords, scatterTiles, type Column } from './sort-kernels';

/** Sorts in place, into the order of a typed array's `sort()`. */
export function sort(queue: sycl.Queue, keys: sycl.Array1<number | bigint>): sycl.Event {
  checkQueue(queue);
  return sortColumns(queue, keys);
}

/** Sorts the keys in place, and moves each value with its key. Equal keys keep their order. */
export function sortPairs(
  queue: sycl.Queue,
  keys: sycl.Array1<number | bigint>,
  values: sycl.Array1<number | bigint>,
): sycl.Event {
  checkQueue(queue);
  elementOf(keys, 'keys');
  elementOf(values, 'values');
  ensure(
    keys.length === values.length,
    `There are ${keys.length} keys and ${values.length} values.`,
  );
  ensureDisjoint(keys, values, 'keys and the values');
  return sortColumns(queue, keys, values);
}

function sortColumns(queue: sycl.Queue, keyMemory: object, valueMemory?: object): sycl.Event {
  const element = elementOf(keyMemory, 'keys');
  const { length } = keyMemory as sycl.Array1;
  using scratch = new Scratch(queue);
  const columnOf = (memory: object): Column => {
    const { bytes } = elementOf(memory, 'array');
    const from = viewAs(memory, wordsFor(bytes));
    const to = scratch.take(wordsFor(bytes), from.length);
    return { from, to, width: bytes === 8 ? 'double' : 'single' };
  };
  let keys = columnOf(keyMemory);
  let values = valueMemory && columnOf(valueMemory);

  const shape = sortShape(queue.device);
  const tiles = tileCount(length, shape);
  const range = sycl.ndRange(tiles * shape.groupSize, shape.groupSize);
  const starts = scratch.take(Int32Array, tiles * DIGITS);
  let last!: sycl.Event;
  for (let shift = 0; shift < element.bytes * 8; shift += 8) {
    const pass = { length, perItem: shape.perItem, type: typeOfKey(element), shift };
    queue.submit((h) => {
      const counts = h.localAccessor(Int32Array, DIGITS);
      const source = { from: keys.from, width: keys.width };
      h.parallelFor(range, countDigits.with(pass, source, counts, scratch.overwritten(starts, h)));
    });
    scan(queue, starts, starts, COUNTING, 'exclusive');
    last = queue.submit((h) => {
      const local = {
        words: h.localAccessor(Int32Array, localWords(shape)),
        shifts: h.localAccessor(Int32Array, DIGITS),
      };
      const written = (column: Column): Column => ({
        ...column,
        to: scratch.overwritten(column.to, h),
      });
      h.parallelFor(
        range,
        scatterTiles.with(pass, written(keys), values && written(values), starts, local),
      );
    });
    keys = reversed(keys);
    values &&= reversed(values);
  }
  if (element.bytes > 1) return last;
  // One pass has left the result in scratch memory.
  const columns = values ? [keys, values] : [keys];
  const copies = columns.map(({ from, to }) => queue.copy(from, to));
  return queue.submit((h) => h.dependsOn(copies));
}

function reversed({ from, to, width }: Column): Column {
  return { from: to, to: from, width };
}

/** Elements move as their bits, so that no device needs their type, and no NaN changes. */
function wordsFor(bytes: number): TypedArrayConstructor {
  return bytes === 1 ? Uint8Array : bytes === 2 ? Uint16Array : Int32Array;
}

function typeOfKey({ name }: Element): Element['name'] | 'unsigned' {
  return name.startsWith('u') || name === 'clamped' ? 'unsigned' : name;
}
