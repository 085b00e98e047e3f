/**
 * Kernel code for a scan that reads its input once. Each group publishes its tile's total, and then
 * what all tiles up to it come to, and finds its own start from those of the groups before it.
 * The order of combining differs from run to run, so this is for exact operators that commute.
 */
import * as sycl from '@tsycl/sycl';
import { operationsOf } from './arithmetic';
import { scanTiles, type Load, type Store, type Tiling } from './tiles';

/** A tile's state is four times a value plus one of these, so that one atomic moves both. */
const EMPTY = 0n;
const TOTAL = 1n;
const PREFIX = 2n;

/** After this many looks an item sums the tile itself, since the other group may not be running. */
const MAX_LOOKS = 4096;

/** Each group has one tile. `states` starts as zeros, and nothing writes what `load` reads. */
export function scanLookingBack(
  item: sycl.NdItem,
  tiling: Tiling,
  states: sycl.Array1<bigint>,
  initial: number,
  load: Load,
  store: Store,
): void {
  const { combine, convert } = operationsOf(tiling.arithmetic);
  const publish = (value: number, kind: bigint): void => {
    if (item.localId() === 0) sycl.atomic.store(states, item.groupId(), BigInt(value) * 4n + kind);
  };
  scanTiles(item, tiling, load, store, (total) => {
    publish(total, TOTAL);
    const earlier = totalOfEarlierTiles(item, tiling, states, load);
    publish(combine(earlier, total), PREFIX);
    return combine(convert(initial), earlier);
  });
}

function totalOfEarlierTiles(
  item: sycl.NdItem,
  tiling: Tiling,
  states: sycl.Array1<bigint>,
  load: Load,
): number {
  const { combine, convert, identity } = operationsOf(tiling.arithmetic);
  const [place, size] = [item.localId(), item.localRange()];
  let earlier = identity;
  for (let skipped = 0; skipped < item.groupId(); skipped += size) {
    const tile = item.groupId() - 1 - skipped - place;
    let [value, hasPrefix] = [identity, false];
    if (tile >= 0) {
      let state = EMPTY;
      for (let look = 0; look < MAX_LOOKS && state === EMPTY; look++)
        state = sycl.atomic.load(states, tile);
      value = state === EMPTY ? sumAlone(item, tiling, tile, load) : convert(Number(state >> 2n));
      hasPrefix = (state & 3n) === PREFIX;
    }
    const nearest = sycl.groupReduce(item.group, hasPrefix ? place : size, 'minimum');
    const share = place <= nearest ? value : identity;
    earlier = combine(earlier, sycl.groupReduce(item.group, share, combine));
    if (nearest < size) break;
  }
  return earlier;
}

function sumAlone(item: sycl.NdItem, tiling: Tiling, tile: number, load: Load): number {
  const { combine, convert, identity } = operationsOf(tiling.arithmetic);
  const size = item.localRange() * tiling.perItem;
  let total = identity;
  for (let k = 0; k < size; k++) {
    const at = tile * size + k;
    if (at < tiling.length) total = combine(total, convert(load(at)));
  }
  return total;
}
