import { closeSync, openSync } from 'node:fs';
import { constants } from 'node:os';
import { performance } from 'node:perf_hooks';

/** Only this process's owner can open it. */
const LOCK_FILE = '/proc/self/fd';
const EXCLUSIVE_WITHOUT_BLOCKING = 2 | 4;
const POLL_MS = 2;
/** By then the holder is in a long build, or was stopped in a way that left its file open. */
const MAX_WAIT_MS = 10_000;

const neverChanges = new Int32Array(new SharedArrayBuffer(4));
let flock: (descriptor: number, operation: number) => number;
let held = false;

/**
 * Runs `action` once no other thread of the process runs one. Unrelated workers share no memory to
 * keep a mutex in, and Node closes a terminated worker's files, which frees this lock.
 */
export function aloneInProcess<T>(action: () => T): T {
  const descriptor = held ? undefined : openLockFile();
  if (descriptor === undefined) return action();
  try {
    acquire(descriptor);
    held = true;
    return action();
  } finally {
    held = false;
    closeSync(descriptor);
  }
}

/** Only Linux has it, and Node's permission model may deny it. */
function openLockFile(): number | undefined {
  try {
    return openSync(LOCK_FILE, 'r');
  } catch {
    return undefined;
  }
}

/** It polls, since a worker that blocks in a native call cannot be terminated. */
function acquire(descriptor: number): void {
  const koffi = require('koffi') as typeof import('koffi');
  flock ??= koffi.load(null).func('int flock(int, int)');
  const deadline = performance.now() + MAX_WAIT_MS;
  const isTaken = (): boolean =>
    flock(descriptor, EXCLUSIVE_WITHOUT_BLOCKING) !== 0 &&
    koffi.errno() === constants.errno.EWOULDBLOCK;
  while (isTaken() && performance.now() < deadline) Atomics.wait(neverChanges, 0, 0, POLL_MS);
}
