import {
  accessOn,
  NO_WORK,
  planCopy,
  State,
  Storage,
  type Command,
  type Region,
} from '@tsycl/runtime';
import { intersect, subtract, union, type Span, type Spans } from './spans';
import { AT_ONCE, type Team, type Worker } from './team';

/** The widest element. A part starts at a multiple of it, so that any view of the bytes is aligned. */
const ALIGNMENT = 8;
const FREED = 'A part of a distributed buffer that was freed';

interface Part extends Span {
  /** Unset in a dry run. */
  readonly storage?: Storage;
}

/** The memory in which one worker keeps its bytes of one storage. Positions are that storage's. */
export class Parts {
  /** In ascending order, and apart. */
  private parts: Part[] = [];
  private readonly freeing = new Set<Promise<void>>();

  constructor(
    private readonly team: Team,
    private readonly worker: Worker,
  ) {}

  /** Sees to it that one part covers the span. `valid` are the bytes that must survive. */
  reserve(span: Span, valid: Spans): void {
    if (this.covering(span)) return;
    const aligned = span.start - (span.start % ALIGNMENT);
    const replaced = this.parts.filter(({ start, end }) => start < span.end && aligned < end);
    const start = Math.min(aligned, replaced[0]?.start ?? Infinity);
    const end = Math.max(span.end, replaced.at(-1)?.end ?? 0);
    const { queue, counters } = this.worker;
    const part = { start, end, storage: queue && new Storage(end - start) };
    if (queue) {
      // Memory must run out here, and not once another chunk of the command has started.
      part.storage!.memoryOn(queue.device);
      part.storage!.pin(queue.device);
      for (const old of replaced) {
        for (const kept of failingApart([old], valid)) {
          const pieces = kept.map((each) => ({
            source: within(old, each),
            target: within(part, each),
          }));
          this.team.submitMove(planCopy(pieces, queue), AT_ONCE);
        }
      }
    }
    counters.allocatedBytes += end - start;
    counters.peakBytes = Math.max(counters.peakBytes, counters.allocatedBytes);
    this.free(replaced);
    this.parts = [...this.parts, part].sort((a, b) => a.start - b.start);
  }

  /** Of a span that was reserved. */
  regionOf(span: Span): Region {
    return within(this.covering(span)!, span);
  }

  /** Of bytes that may lie in several parts. */
  regionsOf(spans: Spans): Region[] {
    return this.parts.flatMap((part) => intersect(spans, [part]).map((each) => within(part, each)));
  }

  failingApart(spans: Spans): Spans[] {
    return failingApart(this.parts, spans);
  }

  /** Clears the failure of all bytes but those that `matter`. */
  forgetFailures(matter: () => Spans): void {
    const failed = runsOf(this.parts, this.parts).filter(({ writer }) => writer?.failure);
    if (failed.length === 0) return;
    const { device } = this.worker.queue!;
    const accesses = this.regionsOf(subtract(union([failed]), matter())).map((region) =>
      accessOn(device, region, true, true),
    );
    this.team.submit({ work: NO_WORK, accesses }, AT_ONCE);
  }

  async release(): Promise<void> {
    this.free(this.parts);
    await Promise.all(this.freeing);
  }

  private covering(span: Span): Part | undefined {
    return this.parts.find(({ start, end }) => start <= span.start && span.end <= end);
  }

  private free(parts: readonly Part[]): void {
    this.parts = this.parts.filter((part) => !parts.includes(part));
    for (const { start, end, storage } of parts) {
      this.worker.counters.allocatedBytes -= end - start;
      if (!storage) continue;
      const freed: Promise<void> = storage
        .retire(FREED)
        .then(() => void this.freeing.delete(freed));
      this.freeing.add(freed);
    }
  }
}

/** Cuts the spans into sets that can only fail whole, so that copying each by itself spoils no good bytes. */
export function failingApart(parts: readonly Part[], spans: Spans): Spans[] {
  const sets = new Map<Command | undefined, Span[]>();
  for (const { start, end, writer } of runsOf(parts, spans)) {
    const doubtful = writer && (writer.state < State.Done || writer.failure) ? writer : undefined;
    if (!sets.has(doubtful)) sets.set(doubtful, []);
    sets.get(doubtful)!.push({ start, end });
  }
  return [...sets.values()].map((set) => union([set]));
}

/** The spans, cut wherever their last writer may change. */
function runsOf(parts: readonly Part[], spans: Spans): (Span & { writer?: Command })[] {
  return parts.flatMap((part) =>
    intersect(spans, [part])
      .flatMap(
        ({ start, end }) =>
          part.storage?.contents.slice(start - part.start, end - part.start) ?? [],
      )
      .map(({ start, end, value: { writer } }) => ({
        start: part.start + start,
        end: part.start + end,
        writer,
      })),
  );
}

function within(part: Part, { start, end }: Span): Region {
  return { storage: part.storage!, start: start - part.start, end: end - part.start };
}
