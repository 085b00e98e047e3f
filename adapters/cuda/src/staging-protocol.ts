/**
 * What the main thread and the copying threads agree on. A transfer is cut into chunks, which are
 * numbered on from one transfer to the next and pass through pinned slots in turn. Each chunk takes
 * two steps: one side fills the slot, and the other empties it. A slot's counter of finished steps
 * is in pinned memory too, where both a thread and a stream can wait for it and advance it.
 */

export const CHUNK_BYTES = 4 * 2 ** 20;
/** A thread fills one slot while the device empties its other. */
export const SLOTS_PER_THREAD = 2;
/** Each counter has a cache line of its own. */
const COUNTER_BYTES = 64;

export interface Ring {
  readonly threads: number;
  /** Of the slots, which the counters follow. */
  readonly address: bigint;
}

export interface ThreadSetup {
  readonly ring: Ring;
  readonly position: number;
  /** Shared. It counts the threads that have started. */
  readonly started: Int32Array;
}

export interface Transfer {
  /** Of the pageable bytes. */
  readonly address: bigint;
  readonly size: number;
  readonly firstChunk: number;
  readonly toDevice: boolean;
}

export interface Chunk {
  readonly thread: number;
  /** Within the transfer. */
  readonly offset: number;
  readonly size: number;
  readonly slot: bigint;
  readonly counter: bigint;
  /** The counter's values at which the host's and the device's steps may start. */
  readonly hostStep: number;
  readonly deviceStep: number;
}

export function ringBytes(threads: number): number {
  return threads * SLOTS_PER_THREAD * (CHUNK_BYTES + COUNTER_BYTES);
}

export function chunksOf({ size, firstChunk, toDevice }: Transfer, ring: Ring): Chunk[] {
  const slots = ring.threads * SLOTS_PER_THREAD;
  return Array.from({ length: Math.ceil(size / CHUNK_BYTES) }, (_, k): Chunk => {
    const number = firstChunk + k;
    const [slot, fillStep] = [number % slots, 2 * Math.floor(number / slots)];
    return {
      thread: number % ring.threads,
      offset: k * CHUNK_BYTES,
      size: Math.min(CHUNK_BYTES, size - k * CHUNK_BYTES),
      slot: ring.address + BigInt(slot * CHUNK_BYTES),
      counter: ring.address + BigInt(slots * CHUNK_BYTES + slot * COUNTER_BYTES),
      hostStep: toDevice ? fillStep : fillStep + 1,
      deviceStep: toDevice ? fillStep + 1 : fillStep,
    };
  });
}
