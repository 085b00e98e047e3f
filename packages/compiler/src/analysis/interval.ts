import type { Operator } from '../ir/nodes';

/** A set that holds every value a number can have, as JavaScript would compute it. */
export interface Interval {
  readonly lo: number;
  readonly hi: number;
  readonly maybeNaN: boolean;
  /** Zero is excluded although it may lie between the bounds. */
  readonly nonzero?: boolean;
  /** For whole numbers, a power of two that divides them all. */
  readonly alignment: number;
}

const MAX_ALIGNMENT = 2 ** 30;
const INT32_MIN = -(2 ** 31);
const INT32_MAX = 2 ** 31 - 1;
const UINT32_MAX = 2 ** 32 - 1;

export const UNKNOWN: Interval = { lo: -Infinity, hi: Infinity, maybeNaN: true, alignment: 1 };
const INT32 = between(INT32_MIN, INT32_MAX);
const UINT32 = between(0, UINT32_MAX);

export function between(lo: number, hi: number): Interval {
  return { lo, hi, maybeNaN: false, alignment: 1 };
}

export function exactly(value: number): Interval {
  // No integer type holds either.
  if (Number.isNaN(value) || Object.is(value, -0)) return UNKNOWN;
  const lowestBit = Math.abs(value & -value) || (Number.isFinite(value) ? MAX_ALIGNMENT : 1);
  return { ...between(value, value), alignment: Math.min(lowestBit, MAX_ALIGNMENT) };
}

export function within(interval: Interval, lo: number, hi: number): boolean {
  return !interval.maybeNaN && interval.lo >= lo && interval.hi <= hi;
}

export function isSafe(interval: Interval): boolean {
  return within(interval, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
}

export function fitsInt32(interval: Interval): boolean {
  return within(interval, INT32_MIN, INT32_MAX);
}

export function fitsUint32(interval: Interval): boolean {
  return within(interval, 0, UINT32_MAX);
}

export function excludesZero(interval: Interval): boolean {
  return interval.lo > 0 || interval.hi < 0 || interval.nonzero === true;
}

export function hull(a: Interval, b: Interval): Interval {
  if (a === b) return a;
  return {
    lo: Math.min(a.lo, b.lo),
    hi: Math.max(a.hi, b.hi),
    maybeNaN: a.maybeNaN || b.maybeNaN,
    nonzero: excludesZero(a) && excludesZero(b),
    alignment: Math.min(a.alignment, b.alignment),
  };
}

export function covers(outer: Interval, inner: Interval): boolean {
  return (
    outer.lo <= inner.lo &&
    outer.hi >= inner.hi &&
    (outer.maybeNaN || !inner.maybeNaN) &&
    (!excludesZero(outer) || excludesZero(inner)) &&
    outer.alignment <= inner.alignment
  );
}

/**
 * Pushes out the bounds that moved. The first stop is finite so that, in a loop such as
 * `x = (x * a) % m`, no imagined Infinity makes the remainder NaN.
 */
export function widen(before: Interval, after: Interval): Interval {
  const far = 2 ** 60;
  const { lo, hi } = after;
  return {
    ...hull(before, after),
    lo: lo >= before.lo ? before.lo : lo >= 0 ? 0 : lo >= -far ? -far : -Infinity,
    hi: hi <= before.hi ? before.hi : hi <= far ? far : Infinity,
  };
}

/** The whole numbers of `interval` from `lo` to `hi`, or undefined if there are none. */
export function narrow(interval: Interval, lo: number, hi: number): Interval | undefined {
  const { alignment } = interval;
  const narrowed = {
    ...interval,
    lo: Math.ceil(Math.max(interval.lo, lo) / alignment) * alignment,
    hi: Math.floor(Math.min(interval.hi, hi) / alignment) * alignment,
    maybeNaN: false,
  };
  return narrowed.lo <= narrowed.hi ? narrowed : undefined;
}

/** The interval of an operation on numbers. `whole` says that all its operands are. */
export function transfer(
  operator: Operator,
  [a, b]: readonly Interval[],
  whole: boolean,
): Interval {
  const alignment = whole && b ? Math.min(a.alignment, b.alignment) : 1;
  switch (operator) {
    case 'add':
    case 'sub':
      return { ...corners(a, b, (x, y) => (operator === 'add' ? x + y : x - y)), alignment };
    case 'mul':
      if (!(isFinite(a) && isFinite(b)) && !(excludesZero(a) && excludesZero(b))) return UNKNOWN;
      return {
        ...corners(a, b, (x, y) => x * y),
        alignment: whole ? Math.min(a.alignment * b.alignment, MAX_ALIGNMENT) : 1,
      };
    case 'div':
      if (b.lo > 0 || b.hi < 0) return corners(a, b, (x, y) => x / y);
      return whole && b.nonzero && !b.maybeNaN && isFinite(a)
        ? between(-magnitude(a), magnitude(a))
        : UNKNOWN;
    case 'rem': {
      if (!isFinite(a) || b.maybeNaN || !excludesZero(b)) return UNKNOWN;
      const limit = whole && isSafe(b) ? magnitude(b) - 1 : magnitude(b);
      return between(Math.max(Math.min(a.lo, 0), -limit), Math.min(Math.max(a.hi, 0), limit));
    }
    case 'neg':
      return { ...a, lo: -a.hi, hi: -a.lo };
    case 'abs':
      return { ...a, lo: Math.max(a.lo, -a.hi, 0), hi: magnitude(a) };
    case 'min':
    case 'max':
      return { ...corners(a, b, Math[operator]), alignment };
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'round':
    case 'sign':
      return { ...between(Math[operator](a.lo), Math[operator](a.hi)), maybeNaN: a.maybeNaN };
    case 'toInt32':
      return fitsInt32(a) ? truncated(a, whole) : INT32;
    case 'toUint32':
      return fitsUint32(a) ? truncated(a, whole) : UINT32;
    case 'toClamped':
      return between(0, 255);
    case 'clz32':
      return between(0, 32);
    default:
      return /^(bit|sh|imul)/.test(operator) ? transferBits(operator, a, b) : UNKNOWN;
  }
}

function transferBits(operator: Operator, a: Interval, b: Interval): Interval {
  if (operator === 'bitNot') return between(~a.hi, ~a.lo);
  if (operator === 'bitAnd') {
    const masks = [a, b].filter(({ lo }) => lo >= 0);
    return masks.length > 0 ? between(0, Math.min(...masks.map(({ hi }) => hi))) : INT32;
  }
  if (operator === 'bitOr' || operator === 'bitXor') {
    const bits = 32 - Math.clz32(a.hi | b.hi);
    return a.lo >= 0 && b.lo >= 0 ? between(0, 2 ** bits - 1) : INT32;
  }
  const count = within(b, 0, 31) ? b : between(0, 31);
  const scale = {
    ...between(2 ** count.lo, 2 ** count.hi),
    alignment: 2 ** Math.min(count.lo, 30),
  };
  if (operator === 'shr') return corners(a, scale, (x, y) => Math.floor(x / y));
  const product = transfer('mul', [a, operator === 'shl' ? scale : b], true);
  return fitsInt32(product) ? product : INT32;
}

/** For a function that is monotonic in each operand. */
function corners(a: Interval, b: Interval, f: (x: number, y: number) => number): Interval {
  const values = [f(a.lo, b.lo), f(a.lo, b.hi), f(a.hi, b.lo), f(a.hi, b.hi)];
  if (values.some(Number.isNaN)) return UNKNOWN;
  const maybeNaN = a.maybeNaN || b.maybeNaN;
  return { lo: Math.min(...values), hi: Math.max(...values), maybeNaN, alignment: 1 };
}

function truncated(interval: Interval, whole: boolean): Interval {
  return whole ? interval : between(Math.trunc(interval.lo), Math.trunc(interval.hi));
}

function isFinite(interval: Interval): boolean {
  return within(interval, -Number.MAX_VALUE, Number.MAX_VALUE);
}

function magnitude(interval: Interval): number {
  return Math.max(-interval.lo, interval.hi);
}
