import type { Variable } from '../ir/nodes';
import { hull, type Interval } from './interval';

/** The variables that differ from some earlier state, with their intervals. */
export type Changes = Map<Variable, Interval>;

/**
 * Each variable's interval at one point of a program. Paths are explored by undoing changes, so a
 * branch costs what it changes, however many variables the kernel has.
 */
export class RangeState {
  private readonly definitions = new Map<Variable, Interval>();
  private readonly current = new Map<Variable, Interval | undefined>();
  private readonly trail: [Variable, Interval | undefined][] = [];

  get(variable: Variable): Interval | undefined {
    return this.current.get(variable) ?? this.definitions.get(variable);
  }

  /** For a variable with one assignment, which no other path can have seen another value of. */
  define(variable: Variable, interval: Interval): void {
    this.definitions.set(variable, interval);
  }

  set(variable: Variable, interval: Interval): void {
    this.trail.push([variable, this.current.get(variable)]);
    this.current.set(variable, interval);
  }

  mark(): number {
    return this.trail.length;
  }

  changesSince(mark: number): Changes {
    const changes: Changes = new Map();
    for (let k = mark; k < this.trail.length; k++) {
      const [variable] = this.trail[k];
      changes.set(variable, this.current.get(variable)!);
    }
    return changes;
  }

  undo(mark: number): void {
    while (this.trail.length > mark) this.current.set(...this.trail.pop()!);
  }

  /** Continues after paths that each made some changes to the present state. */
  merge(paths: readonly Changes[]): void {
    const merged = new Map<Variable, { interval: Interval; paths: number }>();
    for (const changes of paths) {
      for (const [variable, interval] of changes) {
        const entry = merged.get(variable) ?? { interval, paths: 0 };
        merged.set(variable, { interval: hull(entry.interval, interval), paths: entry.paths + 1 });
      }
    }
    for (const [variable, entry] of merged) {
      const unchanged = entry.paths < paths.length ? this.get(variable) : undefined;
      this.set(variable, unchanged ? hull(unchanged, entry.interval) : entry.interval);
    }
  }
}
