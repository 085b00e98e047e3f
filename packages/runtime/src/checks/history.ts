/**
 * Finds accesses that nothing orders. Groups run one after another, and between two barriers each
 * item runs to the end of its turn, so one access of each kind is all that a cell needs to remember.
 */
import type { AccessKind } from '@tsycl/compiler';

// Under jest each use of a global is slow.
const { floor, min } = Math;

const PAGE_ROWS = 4096;

const CONFLICTS: Record<AccessKind, AccessKind[]> = {
  read: ['write', 'atomicWrite'],
  write: ['write', 'read', 'atomicWrite', 'atomicRead'],
  atomicRead: ['write'],
  atomicWrite: ['write', 'read'],
};

/** Rows of numbers, all 0 at first, that take memory only where they are written. */
class Table {
  private readonly pages: (Float64Array | undefined)[] = [];

  constructor(
    private readonly rows: number,
    private readonly columns: number,
  ) {}

  get(row: number, column: number): number {
    const page = floor(row / PAGE_ROWS);
    return this.pages[page]?.[(row - page * PAGE_ROWS) * this.columns + column] ?? 0;
  }

  set(row: number, column: number, value: number): void {
    const page = floor(row / PAGE_ROWS);
    this.pages[page] ??= new Float64Array(min(this.rows, PAGE_ROWS) * this.columns);
    this.pages[page][(row - page * PAGE_ROWS) * this.columns + column] = value;
  }
}

/** Where a launch has got to, and what happens before that. Time advances at each synchronisation. */
export class Clock {
  time = 0;
  /** Counts through all the items of group 0, then those of group 1. */
  item = 0;
  group = 0;
  groupStart = 0;
  private lastBarrier = 0;
  private runStart = 0;
  private lastRunBarrier = 0;
  /** For each group, the time of its last fence of any scope, and of the device's scope. */
  private fences?: Table;

  constructor(
    private readonly groups: number,
    readonly groupSize: number,
  ) {}

  enterGroup(group: number): void {
    this.group = group;
    this.item = group * this.groupSize;
    this.groupStart = this.lastBarrier = this.runStart = this.lastRunBarrier = ++this.time;
  }

  enterRun(): void {
    this.runStart = this.lastRunBarrier = ++this.time;
  }

  passBarrier(scope: 'group' | 'subGroup'): void {
    if (scope === 'group') this.lastBarrier = ++this.time;
    else this.lastRunBarrier = ++this.time;
  }

  fence(scope: 'group' | 'device'): void {
    this.fences ??= new Table(this.groups, 2);
    this.fences.set(this.group, 0, ++this.time);
    if (scope === 'device') this.fences.set(this.group, 1, this.time);
  }

  /** Whether what `item` did at `time` happens before what the current item does now. */
  follows(item: number, time: number): boolean {
    if (item === this.item) return true;
    const sameGroup = time >= this.groupStart;
    if (sameGroup && time < this.lastBarrier) return true;
    if (time >= this.runStart && time < this.lastRunBarrier) return true;
    const { fences } = this;
    if (!fences) return false;
    // Which atomic carried the news is not followed: fences on both sides are taken on trust.
    if (sameGroup) return fences.get(this.group, 0) > time;
    return fences.get(floor(item / this.groupSize), 1) > time && fences.get(this.group, 1) > time;
  }
}

export interface Conflict {
  readonly item: number;
  readonly probe: number;
}

/** The accesses to one memory, in cells as wide as its narrowest element. */
export class History {
  private readonly tables = new Map<AccessKind, Table>();

  /** Local memory is new in each group. `probes` is how many the kernel has. */
  constructor(
    private readonly clock: Clock,
    cells: number,
    kinds: readonly AccessKind[],
    private readonly local: boolean,
    private readonly probes: number,
  ) {
    for (const kind of new Set(kinds)) this.tables.set(kind, new Table(cells, 2));
  }

  /** Returns a function that notes an access by the probe, and gives an earlier one that races with it. */
  recorder(kind: AccessKind, probe: number): (cell: number, same: boolean) => Conflict | undefined {
    const { clock, probes } = this;
    const own = this.tables.get(kind)!;
    const others = CONFLICTS[kind].flatMap((other) => this.tables.get(other) ?? []);
    return (cell, same) => {
      for (const table of others) {
        // Stores of one value leave the same result in any order.
        if ((same && table === own) || !this.isConcurrent(table, cell)) continue;
        return { item: table.get(cell, 0), probe: table.get(cell, 1) % probes };
      }
      // What could race with this access could race with a concurrent earlier one too.
      if (this.isConcurrent(own, cell)) return undefined;
      own.set(cell, 0, clock.item);
      own.set(cell, 1, clock.time * probes + probe);
      return undefined;
    };
  }

  private isConcurrent(table: Table, cell: number): boolean {
    const { clock } = this;
    const time = floor(table.get(cell, 1) / this.probes);
    return time >= (this.local ? clock.groupStart : 1) && !clock.follows(table.get(cell, 0), time);
  }
}
