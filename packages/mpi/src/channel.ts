/**
 * Messages of any length, matched in the order in which the program asks for them, whenever their
 * data becomes ready. Each says what it is, so ranks that disagree get an error and not wrong bytes.
 */
import type { Move } from '@tsycl/distributed';
import { SyclError } from '@tsycl/runtime';
import type { Transport } from './transport';

/** MPI counts in an `int`, and may copy a whole piece in one call, which holds up the event loop. */
export const PIECE_BYTES = 2 ** 23;
const HEADER_BYTES = 128;
/** A collective's first round carries this much of each rank's data. */
export const INLINE_BYTES = 128;

/** For the messages within a collective. Each other message has a tag of its own. */
export const COLLECTIVE_TAG = 0;

export type OperationKind = 'send' | 'receive' | 'collective';

/** Something that the program has asked for, and that has not ended. */
export interface Operation {
  readonly kind: OperationKind;
  /** Unset for a collective. */
  readonly peer?: number;
  /** Its position among those of its kind and peer. */
  readonly position: number;
  readonly label: string;
  /** What `Channel.epoch` was when it was asked for. */
  readonly epoch: number;
  cancel?(error: Error): void;
}

/** The ranks did not ask for the same thing. */
export class Mismatch extends SyclError {
  constructor(message: string) {
    super('invalid', message);
  }
}

export class Channel {
  readonly open = new Set<Operation>();
  epoch = 0;
  private readonly counts = new Map<string, number>();
  private lastCollective: Promise<unknown> = Promise.resolve();
  private cancellation?: Error;

  constructor(readonly transport: Transport) {}

  /** How many such operations have been asked for. */
  count(kind: OperationKind, peer?: number): number {
    return this.counts.get(`${kind} ${peer}`) ?? 0;
  }

  send(peer: number, label: string): Move {
    const { transport } = this;
    return this.reserve('send', peer, label, async (position, bytes: Uint8Array) => {
      const tag = 1 + (position % transport.greatestTag);
      await transport.send(headerOf(label, bytes.length), peer, tag);
      for (const piece of piecesOf(bytes)) await transport.send(piece, peer, tag);
    });
  }

  receive(peer: number, label: string): Move {
    const { transport } = this;
    return this.reserve('receive', peer, label, async (position, bytes: Uint8Array) => {
      const tag = 1 + (position % transport.greatestTag);
      const header = new Uint8Array(HEADER_BYTES);
      await transport.receive(header, peer, tag);
      if (Buffer.compare(header, headerOf(label, bytes.length)) === 0) {
        for (const piece of piecesOf(bytes)) await transport.receive(piece, peer, tag);
        return;
      }
      // The sender would otherwise wait for ever.
      const sent = readHeader(header);
      for (let left = sent.bytes; left > 0; left -= PIECE_BYTES)
        await transport.receive(new Uint8Array(Math.min(left, PIECE_BYTES)), peer, tag);
      throw new Mismatch(
        `Rank ${peer} sent ${sent.label}, where rank ${transport.rank} expected ${label}.`,
      );
    });
  }

  /**
   * The function that it returns waits for the earlier collectives, checks that all ranks have the
   * same label, and calls `rest` with each rank's `inline` bytes.
   */
  collective<T>(
    label: string,
  ): (inline: Uint8Array, rest: (all: Uint8Array[]) => T | Promise<T>) => Promise<T> {
    const previous = this.lastCollective;
    let passTurn: () => void;
    this.lastCollective = new Promise<void>((resolve) => (passTurn = resolve));
    return this.reserve(
      'collective',
      undefined,
      label,
      async (_, inline: Uint8Array, rest: (all: Uint8Array[]) => T | Promise<T>) => {
        try {
          await previous;
          return await rest(await this.agree(label, inline));
        } finally {
          passTurn();
        }
      },
    );
  }

  /** Rejects all that is open, and all that is asked for from now on. */
  cancel(error: Error): void {
    this.cancellation = error;
    for (const operation of this.open) operation.cancel?.(error);
  }

  private async agree(label: string, inline: Uint8Array): Promise<Uint8Array[]> {
    const { rank, size } = this.transport;
    const own = new Uint8Array(HEADER_BYTES + INLINE_BYTES);
    const header = headerOf(label, inline.length);
    own.set(header);
    own.set(inline, HEADER_BYTES);
    const all = new Uint8Array(size * own.length);
    await this.transport.allgather(own, all);
    return Array.from({ length: size }, (_, peer) => {
      const theirs = all.subarray(peer * own.length);
      if (Buffer.compare(theirs.subarray(0, HEADER_BYTES), header) === 0)
        return theirs.subarray(HEADER_BYTES, HEADER_BYTES + inline.length);
      throw new Mismatch(
        `Rank ${peer} asked for ${readHeader(theirs).label}, where rank ${rank} asked for ${label}.`,
      );
    });
  }

  private reserve<A extends unknown[], T>(
    kind: OperationKind,
    peer: number | undefined,
    label: string,
    run: (position: number, ...args: A) => Promise<T>,
  ): (...args: A) => Promise<T> {
    const position = this.count(kind, peer);
    const operation: Operation = { kind, peer, position, label, epoch: this.epoch };
    this.counts.set(`${kind} ${peer}`, position + 1);
    this.open.add(operation);
    return (...args) =>
      new Promise<T>((resolve, reject) => {
        operation.cancel = reject;
        if (this.cancellation) reject(this.cancellation);
        else run(position, ...args).then(resolve, reject);
      }).finally(() => this.open.delete(operation));
  }
}

export function* piecesOf(bytes: Uint8Array, size = PIECE_BYTES): Iterable<Uint8Array> {
  for (let start = 0; start < bytes.length; start += size)
    yield bytes.subarray(start, start + size);
}

function headerOf(label: string, bytes: number): Uint8Array {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeDoubleLE(bytes);
  header.write(label, 8);
  return header;
}

function readHeader({ buffer, byteOffset }: Uint8Array): { label: string; bytes: number } {
  const header = Buffer.from(buffer, byteOffset, HEADER_BYTES);
  return { bytes: header.readDoubleLE(), label: header.toString('utf8', 8).replace(/\0+$/, '') };
}
