import {
  NO_WORK,
  type Command,
  type Plan,
  type Region,
  type Spread,
  type Storage,
} from '@tsycl/runtime';
import { Directory } from './directory';
import { planMove, planReceive, planSend } from './moves';
import { failingApart, Parts } from './parts';
import {
  intersect,
  overlapCounter,
  sizeOf,
  spansOf,
  subtract,
  union,
  type Span,
  type Spans,
} from './spans';
import { AT_ONCE, type Predecessors, type Team, type Worker } from './team';

/** One storage, spread over a team. The storage's own bytes are its home. */
export class SpreadStorage implements Spread {
  private readonly directory: Directory;
  private readonly parts: Map<Worker, Parts>;
  /** The commands being submitted are its own, of which the runtime need not tell it. */
  private submitting = false;

  private constructor(
    private readonly storage: Storage,
    private readonly team: Team,
  ) {
    const { borrowed, options, writes } = storage;
    const [home, zero] =
      borrowed || options.adopted || writes > 0 ? [this.all, []] : [[], this.all];
    this.directory = new Directory(team.workers.length, home, zero);
    this.parts = new Map(team.own.map((worker) => [worker, new Parts(team, worker)]));
  }

  /** The host may change a plain array at any time, so its spread serves one command. */
  static of(storage: Storage, team: Team): SpreadStorage {
    if (storage.borrowed) return new SpreadStorage(storage, team);
    const present = storage.spread as SpreadStorage | undefined;
    if (present?.team === team) return present;
    present?.gather(present.all, AT_ONCE);
    void present?.release();
    return (storage.spread = new SpreadStorage(storage, team));
  }

  get isOverRanks(): boolean {
    return this.team.network !== undefined;
  }

  reserve(worker: Worker, span: Span): void {
    this.parts.get(worker)?.reserve(span, this.directory.held[worker.index]);
  }

  regionOn(worker: Worker, span: Span): Region {
    return this.parts.get(worker)!.regionOf(span);
  }

  commandsBefore(span: Span, writes: boolean): Command[] {
    const spans = spansOf(span);
    const allocated = this.team.isDry ? [] : [...this.parts.values()];
    const inParts = allocated.flatMap((parts) => parts.regionsOf(spans));
    return [...this.atHome(spans), ...inParts]
      .flatMap(({ storage, start, end }) => storage.contents.slice(start, end))
      .flatMap(({ value: { writer, readers } }) => [writer ?? [], writes ? readers : []].flat());
  }

  /** Gives each worker what it lacks of its `needs`, for which it has reserved memory. */
  supply(needs: readonly Spans[], after: Predecessors): Command[] {
    const { team, directory } = this;
    const sources = needs.map((spans, worker) => directory.supply(worker, spans));
    const plans: Plan[] = [];
    for (const worker of team.own) {
      const { fromHome } = sources[worker.index];
      worker.counters.loadedBytes += sizeOf(fromHome);
      if (worker.queue) plans.push(...this.planMoves(fromHome, 'home', worker));
    }
    const wanted = sources.map(({ fromOwners }) => fromOwners);
    if (team.isDry) this.countExchange(wanted);
    else plans.push(...this.planExchange(wanted));
    if (plans.length === 0 || (!after.previous && after.events.length === 0))
      return this.submit(plans, AT_ONCE);
    // Later commands use these copies too, so they must not fail of what this one waits for.
    const follows = team.submit({ work: NO_WORK, accesses: [] }, after);
    return this.submit(
      plans.map((plan) => ({ ...plan, follows })),
      AT_ONCE,
    );
  }

  /**
   * A chunk takes all from its window's first byte to its last. It must not fail of those among
   * them that are stale, or that its command replaces. `needs` and `writes` have each worker's.
   */
  forgetFailures(needs: readonly Spans[], writes: readonly Spans[]): void {
    for (const [{ index }, parts] of this.parts) {
      parts.forgetFailures(() =>
        subtract(this.directory.held[index], subtract(union(writes), needs[index])),
      );
    }
  }

  /** `writes` has each worker's. */
  noteWrites(writes: readonly Spans[]): void {
    this.directory.write(writes);
  }

  /** Brings the bytes home on every rank. */
  gather(spans: Spans, after: Predecessors): Command[] {
    const { team, directory } = this;
    const { network } = team;
    const missing = directory.supplyHome(spans);
    if (missing.length === 0) return [];
    const total = sizeOf(missing);
    const plans: Plan[] = [];
    for (const owner of team.workers) {
      const given = intersect(missing, directory.owned[owner.index]);
      const bytes = sizeOf(given);
      owner.counters.sentBytes += bytes * (team.ranks - 1);
      if (team.isDry) owner.counters.receivedBytes += total - bytes;
      if (team.isDry || bytes === 0) continue;
      const label = this.labelOf(given, 'the host');
      if (!owner.queue) {
        team.own[0].counters.receivedBytes += bytes;
        plans.push(planReceive(this.atHome(given), network!.receive(owner.rank, label)));
        continue;
      }
      const sources = this.on(owner, given);
      plans.push(...this.planMoves(given, owner, 'home'));
      for (let rank = 0; rank < team.ranks; rank++) {
        if (rank !== owner.rank) plans.push(planSend(sources, network!.send(rank, label)));
      }
    }
    return this.submit(plans, after);
  }

  bringHome(region: Region): void {
    if (!this.submitting) this.gather(spansOf(region), AT_ONCE);
  }

  salvage(): void {
    if (this.gather(this.all, AT_ONCE).length > 0) this.team.network?.announceWriteBack();
  }

  outdate(region: Region): void {
    if (!this.submitting) this.directory.writeHome(spansOf(region));
  }

  async release(): Promise<void> {
    await Promise.all([...this.parts.values()].map((parts) => parts.release()));
  }

  private get all(): Spans {
    return spansOf({ start: 0, end: this.storage.size });
  }

  /** Both ends of a message come to it at the same place in this loop, which keeps their order. */
  private planExchange(wanted: readonly Spans[]): Plan[] {
    const { workers, own, network } = this.team;
    const plans: Plan[] = [];
    for (const taker of workers) {
      if (wanted[taker.index].length === 0) continue;
      for (const owner of taker.queue ? workers : own) {
        const given = intersect(wanted[taker.index], this.directory.owned[owner.index]);
        if (given.length === 0) continue;
        owner.counters.sentBytes += sizeOf(given);
        taker.counters.receivedBytes += sizeOf(given);
        const [sources, targets] = [owner, taker].map((each) => each.queue && this.on(each, given));
        const label = this.labelOf(given, `device ${taker.index}`);
        if (sources && targets) plans.push(...this.planMoves(given, owner, taker));
        else if (sources) plans.push(planSend(sources, network!.send(taker.rank, label)));
        else plans.push(planReceive(targets!, network!.receive(owner.rank, label)));
      }
    }
    return plans;
  }

  private planMoves(spans: Spans, from: Worker | 'home', to: Worker | 'home'): Plan[] {
    const { storage } = this;
    const sets =
      from === 'home'
        ? failingApart([{ start: 0, end: storage.size, storage }], spans)
        : this.parts.get(from)!.failingApart(spans);
    const at = (place: Worker | 'home', set: Spans): Region[] =>
      place === 'home' ? this.atHome(set) : this.on(place, set);
    return sets.map((set) => planMove(at(from, set), at(to, set)));
  }

  /** The totals of `planExchange`, without its pairs. */
  private countExchange(wanted: readonly Spans[]): void {
    const wantedOf = overlapCounter(wanted);
    for (const { index, counters } of this.team.workers) {
      counters.sentBytes += wantedOf(this.directory.owned[index]);
      counters.receivedBytes += sizeOf(wanted[index]);
    }
  }

  private submit(plans: readonly Plan[], after: Predecessors): Command[] {
    this.submitting = true;
    try {
      return plans.map((plan) => this.team.submitMove(plan, after));
    } finally {
      this.submitting = false;
    }
  }

  private labelOf(spans: Spans, taker: string): string {
    const place = `bytes ${spans[0].start} to ${spans.at(-1)!.end} of ${this.storage.size}`;
    return `${place} for ${taker} at command ${this.team.commands}`;
  }

  private on(worker: Worker, spans: Spans): Region[] {
    return this.parts.get(worker)!.regionsOf(spans);
  }

  private atHome(spans: Spans): Region[] {
    return spans.map(({ start, end }) => ({ storage: this.storage, start, end }));
  }
}
