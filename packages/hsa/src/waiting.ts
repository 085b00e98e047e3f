/** Blocking and awaitable waits for a condition on shared memory. */
import { performance } from 'node:perf_hooks';
import { clearTimeout, setTimeout } from 'node:timers';
import { show } from '@tsycl/sycl/internal';
import { checkArgument, checkOptions } from './arguments';
import { Changes } from './changes';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Devices cannot wake a sleeper, so it polls them, with pauses of this share of the time waited. */
const PAUSE_SHARE = 1 / 16;
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [0.05, 1];

/** How long a wait may last, and whether it sleeps or spins. */
export interface WaitOptions {
  /** By default there is no limit. */
  timeoutMs?: number;
  /** An `active` blocking wait spins where it would sleep. */
  state?: 'blocked' | 'active';
}

/** What a thread must keep going while it blocks: the processor of a queue that it created. */
export interface Driven {
  /**
   * Does what can be done without waiting, and returns whether a device is still busy. With
   * `mustEnd`, throws if that work cannot end without the event loop.
   */
  drive(mustEnd: boolean): boolean;
}

export const driven = new Set<Driven>();

export function driveQueues(mustEnd = false): boolean {
  let busy = false;
  for (const each of driven) if (each.drive(mustEnd)) busy = true;
  return busy;
}

/** Returns whether the condition held in time. */
export function blockUntil(
  changes: Changes,
  holds: () => boolean,
  options: WaitOptions = {},
): boolean {
  const start = performance.now();
  const deadline = start + timeoutOf(options);
  if (holds()) return true;
  for (;;) {
    // Any doorbell or dependency may give this thread's queues work.
    const watched = driven.size > 0 ? Changes.ofEverything : changes;
    const seen = watched.count;
    if (holds()) return true;
    const busy = driveQueues(deadline === Infinity);
    if (holds()) return true;
    const now = performance.now();
    if (now >= deadline) return false;
    const pause = busy ? Math.min((now - start) * PAUSE_SHARE, LONGEST_PAUSE_MS) : Infinity;
    if (options.state !== 'active' && pause >= SHORTEST_PAUSE_MS)
      watched.sleep(seen, Math.min(pause, deadline - now));
  }
}

/** `blockUntil` for the event loop, which it keeps alive. */
export async function until(
  changes: Changes,
  holds: () => boolean,
  options: WaitOptions = {},
): Promise<boolean> {
  const deadline = performance.now() + timeoutOf(options);
  for (;;) {
    const seen = changes.count;
    if (holds()) return true;
    const left = deadline - performance.now();
    if (left <= 0) return false;
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        changes.forget(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(left, LONGEST_TIMER_MS));
      changes.listen(seen, wake);
    });
  }
}

function timeoutOf(options: WaitOptions): number {
  checkOptions(options, { timeoutMs: 'any', state: ['blocked', 'active'] }, 'a wait');
  const { timeoutMs = Infinity } = options;
  checkArgument(
    typeof timeoutMs === 'number' && timeoutMs >= 0,
    () => `timeoutMs must be a number that is not negative, not ${show(timeoutMs)}.`,
  );
  return timeoutMs;
}
