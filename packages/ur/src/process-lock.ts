import { closeSync, existsSync, openSync } from 'node:fs';
import { constants } from 'node:os';

/** Only this process's owner can open it. Linux alone has it. */
const LOCK_FILE = '/proc/self/fd';
const LOCK_EXCLUSIVE = 2;

let flock: (descriptor: number, operation: number) => number;
let held = false;

/**
 * Runs `action` while no other thread of the process runs one. Unrelated workers share no memory to
 * keep a mutex in, and Node closes a terminated worker's files, which frees this lock.
 */
export function aloneInProcess<T>(action: () => T): T {
  if (held || !existsSync(LOCK_FILE)) return action();
  const koffi = require('koffi') as typeof import('koffi');
  flock ??= koffi.load(null).func('int flock(int, int)');
  const descriptor = openSync(LOCK_FILE, 'r');
  try {
    while (flock(descriptor, LOCK_EXCLUSIVE) !== 0 && koffi.errno() === constants.errno.EINTR);
    held = true;
    return action();
  } finally {
    held = false;
    closeSync(descriptor);
  }
}
