/**
 * Kernel code that sums or scans a group's chunk of an array, a tile at a time. A sub-group takes a
 * run of the tile in rounds, and in each round an item takes four neighbours, so that a device can
 * move them with one instruction.
 */
import * as sycl from '@tsycl/sycl';
import { operationsOf, type Arithmetic } from './arithmetic';
import { tileCount, tileShape } from './shapes';

/** Enough to keep a device busy to the end. Each group sums the totals of all before it. */
const GROUPS_PER_UNIT = 24;

export interface Tiling {
  readonly length: number;
  readonly perItem: number;
  readonly tilesPerGroup: number;
  readonly arithmetic: Arithmetic;
}

export type Load = (at: number) => number;
/** Takes what precedes an element, without and with the element. */
export type Store = (at: number, exclusive: number, inclusive: number) => void;

/** There is at least one group, and a tile holds the totals of all. */
export function divide(device: sycl.Device, length: number, arithmetic: Arithmetic) {
  const shape = tileShape(device);
  const { groupSize, perItem } = shape;
  const tiles = Math.max(tileCount(length, shape), 1);
  const most = Math.min(device.info.maxComputeUnits * GROUPS_PER_UNIT, groupSize * perItem);
  const tilesPerGroup = Math.ceil(tiles / most);
  const groups = Math.ceil(tiles / tilesPerGroup);
  const tiling: Tiling = { length, perItem, tilesPerGroup, arithmetic };
  return { groups, range: sycl.ndRange(groups * groupSize, groupSize), tiling };
}

/** Visits an item's elements of a tile. `k` counts them, and `at` is the position in the array. */
type Walk = (count: number, visit: (k: number, at: number) => void) => void;

function offsetInTile({ subGroup }: sycl.NdItem, count: number, k: number): number {
  const run = subGroup.groupId() * subGroup.maxLocalRange() * count;
  return run + ((k >> 2) * subGroup.localRange() + subGroup.localId()) * 4 + (k & 3);
}

function walkUpTo(item: sycl.NdItem, start: number, end: number): Walk {
  return (count, visit) => {
    for (let k = 0; k < count; k++) {
      const at = start + offsetInTile(item, count, k);
      if (at < end) visit(k, at);
    }
  };
}

function forEachTile(item: sycl.NdItem, tiling: Tiling, take: (walk: Walk) => void): void {
  const { length, tilesPerGroup } = tiling;
  for (let tile = 0; tile < tilesPerGroup; tile++) {
    take((count, visit) => {
      const size = item.localRange() * count;
      const index = item.groupId() * tilesPerGroup + tile;
      const start = index * size;
      // With `start`, which the test narrows, this branch's bounds checks would stay.
      if (start + size > length) return walkUpTo(item, index * size, length)(count, visit);
      for (let k = 0; k < count; k++) visit(k, start + offsetInTile(item, count, k));
    });
  }
}

function loadTile({ arithmetic, perItem }: Tiling, walk: Walk, load: Load) {
  const { combine, identity } = operationsOf(arithmetic);
  const values = new arithmetic.Type(perItem) as Float64Array;
  values.fill(identity);
  walk(values.length, (k, at) => (values[k] = load(at)));
  const roundTotal = (k: number): number =>
    combine(combine(values[k], values[k + 1]), combine(values[k + 2], values[k + 3]));
  return { values, roundTotal };
}

function commutes({ arithmetic }: Tiling): boolean {
  return typeof arithmetic.combiner !== 'function';
}

/** The shares of a group's items, combined in order, are the tile's total. */
function shareOfTile(item: sycl.NdItem, tiling: Tiling, walk: Walk, load: Load): number {
  const { combine, identity } = operationsOf(tiling.arithmetic);
  const { values, roundTotal } = loadTile(tiling, walk, load);
  let total = identity;
  for (let k = 0; k < values.length; k += 4) {
    const own = roundTotal(k);
    total = combine(total, commutes(tiling) ? own : sycl.groupReduce(item.subGroup, own, combine));
  }
  return commutes(tiling) || item.subGroup.localId() === 0 ? total : identity;
}

/** Stores the total of the group's chunk in `totals`. */
export function sumChunk(item: sycl.NdItem, tiling: Tiling, totals: sycl.Array1, load: Load): void {
  const { combine, identity } = operationsOf(tiling.arithmetic);
  let total = identity;
  forEachTile(item, tiling, (walk) => {
    const share = shareOfTile(item, tiling, walk, load);
    total = combine(total, commutes(tiling) ? share : sycl.groupReduce(item.group, share, combine));
  });
  if (commutes(tiling)) total = sycl.groupReduce(item.group, total, combine);
  if (item.localId() === 0) totals[item.groupId()] = total;
}

/**
 * Gives `store` what precedes each element of the group's chunk, combined after `initial`.
 * Returns that for the end of the chunk. `totals` is from `sumChunk`.
 */
export function scanChunk(
  item: sycl.NdItem,
  tiling: Tiling,
  totals: sycl.Array1,
  initial: number,
  load: Load,
  store: Store,
): number {
  const { combine, convert } = operationsOf(tiling.arithmetic);
  const ofEarlier = shareOfTile(
    item,
    tiling,
    walkUpTo(item, 0, item.groupId()),
    (at) => totals[at],
  );
  let carry = combine(convert(initial), sycl.groupReduce(item.group, ofEarlier, combine));
  scanTiles(item, tiling, load, store, (total) => {
    const before = carry;
    carry = combine(carry, total);
    return before;
  });
  return carry;
}

/** The whole group calls `startOf` with each tile's total, and gets what precedes the tile. */
export function scanTiles(
  item: sycl.NdItem,
  tiling: Tiling,
  load: Load,
  store: Store,
  startOf: (total: number) => number,
): void {
  const { group, subGroup } = item;
  const { combine, identity } = operationsOf(tiling.arithmetic);
  const last = subGroup.localRange() - 1;
  forEachTile(item, tiling, (walk) => {
    const { values, roundTotal } = loadTile(tiling, walk, load);
    const inSubGroup = new tiling.arithmetic.Type(values.length / 4) as Float64Array;
    let total = identity;
    for (let k = 0; k < values.length; k += 4) {
      const through = sycl.groupScan(subGroup, roundTotal(k), combine);
      const before = sycl.groupShiftRight(subGroup, through);
      inSubGroup[k >> 2] = subGroup.localId() === 0 ? total : combine(total, before);
      total = combine(total, sycl.groupBroadcast(subGroup, through, last));
    }
    const share = subGroup.localId() === last ? total : identity;
    const inTile = sycl.groupExclusiveScan(group, share, combine, identity);
    const ofTile = sycl.groupBroadcast(group, combine(inTile, total), item.localRange() - 1);
    const prefix = combine(startOf(ofTile), inTile);
    let running = prefix;
    walk(values.length, (k, at) => {
      const exclusive = (k & 3) === 0 ? combine(prefix, inSubGroup[k >> 2]) : running;
      running = combine(exclusive, values[k]);
      store(at, exclusive, running);
    });
  });
}
