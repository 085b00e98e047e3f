/** Which bytes of a buffer noInit has left without a value. */
import type { Access } from '../memory/coherence';
import type { Storage } from '../memory/storage';

interface Marks {
  /** 1 for each such byte. Launches update it as they run. */
  readonly bytes: Uint8Array;
  /** What `Storage.writes` is for as long as only checked launches write. */
  writes: number;
}

const marks = new WeakMap<Storage, Marks>();

/**
 * The marks that a launch with these accesses must keep. Any other command that writes to the
 * storage, or the host, might have set any byte, so the marks are dropped then. A distributed
 * queue's writes reach the storage too late to count.
 */
export function unwrittenBytes(
  storage: Storage,
  discards: boolean,
  accesses: readonly Access[],
): Uint8Array | undefined {
  if (storage.borrowed || storage.spread || marks.get(storage)?.writes !== storage.writes)
    marks.delete(storage);
  if (discards && !marks.has(storage)) {
    marks.set(storage, { bytes: new Uint8Array(storage.size), writes: storage.writes });
  }
  const current = marks.get(storage);
  if (!current) return undefined;
  current.writes += accesses.filter(
    (access) => access.storage === storage && access.writes && access.start < access.end,
  ).length;
  return current.bytes;
}
