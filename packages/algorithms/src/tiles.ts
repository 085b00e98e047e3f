/**
 * Kernel code that sums or scans a group's tile. A sub-group takes a run of the tile in rounds, and
 * in each round an item takes four neighbours, so that a device can move them with one instruction.
 */
import * as sycl from '@tsycl/sycl';
import { operationsOf, type Arithmetic } from './arithmetic';

export interface Tiling {
  readonly length: number;
  readonly perItem: number;
  readonly arithmetic: Arithmetic;
}

/** Visits an item's elements. `k` counts them, and `at` is the position in the whole array. */
function forEachElement(
  item: sycl.NdItem,
  count: number,
  length: number,
  visit: (k: number, at: number) => void,
): void {
  const { subGroup } = item;
  const width = subGroup.maxLocalRange();
  const start = item.groupId() * item.localRange() * count;
  const offsetOf = (k: number): number =>
    subGroup.groupId() * width * count + (k >> 2) * width * 4 + subGroup.localId() * 4 + (k & 3);
  if (start + item.localRange() * count <= length) {
    for (let k = 0; k < count; k++) visit(k, start + offsetOf(k));
    return;
  }
  for (let k = 0; k < count; k++) {
    const at = start + offsetOf(k);
    if (at < length) visit(k, at);
  }
}

function loadTile(item: sycl.NdItem, tiling: Tiling, load: (at: number) => number) {
  const { combine, convert, identity } = operationsOf(tiling.arithmetic);
  const values = new tiling.arithmetic.Type(tiling.perItem) as Float64Array;
  values.fill(identity);
  forEachElement(item, values.length, tiling.length, (k, at) => (values[k] = load(at)));
  const roundTotal = (k: number): number =>
    combine(combine(values[k], values[k + 1]), combine(values[k + 2], values[k + 3]));
  return { combine, convert, identity, values, roundTotal };
}

/** Stores the total of the group's tile in `totals`. */
export function sumTile(
  item: sycl.NdItem,
  tiling: Tiling,
  totals: sycl.Array1,
  load: (at: number) => number,
): void {
  const { combine, identity, values, roundTotal } = loadTile(item, tiling, load);
  const commutes = typeof tiling.arithmetic.combiner !== 'function';
  let total = identity;
  for (let k = 0; k < values.length; k += 4) {
    const own = roundTotal(k);
    total = combine(total, commutes ? own : sycl.groupReduce(item.subGroup, own, combine));
  }
  const share = commutes || item.subGroup.localId() === 0 ? total : identity;
  const sum = sycl.groupReduce(item.group, share, combine);
  if (item.localId() === 0) totals[item.groupId()] = sum;
}

/** Gives `store` what precedes each element, combined after `carry`, without and with the element. */
export function scanTile(
  item: sycl.NdItem,
  tiling: Tiling,
  carry: number,
  load: (at: number) => number,
  store: (at: number, exclusive: number, inclusive: number) => void,
): void {
  const { subGroup } = item;
  const { combine, convert, identity, values, roundTotal } = loadTile(item, tiling, load);
  const last = subGroup.maxLocalRange() - 1;
  const earlier = new tiling.arithmetic.Type(values.length / 4) as Float64Array;
  let total = identity;
  for (let k = 0; k < values.length; k += 4) {
    const through = sycl.groupScan(subGroup, roundTotal(k), combine);
    const before = sycl.groupShiftRight(subGroup, through);
    earlier[k >> 2] = subGroup.localId() === 0 ? total : combine(total, before);
    total = combine(total, sycl.groupBroadcast(subGroup, through, last));
  }
  const share = subGroup.localId() === last ? total : identity;
  const prefix = sycl.groupExclusiveScan(item.group, share, combine, convert(carry));
  let running = prefix;
  forEachElement(item, values.length, tiling.length, (k, at) => {
    const exclusive = (k & 3) === 0 ? combine(prefix, earlier[k >> 2]) : running;
    running = combine(exclusive, values[k]);
    store(at, exclusive, running);
  });
}
