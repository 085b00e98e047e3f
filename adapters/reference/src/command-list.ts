import { setImmediate } from 'node:timers';
import { performance } from 'node:perf_hooks';
import { Fifo, UrError, UrResult } from '@tsycl/ur';

/** How long commands run before timers and I/O get a turn. */
const TIME_SLICE_MS = 4;

/** A command that does its work in short steps. */
export class SteppedCommand {
  readonly profile = { submit: nanoseconds(), start: 0, end: 0 };
  complete = false;
  error?: UrError;
  callback?: (error?: UrError) => void;

  constructor(private readonly steps: Iterator<unknown>) {}

  step(): void {
    this.profile.start ||= nanoseconds();
    try {
      this.complete = this.steps.next().done === true;
    } catch (error) {
      this.error = new UrError(UrResult.ERROR_UNKNOWN, String(error));
      this.complete = true;
    }
    if (this.complete) this.profile.end = nanoseconds();
  }
}

/** Runs commands on the calling thread in submission order, which satisfies every wait list. */
export class CommandList {
  private readonly pending = new Fifo<SteppedCommand>();
  private readonly toNotify = new Fifo<SteppedCommand>();
  private scheduled = false;

  add(steps: Iterator<unknown>): SteppedCommand {
    const command = new SteppedCommand(steps);
    this.pending.push(command);
    this.schedule();
    return command;
  }

  finish(command: SteppedCommand): void {
    while (!command.complete) this.step();
  }

  workTowards(command: SteppedCommand): void {
    const deadline = performance.now() + TIME_SLICE_MS;
    while (!command.complete && performance.now() < deadline) this.step();
  }

  notify(command: SteppedCommand, callback: (error?: UrError) => void): void {
    command.callback = callback;
    if (command.complete) this.toNotify.push(command);
    this.schedule();
  }

  private step(): void {
    const command = this.pending.first!;
    command.step();
    if (!command.complete) return;
    this.pending.shift();
    if (command.callback) this.toNotify.push(command);
  }

  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.runSlice();
    });
  }

  private runSlice(): void {
    const deadline = performance.now() + TIME_SLICE_MS;
    while (this.pending.length > 0 && performance.now() < deadline) this.step();
    if (this.pending.length > 0) this.schedule();
    for (let command; (command = this.toNotify.shift());) command.callback?.(command.error);
  }
}

function nanoseconds(): number {
  return Math.round(performance.now() * 1e6);
}
