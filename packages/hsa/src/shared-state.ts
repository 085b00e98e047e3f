/**
 * What all threads of the process share, so that a handle in a packet means the same to each.
 * Node hands environment data to every worker that is started later.
 */
import { randomInt } from 'node:crypto';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';

const KEY = 'tsycl/hsa 1';

export const MAX_SIGNALS = 2 ** 18;

export const STATE_ID_LIMIT = 2 ** 14;

interface SharedState {
  /** Tells this state from that of a thread which did not inherit it. */
  readonly id: number;
  readonly nextAddress: BigUint64Array;
  readonly nextQueueId: BigUint64Array;
  readonly nextSignal: Uint32Array;
  /** Counts every change that any thread could be waiting for. */
  readonly allChanges: Int32Array;
  readonly signalValues: BigInt64Array;
  readonly signalChanges: Int32Array;
  /** Odd while the signal exists. */
  readonly signalGenerations: Uint32Array;
}

/** Zeros that other threads can be given. Pages are committed only once they are touched. */
export function sharedArray<T>(
  Type: { new (buffer: SharedArrayBuffer): T; readonly BYTES_PER_ELEMENT: number },
  length: number,
): T {
  return new Type(new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT));
}

export const shared = (getEnvironmentData(KEY) as SharedState | undefined) ?? {
  id: randomInt(1, STATE_ID_LIMIT),
  nextAddress: sharedArray(BigUint64Array, 1),
  nextQueueId: sharedArray(BigUint64Array, 1),
  nextSignal: sharedArray(Uint32Array, 1),
  allChanges: sharedArray(Int32Array, 1),
  signalValues: sharedArray(BigInt64Array, MAX_SIGNALS),
  signalChanges: sharedArray(Int32Array, MAX_SIGNALS),
  signalGenerations: sharedArray(Uint32Array, MAX_SIGNALS),
};

setEnvironmentData(KEY, shared);

export const NOT_INHERITED =
  'A worker shares signals and queues only if tsycl/hsa was imported before it was started.';
