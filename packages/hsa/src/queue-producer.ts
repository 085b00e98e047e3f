import { show } from '@tsycl/sycl/internal';
import { checkArgument, checkOptions, fitted } from './arguments';
import {
  checkSymbol,
  fitKernargs,
  storeKernargs,
  type KernargValue,
  type KernelSymbol,
} from './kernargs';
import {
  kernelDispatchPacket,
  PACKET_BYTES,
  PacketType,
  setKernargAddress,
  type Extent,
  type SignalOrHandle,
} from './packet';
import { Index, Ring, type RingMemory } from './ring';
import { NOT_INHERITED, shared } from './shared-state';
import { Signal } from './signal';
import { check, Status, type HsaError } from './status';
import { blockUntil, driveQueues, until, type WaitOptions } from './waiting';

/** Each slot has this much room for the `args` of `dispatch`, which are read before it is reused. */
export const KERNARG_BYTES_PER_SLOT = 512;

/** Whether many threads may write packets, or only one. */
export type QueueType = 'multi' | 'single';

/** What `queue.share()` gives, for `workerData` or `postMessage`. */
export interface SharedQueue {
  readonly id: bigint;
  readonly type: QueueType;
  /** @internal */
  readonly stateId: number;
  /** @internal */
  readonly ring: RingMemory;
  /** @internal */
  readonly doorbell: bigint;
  /** @internal */
  readonly kernargs: Uint8Array;
  /** @internal */
  readonly kernargsAddress: bigint;
}

/** What `dispatch` needs beyond the symbol. Give `args` or `kernargAddress`. */
export interface LaunchParameters {
  /** In work-items, as in a packet, and not in groups. */
  grid: Extent;
  group: Extent;
  /** A value for each of the symbol's parameters. */
  args?: readonly KernargValue[];
  /** In place of `args`: a kernarg segment that you have filled. */
  kernargAddress?: bigint;
  /** In bytes, on top of the kernel's own. */
  dynamicGroupMemory?: number;
  /** Of both fences. By default `system`. */
  scope?: 'agent' | 'system';
  barrier?: boolean;
  completionSignal?: SignalOrHandle;
}

/** The future of a packet. It settles once that and all earlier ones have completed, or cannot. */
export interface Completion extends PromiseLike<void> {
  /** The packet's id. */
  readonly id: bigint;
  /** Resolves to whether it completed in time, and rejects with the error that stopped the queue. */
  wait(options?: WaitOptions): Promise<boolean>;
  waitSync(options?: WaitOptions): boolean;
}

const LAUNCH_PARAMETERS = {
  grid: 'any',
  group: 'any',
  args: 'any',
  kernargAddress: 'any',
  dynamicGroupMemory: 'any',
  scope: ['agent', 'system'],
  barrier: 'boolean',
  completionSignal: 'any',
} as const;

/** The end of a queue that any thread can write packets to. */
export class QueueProducer {
  readonly id: bigint;
  readonly type: QueueType;
  /** In packets. */
  readonly size: number;
  /** The ring. The packet `id` is at byte `64 * (id % size)`. */
  readonly packets: SharedArrayBuffer;
  /** Store a packet's id here once its header is stored. */
  readonly doorbell: Signal;
  /** @internal */
  protected readonly ring: Ring;
  readonly #shared: SharedQueue;
  #lastAsyncSubmission: Promise<unknown> = Promise.resolve();

  constructor(queue: SharedQueue) {
    check(
      queue?.ring,
      Status.INVALID_QUEUE,
      () => `A QueueProducer takes what queue.share() gave, not ${show(queue)}.`,
    );
    check(queue.stateId === shared.id, Status.INVALID_QUEUE, NOT_INHERITED);
    this.#shared = queue;
    this.ring = new Ring(queue.ring);
    ({ id: this.id, type: this.type } = queue);
    this.size = this.ring.size;
    this.packets = queue.ring.packets;
    this.#checkRunning();
    this.doorbell = Signal.from(queue.doorbell);
  }

  /** Why the queue has stopped: a packet failed, or it was destroyed. It never recovers. */
  get error(): HsaError | undefined {
    return this.ring.error;
  }

  /** What another thread makes its own `QueueProducer` of. */
  share(): SharedQueue {
    return this.#shared;
  }

  /** It also lets this thread's queues advance, so that a loop around it ends. */
  loadReadIndex(): bigint {
    driveQueues();
    return this.ring.load(Index.Read);
  }

  loadWriteIndex(): bigint {
    return this.ring.load(Index.Write);
  }

  storeWriteIndex(value: bigint | number): void {
    this.ring.store(Index.Write, toId(value));
  }

  /** Returns the index from before, which is the id of the first packet reserved. */
  addWriteIndex(count: bigint | number): bigint {
    return Atomics.add(this.ring.memory.indices, Index.Write, toId(count));
  }

  /** Returns the index from before. */
  casWriteIndex(expected: bigint | number, value: bigint | number): bigint {
    const { indices } = this.ring.memory;
    return Atomics.compareExchange(indices, Index.Write, toId(expected), toId(value));
  }

  /** Resolves to whether the slot of that packet became free in time. */
  waitForSlot(id: bigint, options?: WaitOptions): Promise<boolean> {
    return until(this.ring.progress, () => this.#hasRoomFor(toId(id)), options);
  }

  waitForSlotSync(id: bigint, options?: WaitOptions): boolean {
    return blockUntil(this.ring.progress, () => this.#hasRoomFor(toId(id)), options);
  }

  /** The 64 bytes of a free slot, for writing a packet field by field, little-endian. */
  packetAt(id: bigint): DataView {
    return this.ring.viewOf(this.#checkFree(id));
  }

  /** Publishes the packet with one atomic store. `setup` is by default what the slot holds. */
  storeHeader(id: bigint, header: number, setup = this.packetAt(id).getUint16(2, true)): void {
    const fields = [fitted('u16', header, 'A header'), fitted('u16', setup, 'setup')] as const;
    this.ring.storeHeader(this.#checkFree(id), ...fields);
  }

  /** Reserves a slot, fills it and rings the doorbell. It blocks while the ring is full. */
  submit(packet: Uint8Array): Completion {
    checkPacket(packet);
    return this.#publish(this.#reserveSync(), packet);
  }

  /** `submit`, leaving the event loop free while the ring is full. Resolves to the packet's id. */
  async submitAsync(packet: Uint8Array): Promise<bigint> {
    checkPacket(packet);
    const copy = Uint8Array.from(packet);
    const submission = this.#lastAsyncSubmission.then(async () => {
      for (;;) {
        const id = this.#tryReserve();
        if (id !== undefined) return this.#publish(id, copy).id;
        await this.waitForSlot(this.loadWriteIndex());
      }
    });
    this.#lastAsyncSubmission = submission.catch(() => {});
    return submission;
  }

  /** Builds a dispatch packet, with the symbol's segment sizes, and does `submit`. */
  dispatch(symbol: KernelSymbol, parameters: LaunchParameters): Completion {
    checkSymbol(symbol);
    checkOptions(parameters, LAUNCH_PARAMETERS, 'a dispatch');
    const { args, kernargAddress, scope, dynamicGroupMemory = 0 } = parameters;
    const packet = kernelDispatchPacket({
      kernelObject: symbol.kernelObject,
      kernargAddress,
      grid: parameters.grid,
      group: parameters.group,
      privateSegmentSize: symbol.privateSegmentSize,
      groupSegmentSize:
        symbol.groupSegmentSize + fitted('u32', dynamicGroupMemory, 'dynamicGroupMemory'),
      acquire: scope,
      release: scope,
      barrier: parameters.barrier,
      completionSignal: parameters.completionSignal,
    });
    if (kernargAddress !== undefined) {
      checkArgument(args === undefined, 'A dispatch takes args or a kernargAddress, not both.');
      return this.submit(packet);
    }
    checkArgument(
      symbol.kernargSegmentSize <= KERNARG_BYTES_PER_SLOT,
      `Kernargs of over ${KERNARG_BYTES_PER_SLOT} bytes need a kernargAddress.`,
    );
    // A slot that is reserved must be filled, so all that can throw comes first.
    const values = fitKernargs(symbol, args ?? []);
    const id = this.#reserveSync();
    const offset = this.ring.slotOf(id) * KERNARG_BYTES_PER_SLOT;
    storeKernargs(symbol, new DataView(this.#shared.kernargs.buffer), offset, values);
    setKernargAddress(packet, this.#shared.kernargsAddress + BigInt(offset));
    return this.#publish(id, packet);
  }

  /** The future of the packet with this id. By default, of the last that was reserved. */
  completionOf(id: bigint = this.loadWriteIndex() - 1n): Completion {
    const { ring } = this;
    const last = fitted('i64', id, 'A packet id');
    const holds = (): boolean => {
      // Read first: the processor publishes what has completed before it stops.
      const { error } = ring;
      if (ring.load(Index.Completed) > last) return true;
      if (error) throw error;
      return false;
    };
    const wait = (options?: WaitOptions): Promise<boolean> => until(ring.progress, holds, options);
    return {
      id: last,
      wait,
      waitSync: (options) => blockUntil(ring.progress, holds, options),
      then: (onCompleted, onFailed) =>
        wait()
          .then(() => {})
          .then(onCompleted, onFailed),
    };
  }

  /** The index moves only once there is room, so a producer that waits leaves no hole in the ring. */
  #tryReserve(): bigint | undefined {
    for (let id; this.#hasRoomFor((id = this.loadWriteIndex()));)
      if (this.casWriteIndex(id, id + 1n) === id) return id;
    return undefined;
  }

  #reserveSync(): bigint {
    for (;;) {
      const id = this.#tryReserve();
      if (id !== undefined) return id;
      this.waitForSlotSync(this.loadWriteIndex());
    }
  }

  #publish(id: bigint, packet: Uint8Array): Completion {
    this.ring.storeBody(id, packet);
    this.ring.storeHeader(id, packet[0] | (packet[1] << 8), packet[2] | (packet[3] << 8));
    // Another producer's ring may get this packet run, and the queue destroyed, before this one.
    this.doorbell.storeUnlessDestroyed(id);
    return this.completionOf(id);
  }

  #hasRoomFor(id: bigint): boolean {
    this.#checkRunning();
    return this.ring.hasRoomFor(id);
  }

  #checkFree(given: bigint): bigint {
    const id = toId(given);
    checkArgument(
      this.#hasRoomFor(id),
      () => `The slot of packet ${id} still holds an earlier one. Call waitForSlot() first.`,
    );
    checkArgument(id >= this.ring.load(Index.Read), () => `Packet ${id} has been launched.`);
    return id;
  }

  #checkRunning(): void {
    const { error } = this.ring;
    if (error) throw error;
  }
}

function toId(value: bigint | number): bigint {
  return fitted('u64', value, "A queue's index");
}

function checkPacket(packet: Uint8Array): void {
  checkArgument(
    ArrayBuffer.isView(packet) && packet.length === PACKET_BYTES && packet.BYTES_PER_ELEMENT === 1,
    () => `A packet is a Uint8Array of ${PACKET_BYTES} bytes, not ${show(packet)}.`,
  );
  checkArgument(
    packet[0] !== PacketType.INVALID,
    'A packet of the type INVALID would hold up the queue for ever.',
  );
}
