import { performance } from 'node:perf_hooks';
import { setImmediate, setTimeout } from 'node:timers';
import { Fifo } from './fifo';
import type { UrError } from './result';

export interface PolledEvent {
  /** Events that share a lane complete in the order in which they are watched. */
  readonly lane: object;
  callback?: (error?: UrError) => void;
  /** Throws a UrError if the command failed. */
  isComplete(): boolean;
}

/**
 * Supplies `eventSetCallback` for a driver whose events can be queried. Unlike a blocking wait on
 * one of Node's threads, polling neither holds up file I/O nor keeps Ctrl-C from ending the process.
 */
export class EventPoller {
  private readonly lanes = new Map<object, Fifo<PolledEvent>>();
  private scheduled = false;
  private lastNews = 0;

  /** After `busyMs` without news, polling slows from every turn of the event loop to a 1 ms timer. */
  constructor(private readonly busyMs = 5) {}

  watch(event: PolledEvent, callback: (error?: UrError) => void): void {
    event.callback = callback;
    let lane = this.lanes.get(event.lane);
    if (!lane) this.lanes.set(event.lane, (lane = new Fifo()));
    lane.push(event);
    if (this.scheduled) return;
    this.lastNews = performance.now();
    this.schedule();
  }

  forget(event: PolledEvent): void {
    if (!event.callback) return;
    event.callback = undefined;
    const lane = this.lanes.get(event.lane);
    while (lane?.first && !lane.first.callback) lane.shift();
  }

  private schedule(): void {
    this.scheduled = true;
    if (performance.now() - this.lastNews < this.busyMs) setImmediate(this.poll);
    else setTimeout(this.poll, 1);
  }

  private readonly poll = (): void => {
    try {
      for (const [key, lane] of [...this.lanes]) {
        for (let left = lane.length; left > 0 && this.reportFirst(lane); left--) {
          this.lastNews = performance.now();
        }
        if (lane.length === 0) this.lanes.delete(key);
      }
    } finally {
      this.scheduled = false;
      if (this.lanes.size > 0) this.schedule();
    }
  };

  private reportFirst(lane: Fifo<PolledEvent>): boolean {
    const event = lane.first;
    if (!event) return false;
    let failure: UrError | undefined;
    try {
      if (event.callback && !event.isComplete()) return false;
    } catch (error) {
      failure = error as UrError;
    }
    lane.shift();
    event.callback?.(failure);
    return true;
  }
}
