import {
  product,
  type ArrayVariable,
  type BoundKernel,
  type Fault,
  type Instrumentation,
  type InstrumentedImage,
  type LaunchObserver,
  type RoundingOperator,
} from '@tsycl/compiler';
import type { Access } from '../memory/coherence';
import { overlap, regionOf } from '../memory/regions';
import type { Region } from '../memory/storage';
import type { Requirement } from '../commands/plan';
import { Findings } from './findings';
import { Clock, History } from './history';
import { Order } from './order';
import type { Checks } from './settings';
import { unwrittenBytes } from './unwritten';

const ARITHMETIC: Record<RoundingOperator, [string, (a: bigint, b: bigint) => bigint]> = {
  add: ['+', (a, b) => a + b],
  sub: ['-', (a, b) => a - b],
  mul: ['*', (a, b) => a * b],
  pow: ['**', (a, b) => a ** b],
};

type Watcher = (index: number, same: boolean) => void;

/** Undefined if there is nothing to check. `accesses` are all those of the launch's command. */
export function checkerFor(
  checks: Checks,
  kernel: BoundKernel,
  image: InstrumentedImage,
  accesses: readonly Access[],
): LaunchChecker | undefined {
  const { races, uninitialized, largeIntegers, shuffle } = checks.on;
  if (!image.instrumentation || !(races || uninitialized || largeIntegers || shuffle)) return;
  return new LaunchChecker(checks, kernel, image as Required<InstrumentedImage>, accesses);
}

/** Watches one launch as it runs, and keeps the first thing that it finds. */
export class LaunchChecker implements LaunchObserver {
  private readonly probes: Instrumentation;
  private readonly findings: Findings;
  private readonly order: Order;
  private readonly clock: Clock;
  private readonly takeGroup: () => number;
  /** By the storage of a global array, or by a local array itself. */
  private readonly unwritten = new Map<object, Uint8Array | undefined>();
  private readonly localMarks: Uint8Array[] = [];
  private readonly discarded: Region[] = [];
  private raceWatchers: (Watcher | undefined)[] = [];
  private readonly valueWatchers: (Watcher | undefined)[] = [];
  /** Deferred, because finding the source is slow and a later finding may replace it. */
  private finding?: () => Fault;
  /** A missing barrier first shows as a read that comes too early, but the race explains more. */
  private foundUnwritten = false;

  constructor(
    private readonly checks: Checks,
    private readonly kernel: BoundKernel,
    private readonly image: Pick<Required<InstrumentedImage>, 'sites' | 'instrumentation'>,
    accesses: readonly Access[],
  ) {
    const items = product(kernel.range);
    const groupSize = product(kernel.request.shape.localRange ?? []);
    const seed = items > 1 ? checks.seed() : undefined;
    this.probes = image.instrumentation;
    this.findings = new Findings(kernel, seed);
    this.order = new Order(seed);
    this.clock = new Clock(items / groupSize, groupSize);
    this.takeGroup = this.order.groups(Math.max(items / groupSize, 1));
    if (checks.on.races && items > 1) this.raceWatchers = this.watchRaces();
    if (checks.on.uninitialized) this.valueWatchers = this.watchValues(accesses, items > 0);
  }

  get failed(): boolean {
    return this.finding !== undefined;
  }

  /** Once the launch is over. It also lets go of the histories, which can be large. */
  conclude(): Fault | undefined {
    this.raceWatchers = [];
    return this.finding?.();
  }

  nextGroup(): number {
    if (this.clock.time === 0) {
      for (const { storage, start, end } of this.discarded)
        this.unwritten.get(storage)!.fill(1, start, end);
    }
    for (const marks of this.localMarks) marks.fill(1);
    this.clock.enterGroup(this.takeGroup());
    return this.clock.group;
  }

  localOrder(size: number): number[][] {
    return this.order.runs(this.clock.groupSize, size);
  }

  enterRun(): void {
    this.clock.enterRun();
  }

  enterItem(localId: number): void {
    this.clock.item = this.itemOf(localId);
  }

  passBarrier(scope: 'group' | 'subGroup'): void {
    this.clock.passBarrier(scope);
  }

  /** Only an atomic can tell another item that the fence has been passed. */
  fence(scope: 'group' | 'device'): void {
    if (this.probes.accesses.some(({ kind }) => kind === 'atomicWrite')) this.clock.fence(scope);
  }

  access(probe: number, index: number, same = false): void {
    this.raceWatchers[probe]?.(index, same);
    this.valueWatchers[probe]?.(index, same);
  }

  largeInteger(probe: number, a: number, b: number, result: number): void {
    if (!this.checks.on.largeIntegers || this.finding) return;
    const { operator, span } = this.probes.roundings[probe];
    // A sum that starts out past 2^53 has a stand-in for infinity in it, such as 1e30.
    const fits = operator === 'mul' ? Number.isInteger : Number.isSafeInteger;
    if (!fits(a) || !fits(b) || !Number.isFinite(result)) return;
    const [symbol, calculate] = ARITHMETIC[operator];
    const exact = calculate(BigInt(a), BigInt(b));
    if (exact === BigInt(result)) return;
    const act = { item: this.clock.item, span };
    this.finding = () => this.findings.rounded(act, `${a} ${symbol} ${b}`, exact);
  }

  diverged(localId: number, site: number, otherLocalId: number, otherSite: number): void {
    const { sites } = this.image;
    const act = { item: this.itemOf(localId), span: sites[site - 1].span };
    const other = this.itemOf(otherLocalId);
    this.finding ??= () => this.findings.divergence(act, other, sites[otherSite - 1]?.span);
  }

  finish(): void {
    this.raceWatchers = [];
  }

  private itemOf(localId: number): number {
    return this.clock.group * this.clock.groupSize + localId;
  }

  private regionOf(array: ArrayVariable): Region | Requirement {
    return regionOf(this.kernel.values[array.slot!] as object);
  }

  /** What the array is part of, and its bytes in that. */
  private placeOf(array: ArrayVariable): { memory: object; start: number; end: number } {
    if (array.space === 'local') {
      return { memory: array, start: 0, end: array.length! * array.element.bytes };
    }
    const { storage, start, end } = this.regionOf(array);
    return { memory: storage, start, end };
  }

  private watchRaces(): (Watcher | undefined)[] {
    const { clock, findings } = this;
    const probes = this.probes.accesses.map((each) => ({ ...each, ...this.placeOf(each.array) }));
    const watchers: (Watcher | undefined)[] = probes.map(() => undefined);
    for (const memory of new Set(probes.map((each) => each.memory))) {
      const users = probes.filter((each) => each.memory === memory);
      const kinds = users.map(({ kind }) => kind);
      const atomicsRace = kinds.includes('atomicWrite') && kinds.includes('read');
      if (!kinds.includes('write') && !atomicsRace) continue;
      const cellBytes = users.reduce((least, { array }) => Math.min(least, array.element.bytes), 8);
      const cells = users.reduce((most, { end }) => Math.max(most, end), 0) / cellBytes;
      const local = users[0].array.space === 'local';
      const history = new History(clock, Math.ceil(cells), kinds, local, probes.length);
      probes.forEach((probe, position) => {
        if (probe.memory !== memory) return;
        const record = history.recorder(probe.kind, position);
        const [first, width] = [probe.start / cellBytes, probe.array.element.bytes / cellBytes];
        watchers[position] = (index, same) => {
          for (let k = 0; k < width; k++) {
            const conflict = record(first + index * width + k, same);
            if (!conflict || (this.finding && !this.foundUnwritten)) continue;
            const act = { ...probe, item: clock.item };
            const other = { ...probes[conflict.probe], item: conflict.item };
            this.finding = () => findings.race(act, index, other);
            this.foundUnwritten = false;
          }
        };
      });
    }
    return watchers;
  }

  private watchValues(accesses: readonly Access[], runs: boolean): (Watcher | undefined)[] {
    const regions = this.kernel.accesses.map(({ array }) => this.regionOf(array));
    const discards = (region: Region | Requirement): boolean =>
      runs && 'discards' in region && region.discards;
    // Another accessor of the same bytes may have asked for their values.
    for (const region of regions.filter(discards)) {
      if (regions.every((other) => discards(other) || !overlap(region, other)))
        this.discarded.push(region);
    }
    for (const storage of new Set(regions.map((region) => region.storage))) {
      const anyDiscarded = this.discarded.some((region) => region.storage === storage);
      this.unwritten.set(storage, unwrittenBytes(storage, anyDiscarded, accesses));
    }
    return this.probes.accesses.map((probe) => {
      const { memory, start, end } = this.placeOf(probe.array);
      if (probe.array.space === 'local' && !this.unwritten.has(memory)) {
        this.localMarks.push(new Uint8Array(end));
        this.unwritten.set(memory, this.localMarks.at(-1));
      }
      const marks = this.unwritten.get(memory);
      if (!marks) return undefined;
      const { bytes } = probe.array.element;
      const writes = probe.kind === 'write' || probe.kind === 'atomicWrite';
      return (index) => {
        for (let at = start + index * bytes, stop = at + bytes; at < stop; at++) {
          if (writes) marks[at] = 0;
          else if (marks[at] === 1 && !this.finding) {
            const act = { ...probe, item: this.clock.item };
            this.finding = () => this.findings.unwritten(act, index);
            this.foundUnwritten = true;
          }
        }
      };
    });
  }
}
