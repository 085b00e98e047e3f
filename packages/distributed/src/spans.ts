/** Sets of bytes. */
import type { ArrayView, Box } from '@tsycl/compiler';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** In ascending order, none empty and no two touching. */
export type Spans = readonly Span[];

const NONE: Spans = [];

export function sizeOf(spans: Spans): number {
  return spans.reduce((total, { start, end }) => total + end - start, 0);
}

export function union(sets: readonly Spans[]): Spans {
  if (sets.length === 2 && (sets[0].length === 0 || sets[1].length === 0))
    return sets[0].length > 0 ? sets[0] : sets[1];
  if (sets.length === 2 && covers(sets[1], sets[0])) return sets[1];
  const all = spansIn(sets);
  if (all.some(({ start }, k) => k > 0 && start < all[k - 1].start))
    all.sort((a, b) => a.start - b.start);
  const joined: Span[] = [];
  for (const span of all) {
    const last = joined.at(-1);
    if (!last || last.end < span.start) joined.push(span);
    else if (last.end < span.end) joined[joined.length - 1] = { start: last.start, end: span.end };
  }
  return joined;
}

export function intersect(a: Spans, b: Spans): Spans {
  if (a.length > b.length) return intersect(b, a);
  if (a.length === 0) return a;
  const common: Span[] = [];
  for (const { start, end } of a) {
    for (let k = firstEndingAfter(b, start); k < b.length && b[k].start < end; k++) {
      common.push({ start: Math.max(start, b[k].start), end: Math.min(end, b[k].end) });
    }
  }
  return common;
}

export function subtract(a: Spans, b: Spans): Spans {
  if (a.length === 0 || b.length === 0) return a;
  if (covers(b, a)) return NONE;
  const rest: Span[] = [];
  for (const { start, end } of a) {
    let from = start;
    for (let k = firstEndingAfter(b, start); k < b.length && b[k].start < end; k++) {
      if (from < b[k].start) rest.push({ start: from, end: b[k].start });
      from = b[k].end;
    }
    if (from < end) rest.push({ start: from, end });
  }
  return rest;
}

/** Whether one span of `a` holds all of `b`. Neither is empty. It spares most ranks an allocation. */
function covers(a: Spans, b: Spans): boolean {
  return a[0].start <= b[0].start && b[b.length - 1].end <= a[0].end;
}

export function spansOf({ start, end }: Span): Spans {
  return start < end ? [{ start, end }] : [];
}

/** From the box's first element to its last, in an array whose first is at byte `base`. */
export function hullOfBox({ offset, range }: Box, view: ArrayView, base: number): Span {
  const { strides, element } = view;
  let [first, last] = [0, 0];
  strides.forEach((stride, d) => {
    first += offset[d] * stride;
    last += (offset[d] + range[d] - 1) * stride;
  });
  return { start: base + first * element.bytes, end: base + (last + 1) * element.bytes };
}

/** Exactly the box's elements. */
export function spansOfBox(box: Box, view: ArrayView, base: number): Spans {
  const { offset, range } = box;
  const hull = hullOfBox(box, view, base);
  const bytes = range.reduce((total, size) => total * size, view.element.bytes);
  if (bytes === hull.end - hull.start) return [hull];
  const d = range.findIndex((size) => size > 1);
  const layer = (k: number): Box => ({
    offset: offset.with(d, offset[d] + k),
    range: range.with(d, 1),
  });
  return union(Array.from({ length: range[d] }, (_, k) => spansOfBox(layer(k), view, base)));
}

/** Gives the sum of a set's overlaps with all of `sets`, in a time that does not grow with them. */
export function overlapCounter(sets: readonly Spans[]): (spans: Spans) => number {
  const all = spansIn(sets);
  const [sinceStarts, sinceEnds] = [
    distanceSummer(all.map(({ start }) => start)),
    distanceSummer(all.map(({ end }) => end)),
  ];
  const below = (position: number): number => sinceStarts(position) - sinceEnds(position);
  return (spans) => spans.reduce((total, { start, end }) => total + below(end) - below(start), 0);
}

/** Gives the sum of a position's distances from the points below it. */
function distanceSummer(points: readonly number[]): (position: number) => number {
  const sorted = Float64Array.from(points).sort();
  const sums = new Float64Array(sorted.length + 1);
  sorted.forEach((point, k) => (sums[k + 1] = sums[k] + point));
  return (position) => {
    const count = countWhile(sorted.length, (k) => sorted[k] < position);
    return count * position - sums[count];
  };
}

/** `flat` takes several times as long, and this runs for every rank at every step. */
function spansIn(sets: readonly Spans[]): Span[] {
  const all: Span[] = [];
  for (const spans of sets) for (const span of spans) all.push(span);
  return all;
}

function firstEndingAfter(spans: Spans, position: number): number {
  return countWhile(spans.length, (k) => spans[k].end <= position);
}

/** `holds` is true of the first few indices, and of no later one. */
function countWhile(length: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
