import { intersect, subtract, union, type Spans } from './spans';

/**
 * Who has which bytes of one storage, as of the last submitted command. Every rank keeps the same
 * directory, so all know what to exchange without asking. It has sets for each worker, and no list
 * of holders for each byte, so that a buffer that everyone reads is planned in linear time too.
 */
export class Directory {
  /** By worker: the bytes that are valid in its parts. */
  readonly held: Spans[];
  /** By worker: those among them that it wrote. It is the one to send them. */
  readonly owned: Spans[];

  /** `home` is valid in the storage itself, on every rank. Nothing has written `zero`. */
  constructor(
    workers: number,
    public home: Spans,
    private zero: Spans,
  ) {
    this.held = Array<Spans>(workers).fill([]);
    this.owned = [...this.held];
  }

  /** Notes that the worker gets what it lacks of `needed`, and says where from. */
  supply(worker: number, needed: Spans): { fromHome: Spans; fromOwners: Spans } {
    const missing = subtract(subtract(needed, this.held[worker]), this.zero);
    this.held[worker] = union([this.held[worker], missing]);
    return { fromHome: intersect(missing, this.home), fromOwners: subtract(missing, this.home) };
  }

  /** Notes that home gets what it lacks of `needed`, and gives that. */
  supplyHome(needed: Spans): Spans {
    const missing = subtract(subtract(needed, this.home), this.zero);
    this.home = union([this.home, missing]);
    return missing;
  }

  /** `writes` has each worker's. */
  write(writes: readonly Spans[]): void {
    const written = union(writes);
    if (written.length === 0) return;
    this.outdate(written);
    writes.forEach((spans, worker) => {
      this.held[worker] = union([this.held[worker], spans]);
      this.owned[worker] = union([this.owned[worker], spans]);
    });
  }

  writeHome(written: Spans): void {
    this.outdate(written);
    this.home = union([this.home, written]);
  }

  private outdate(written: Spans): void {
    for (const sets of [this.held, this.owned]) {
      sets.forEach((spans, worker) => (sets[worker] = subtract(spans, written)));
    }
    this.home = subtract(this.home, written);
    this.zero = subtract(this.zero, written);
  }
}
