import { planCopy, Storage, type Region } from '@tsycl/runtime';
import { intersect, type Span, type Spans } from './spans';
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
        const kept = intersect(valid, [old]);
        const pieces = kept.map((each) => ({
          source: within(old, each),
          target: within(part, each),
        }));
        if (pieces.length > 0) this.team.submit(planCopy(pieces, queue), AT_ONCE);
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

  /** The bytes whose last writer failed with an error that the user has had. */
  lost(): Spans {
    return this.parts.flatMap(({ start: base, storage }) =>
      (storage?.contents.slice(0, storage.size) ?? [])
        .filter(({ value }) => value.writer?.failure?.delivered)
        .map(({ start, end }) => ({ start: base + start, end: base + end })),
    );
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

function within(part: Part, { start, end }: Span): Region {
  return { storage: part.storage!, start: start - part.start, end: end - part.start };
}
