/** One pass of the radix sort. A team is up to 32 items, which rank a row of keys at a time. */
import * as sycl from '@tsycl/sycl';
import { libraryKernel } from '@tsycl/sycl/internal';
import { addLocally } from './histogram';
import type { TileShape } from './shapes';

export const DIGITS = 256;
const MAX_TEAM = 32;

/** Elements of one word, or of two with the low one first. */
export interface Column {
  readonly from: sycl.Array1;
  readonly to: sycl.Array1;
  readonly width: 'single' | 'double';
}

interface Pass {
  readonly length: number;
  readonly perItem: number;
  readonly type: string;
  /** The position of the digit's lowest bit. */
  readonly shift: number;
}

interface LocalMemory {
  /** First each team's counts and marks for each digit, and then the sorted tile. */
  readonly words: sycl.Array1;
  /** For each digit, what turns a place in the sorted tile into one in the whole array. */
  readonly shifts: sycl.Array1;
}

/** A power of two, if the shape's sizes are. */
export function localWords({ groupSize, perItem }: TileShape): number {
  return Math.max(groupSize * perItem, 2 * DIGITS * Math.ceil(groupSize / MAX_TEAM));
}

const SIGN_BITS: Record<string, number> = { i8: 1 << 7, i16: 1 << 15, i32: 1 << 31 };

/** The digit of an unsigned number that orders as the key does. Every NaN is the greatest. */
function digitOf({ type, shift }: Pass, low: number, high: number): number {
  const digit = (word: number): number => (word >>> shift) & (DIGITS - 1);
  const sign = high >> 31;
  if (type === 'f32') {
    return digit((low & 0x7fffffff) > 0x7f800000 ? -1 : low ^ (sign | (1 << 31)));
  }
  if (type === 'f64') {
    const isNaN = ((high & 0x7fffffff) | (low === 0 ? 0 : 1)) > 0x7ff00000;
    return digit(isNaN ? -1 : shift < 32 ? low ^ sign : high ^ (sign | (1 << 31)));
  }
  if (type === 'i64') return digit(shift < 32 ? low : high ^ (1 << 31));
  return digit(type === 'unsigned' ? (shift < 32 ? low : high) : low ^ SIGN_BITS[type]);
}

function wordOf({ from, width }: Omit<Column, 'to'>, at: number, word: 0 | 1): number {
  return width === 'double' ? from[2 * at + word] : from[at];
}

/** The group's items take the digits in runs. */
function forEachDigit(item: sycl.NdItem, visit: (digit: number) => void): void {
  const share = Math.ceil(DIGITS / item.localRange());
  for (let k = 0; k < share; k++) {
    const digit = item.localId() * share + k;
    if (digit < DIGITS) visit(digit);
  }
}

/** Stores how often each digit occurs in each tile, the tiles of one digit together. */
export const countDigits = libraryKernel(
  'countDigits',
  (
    item: sycl.NdItem,
    pass: Pass,
    keys: Omit<Column, 'to'>,
    counts: sycl.Array1,
    result: sycl.Array1,
  ) => {
    const size = item.localRange();
    const digits = new Int32Array(pass.perItem);
    const first = item.groupId() * size * digits.length + item.localId();
    for (let k = 0; k < digits.length; k++) {
      const at = first + k * size;
      digits[k] = at < pass.length ? digitOf(pass, wordOf(keys, at, 0), wordOf(keys, at, 1)) : -1;
    }
    forEachDigit(item, (digit) => (counts[digit] = 0));
    item.barrier();
    for (const digit of digits) if (digit >= 0) addLocally(item, counts, digit & (DIGITS - 1));
    item.barrier();
    forEachDigit(item, (digit) => {
      result[digit * item.groupRange() + item.groupId()] = counts[digit];
    });
  },
);

function teamOf(item: sycl.NdItem) {
  const size = Math.min(item.localRange(), MAX_TEAM);
  const isSubGroup = item.subGroup.maxLocalRange() % size === 0;
  const id = Math.trunc(item.localId() / size);
  return {
    size,
    count: Math.trunc(item.localRange() / size),
    id,
    lane: item.localId() % size,
    counts: id * 2 * DIGITS,
    marks: (id * 2 + 1) * DIGITS,
    barrier: () => (isSubGroup ? item.subGroup.barrier() : item.barrier()),
  };
}

function bitCount(bits: number): number {
  const pairs = (bits - ((bits >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** How many of the team's keys with this digit come before the item's. */
function rankInTeam(item: sycl.NdItem, words: sycl.Array1, digit: number): number {
  const { size, lane, counts, marks, barrier } = teamOf(item);
  if (size === 1) return words[counts + digit]++;
  sycl.atomic.or(words, marks + digit, 1 << lane);
  barrier();
  const peers = words[marks + digit];
  const rank = (words[counts + digit] + bitCount(peers & ~(-1 << lane))) | 0;
  barrier();
  if (peers >>> lane === 1) {
    words[counts + digit] = rank + 1;
    words[marks + digit] = 0;
  }
  barrier();
  return rank;
}

/** Turns the teams' counts into places in the sorted tile, and sets `shifts`. */
function placeDigits(item: sycl.NdItem, { words, shifts }: LocalMemory, starts: sycl.Array1): void {
  const { count: teams } = teamOf(item);
  let total = 0;
  forEachDigit(item, (digit) => {
    for (let team = 0; team < teams; team++) total = (total + words[team * 2 * DIGITS + digit]) | 0;
  });
  let place = sycl.groupExclusiveScan(item.group, total, (a, b) => (a + b) | 0, 0);
  forEachDigit(item, (digit) => {
    shifts[digit] = starts[digit * item.groupRange() + item.groupId()] - place;
    for (let team = 0; team < teams; team++) {
      const count = words[team * 2 * DIGITS + digit];
      words[team * 2 * DIGITS + digit] = place;
      place = (place + count) | 0;
    }
  });
}

/** Sorts each tile by its digits in local memory, so that it leaves in runs of neighbours. */
export const scatterTiles = libraryKernel(
  'scatterTiles',
  (
    item: sycl.NdItem,
    pass: Pass,
    keys: Column,
    values: Column | undefined,
    starts: sycl.Array1,
    local: LocalMemory,
  ) => {
    const { words, shifts } = local;
    const team = teamOf(item);
    const size = item.localRange();
    const places = new Int32Array(pass.perItem);
    const rows = places.length;
    const tile = item.groupId() * size * rows;
    const positionOf = (row: number): number =>
      tile + (team.id * rows + row) * team.size + team.lane;

    const load = (column: Column, word: 0 | 1): Int32Array => {
      const loaded = new Int32Array(rows);
      for (let row = 0; row < rows; row++) {
        const at = positionOf(row);
        if (at < pass.length) loaded[row] = wordOf(column, at, word);
      }
      return loaded;
    };
    /** Afterwards the item holds each `size`th element of the sorted tile. */
    const reorder = (held: Int32Array): void => {
      item.barrier();
      for (let row = 0; row < rows; row++) words[places[row] & (words.length - 1)] = held[row];
      item.barrier();
      for (let row = 0; row < rows; row++) held[row] = words[row * size + item.localId()];
    };

    const low = load(keys, 0);
    const high = keys.width === 'double' ? load(keys, 1) : low;
    // Places past the end get the last digit, which keeps them past the end of the sorted tile.
    const digitAt = (row: number): number =>
      positionOf(row) < pass.length ? digitOf(pass, low[row], high[row]) : DIGITS - 1;
    for (let k = 0; k < 2 * DIGITS; k += team.size) words[team.counts + k + team.lane] = 0;
    team.barrier();
    for (let row = 0; row < rows; row++) places[row] = rankInTeam(item, words, digitAt(row));
    item.barrier();
    placeDigits(item, local, starts);
    item.barrier();
    for (let row = 0; row < rows; row++) places[row] += words[team.counts + digitAt(row)];

    reorder(low);
    if (keys.width === 'double') reorder(high);
    const targets = new Int32Array(rows);
    for (let row = 0; row < rows; row++) {
      const place = row * size + item.localId();
      const shift = shifts[digitOf(pass, low[row], high[row])];
      targets[row] = tile + place < pass.length ? (place + shift) | 0 : -1;
    }
    const store = ({ to, width }: Column, word: 0 | 1, held: Int32Array): void => {
      for (let row = 0; row < rows; row++) {
        const at = targets[row];
        if (at >= 0 && at < pass.length) to[width === 'double' ? 2 * at + word : at] = held[row];
      }
    };
    store(keys, 0, low);
    if (keys.width === 'double') store(keys, 1, high);

    const move = (column: Column, word: 0 | 1): void => {
      const held = load(column, word);
      reorder(held);
      store(column, word, held);
    };
    if (values) move(values, 0);
    if (values?.width === 'double') move(values, 1);
  },
);
