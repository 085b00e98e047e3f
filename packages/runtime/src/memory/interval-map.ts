export interface Interval<T> {
  start: number;
  end: number;
  value: T;
}

/** A value for every position from 0 up to a size, kept as sorted intervals. */
export class IntervalMap<T> {
  private readonly intervals: Interval<T>[];

  constructor(
    size: number,
    initial: T,
    private readonly copy: (value: T) => T,
  ) {
    this.intervals = [{ start: 0, end: size, value: initial }];
  }

  get count(): number {
    return this.intervals.length;
  }

  /** The intervals that make up exactly this range. Each has a value of its own, free to change. */
  slice(start: number, end: number): Interval<T>[] {
    const first = this.splitAt(start);
    return this.intervals.slice(first, this.splitAt(end));
  }

  set(start: number, end: number, value: T): void {
    const first = this.splitAt(start);
    this.intervals.splice(first, this.splitAt(end) - first, { start, end, value });
  }

  /** Joins neighbours within the range where one's value serves for both. */
  merge(start: number, end: number, alike: (a: T, b: T) => boolean): void {
    const { intervals } = this;
    let kept = this.splitAt(start);
    const stop = this.splitAt(end);
    for (let next = kept + 1; next < stop; next++) {
      if (!alike(intervals[kept].value, intervals[next].value)) intervals[++kept] = intervals[next];
      else intervals[kept] = { ...intervals[kept], end: intervals[next].end };
    }
    intervals.splice(kept + 1, stop - kept - 1);
  }

  /** The index of the interval that now starts at `position`. */
  private splitAt(position: number): number {
    const { intervals } = this;
    let [low, high] = [0, intervals.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (intervals[middle].end <= position) low = middle + 1;
      else high = middle;
    }
    const holder = intervals[low];
    if (!holder || holder.start === position) return low;
    intervals.splice(low + 1, 0, {
      start: position,
      end: holder.end,
      value: this.copy(holder.value),
    });
    intervals[low] = { ...holder, end: position };
    return low + 1;
  }
}
