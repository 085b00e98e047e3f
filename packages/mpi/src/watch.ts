/**
 * Finds ranks that wait for something that will never come. A rank that ends, or that stops to write
 * a buffer back, tells the others how much it has asked for. The second matters when an exception
 * leaves an `await using` on one rank alone.
 */
import type { Channel, Operation, OperationKind } from './channel';
import type { Communicator } from './communicator';
import type { Request } from './requests';

/** What each kind of operation pairs with at the other end. */
const COUNTERPARTS: Record<OperationKind, OperationKind> = {
  send: 'receive',
  receive: 'send',
  collective: 'collective',
};
const KINDS = Object.keys(COUNTERPARTS) as OperationKind[];

/** Epochs that mean more than a count of write-backs. */
const ENDED = Infinity;
const BROKEN = -1;

const WORLD = 1;

interface Note {
  readonly epoch: number;
  /** By channel and kind: the sender's operations with the rank that gets the note. */
  readonly counts: Float64Array;
}

export class Watch {
  /** Another rank has found that the job cannot go on. */
  brokenElsewhere = false;
  /** The latest from each rank. */
  private readonly notes = new Map<number, Note>();
  private outgoing: Request[] = [];
  private incoming?: Request;
  private ended = 0;

  constructor(
    private readonly control: Communicator,
    private readonly anySource: number,
    private readonly channels: readonly [queues: Channel, world: Channel],
  ) {}

  get allHaveEnded(): boolean {
    return this.ended === this.control.size - 1 && this.outgoing.length === 0;
  }

  announceWriteBack(): void {
    for (const channel of this.channels) channel.epoch++;
    this.announce(this.channels[0].epoch);
  }

  announceEnd(): void {
    this.announce(ENDED);
  }

  announceBreak(): void {
    this.announce(BROKEN);
  }

  readNotes(): void {
    const { control } = this;
    this.outgoing = this.outgoing.filter((request) => !request.isComplete());
    while (this.ended < control.size - 1) {
      const bytes = 8 * (2 + this.channels.length * KINDS.length);
      this.incoming ??= control.start('MPI_Irecv', new Uint8Array(bytes), this.anySource, 0);
      if (!this.incoming.isComplete()) return;
      const numbers = new Float64Array(this.incoming.memory[0].buffer);
      const [rank, epoch] = numbers;
      this.incoming = undefined;
      if (epoch === BROKEN) this.brokenElsewhere = true;
      else this.notes.set(rank, { epoch, counts: numbers.subarray(2) });
      if (epoch === ENDED) this.ended++;
    }
  }

  /** Says what this rank waits for in vain, if anything. */
  findVainWait(): string | undefined {
    if (this.notes.size === 0) return undefined;
    for (const [position, { open }] of this.channels.entries()) {
      for (const operation of open) {
        const peers = operation.peer === undefined ? [...this.notes.keys()] : [operation.peer];
        const peer = peers.find((each) => this.isMissedBy(each, position, operation));
        if (peer === undefined) continue;
        const deed =
          this.notes.get(peer)!.epoch === ENDED ? 'has ended' : 'is disposing of a buffer';
        const verb = operation.kind === 'collective' ? 'for' : `to ${operation.kind}`;
        return `Rank ${peer} ${deed}, while rank ${this.control.rank} waits on it ${verb} ${operation.label}.`;
      }
    }
    return undefined;
  }

  /** Once all have ended: a rank whose messages this one never asked for. */
  findUnheard(): number | undefined {
    const unheard = ([peer]: [number, Note]): boolean =>
      this.channels.some(
        (channel, k) => this.countAt(peer, k, 'send') > channel.count('receive', peer),
      );
    return [...this.notes].find(unheard)?.[0];
  }

  private isMissedBy(peer: number, channel: number, { kind, position, epoch }: Operation): boolean {
    const note = this.notes.get(peer);
    // The program's own messages may span a write-back, once both ranks have come to that.
    if (channel === WORLD && kind !== 'collective') epoch = this.channels[WORLD].epoch;
    return (
      !!note && epoch < note.epoch && position >= this.countAt(peer, channel, COUNTERPARTS[kind])
    );
  }

  private countAt(peer: number, channel: number, kind: OperationKind): number {
    return this.notes.get(peer)!.counts[channel * KINDS.length + KINDS.indexOf(kind)];
  }

  private announce(epoch: number): void {
    const { control } = this;
    for (let peer = 0; peer < control.size; peer++) {
      if (peer === control.rank) continue;
      const counts = this.channels.flatMap((channel) =>
        KINDS.map((kind) => channel.count(kind, kind === 'collective' ? undefined : peer)),
      );
      const note = new Uint8Array(Float64Array.of(control.rank, epoch, ...counts).buffer);
      this.outgoing.push(control.start('MPI_Isend', note, peer, 0));
    }
    this.readNotes();
  }
}
