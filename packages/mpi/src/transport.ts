/**
 * A communicator that moves bytes, fewer than 2^31 a call. As in MPI, messages with one peer and
 * tag keep their order, and all ranks start the collectives in one order.
 */
export interface Transport {
  readonly rank: number;
  readonly size: number;
  readonly greatestTag: number;
  send(bytes: Uint8Array, peer: number, tag: number): Promise<void>;
  receive(bytes: Uint8Array, peer: number, tag: number): Promise<void>;
  broadcast(bytes: Uint8Array, root: number): Promise<void>;
  /** `all` gets each rank's `own`. */
  allgather(own: Uint8Array, all: Uint8Array): Promise<void>;
  /** Rank r gets the r-th of each rank's equal pieces. */
  alltoall(pieces: Uint8Array, received: Uint8Array): Promise<void>;
}

/** For a process without MPI, whose only peer is itself. */
export class SoloTransport implements Transport {
  readonly rank = 0;
  readonly size = 1;
  readonly greatestTag = Infinity;
  /** By tag. At most one of the two has any. */
  private readonly sent = new Map<number, Uint8Array[]>();
  private readonly receivers = new Map<number, (bytes: Uint8Array) => void>();

  async send(bytes: Uint8Array, _peer: number, tag: number): Promise<void> {
    const receiver = this.receivers.get(tag);
    if (this.receivers.delete(tag)) receiver!(bytes);
    else this.sent.set(tag, [...(this.sent.get(tag) ?? []), bytes.slice()]);
  }

  receive(bytes: Uint8Array, _peer: number, tag: number): Promise<void> {
    return new Promise((resolve) => {
      const take = (message: Uint8Array): void => resolve(bytes.set(message));
      const waiting = this.sent.get(tag);
      if (waiting?.length === 1) this.sent.delete(tag);
      if (waiting) take(waiting.shift()!);
      else this.receivers.set(tag, take);
    });
  }

  async broadcast(): Promise<void> {}

  async allgather(own: Uint8Array, all: Uint8Array): Promise<void> {
    all.set(own);
  }

  alltoall(pieces: Uint8Array, received: Uint8Array): Promise<void> {
    return this.allgather(pieces, received);
  }
}
