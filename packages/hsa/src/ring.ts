/** The shared memory of a queue, as any thread sees it. */
import { Changes } from './changes';
import { PACKET_BYTES, PacketType } from './packet';
import { sharedArray } from './shared-state';
import { HsaError } from './status';

export const [MIN_QUEUE_SIZE, MAX_QUEUE_SIZE] = [64, 2 ** 16];

const MESSAGE_BYTES = 4096;

/** Positions in `indices`, a cache line apart. Every packet below `Completed` has completed. */
export enum Index {
  Write = 0,
  Read = 8,
  Completed = 16,
}

enum Word {
  Progress,
  Status,
  MessageLength,
}

export interface RingMemory {
  readonly packets: SharedArrayBuffer;
  readonly indices: BigUint64Array;
  readonly words: Int32Array;
  readonly message: Uint8Array;
}

export class Ring {
  readonly size: number;
  /** Announced when the processor moves an index, or stops. */
  readonly progress: Changes;
  private readonly bytes: Uint8Array;
  private readonly words: Uint32Array;

  constructor(readonly memory: RingMemory) {
    this.size = memory.packets.byteLength / PACKET_BYTES;
    this.progress = new Changes(memory.words, Word.Progress);
    this.bytes = new Uint8Array(memory.packets);
    this.words = new Uint32Array(memory.packets);
  }

  static create(size: number): Ring {
    const ring = new Ring({
      packets: new SharedArrayBuffer(size * PACKET_BYTES),
      indices: sharedArray(BigUint64Array, Index.Completed + 1),
      words: sharedArray(Int32Array, Word.MessageLength + 1),
      message: sharedArray(Uint8Array, MESSAGE_BYTES),
    });
    for (let slot = 0; slot < size; slot++) ring.bytes[slot * PACKET_BYTES] = PacketType.INVALID;
    return ring;
  }

  load(index: Index): bigint {
    return Atomics.load(this.memory.indices, index);
  }

  store(index: Index, value: bigint): void {
    Atomics.store(this.memory.indices, index, value);
  }

  hasRoomFor(id: bigint): boolean {
    return id - this.load(Index.Read) < this.size;
  }

  slotOf(id: bigint): number {
    return Number(BigInt.asUintN(32, id)) & (this.size - 1);
  }

  viewOf(id: bigint): DataView {
    return new DataView(this.memory.packets, this.offsetOf(id), PACKET_BYTES);
  }

  /** All but the header and the 16 bits after it. */
  storeBody(id: bigint, packet: Uint8Array): void {
    this.bytes.set(packet.subarray(4), this.offsetOf(id) + 4);
  }

  storeHeader(id: bigint, header: number, setup: number): void {
    Atomics.store(this.words, this.offsetOf(id) / 4, header | (setup << 16));
  }

  isPublished(id: bigint): boolean {
    return (Atomics.load(this.words, this.offsetOf(id) / 4) & 0xff) !== PacketType.INVALID;
  }

  /** Clears the slot, so that a producer need not zero reserved fields, and hands it back. */
  consume(id: bigint): void {
    const offset = this.offsetOf(id);
    this.bytes.fill(0, offset + 4, offset + PACKET_BYTES);
    this.storeHeader(id, PacketType.INVALID, 0);
    this.store(Index.Read, id + 1n);
  }

  /** Why the queue has stopped for good, if it has. */
  get error(): HsaError | undefined {
    const { words, message } = this.memory;
    const status = Atomics.load(words, Word.Status);
    if (status === 0) return undefined;
    return new HsaError(
      status,
      Buffer.from(message.slice(0, words[Word.MessageLength])).toString(),
    );
  }

  /** For the processor, once. */
  stop(error: HsaError): void {
    const { words, message } = this.memory;
    const text = Buffer.from(error.message).subarray(0, MESSAGE_BYTES);
    message.set(text);
    words[Word.MessageLength] = text.length;
    Atomics.store(words, Word.Status, error.status);
    this.progress.announce();
  }

  private offsetOf(id: bigint): number {
    return this.slotOf(id) * PACKET_BYTES;
  }
}
