import { writeSync } from 'node:fs';
import { setImmediate } from 'node:timers';
import { isMainThread } from 'node:worker_threads';
import type { Fault } from '@tsycl/compiler';
import { KernelFault } from '../errors';

/** What a failed work-item does to the program. */
export interface FaultPolicy {
  readonly onAssert: 'abort' | 'throw' | 'off';
  readonly onFault: 'throw' | 'abort';
}

/** Aborts, or throws for the command to fail with. */
export function reportFault(fault: Fault, { onAssert, onFault }: FaultPolicy): never {
  if ((fault.assertion ? onAssert : onFault) === 'abort') abort(`${fault.message}\n`);
  throw new KernelFault(fault.message, { ...fault, ...fault.access, ...fault.assertion });
}

/** Returns only if the program handles SIGABRT itself, or in a worker while the signal is on its way. */
export function abort(message: string): void {
  writeToStderr(message);
  // Windows has no SIGABRT to send, and a worker may not call abort.
  if (process.platform === 'win32') {
    if (isMainThread) process.abort();
    process.kill(process.pid, 'SIGKILL');
  }
  process.kill(process.pid, 'SIGABRT');
  // A driver's signal handler may have swallowed it. This is certain, but prints a native stack.
  if (isMainThread && process.listenerCount('SIGABRT') === 0) process.abort();
  // A listener does not keep the event loop alive, and runs only if that polls once more.
  setImmediate(() => setImmediate(() => {}));
}

/** `process.stderr` may still hold part of a message when the process dies. */
export function writeToStderr(text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(2, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
    }
  }
}
