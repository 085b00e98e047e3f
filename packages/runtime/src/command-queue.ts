import type { NativeHandle, QueueHandle } from '@tsycl/ur';
import { Streak } from './bursts/streak';
import { submitPlan, type Placement, type Plan } from './commands/plan';
import type { Device } from './devices/device';
import { releaseOrWarn } from './devices/releasing';
import { SyclError } from './errors';
import type { FaultPolicy } from './faults/report';
import { addToBacklog } from './graph/backlog';
import { poll, settleNow } from './graph/blocking-wait';
import type { Command } from './graph/command';
import type { AsyncHandler, Failure } from './graph/failure';
import { tracer } from './trace/tracer';

/** A program that never yields to the event loop still has finished commands retired this often. */
const SUBMISSIONS_PER_POLL = 256;

export interface QueueSettings extends FaultPolicy {
  readonly inOrder: boolean;
  readonly profiling: boolean;
  readonly asyncHandler?: AsyncHandler;
}

const collected = new FinalizationRegistry<Placement>(({ device, handle }) =>
  releaseOrWarn(() => device.releaseQueue(handle)),
);

/** The commands of one queue, and the errors that they have left undelivered. */
export class CommandQueue implements Placement {
  readonly handle: QueueHandle;
  /** Each with the number of submissions that it stands for. */
  private readonly pending = new Map<Command, number>();
  private backlog = 0;
  private readonly failures = new Set<Failure>();
  private last?: Command;
  private sinceLastPoll = 0;
  private streak?: Streak;

  constructor(
    readonly device: Device,
    readonly settings: QueueSettings,
    native?: NativeHandle,
  ) {
    this.handle =
      native !== undefined
        ? device.adoptQueue(native)
        : device.createQueue(settings.inOrder, settings.profiling);
    collected.register(this, { device, handle: this.handle });
  }

  /** Checks and stand-ins are a matter of each launch, as profiles and traces are. */
  get allowsStreaks(): boolean {
    const { device, settings } = this;
    const watched = device.checks || device.adapter.deviceSelectBinary || settings.profiling;
    return settings.inOrder && !watched && !tracer;
  }

  /** Called once, and only if the queue `allowsStreaks`. */
  followStreaks(onEnd: () => void): Streak {
    return (this.streak = new Streak(this, onEnd));
  }

  /** What the next command comes after, besides its data. */
  predecessors(events: readonly Command[]): readonly Command[] {
    return this.last ? [this.last, ...events] : events;
  }

  submit(plan: Plan, events: readonly Command[]): Command {
    this.sinceLastPoll += 1 + (this.streak?.seal() ?? 0);
    if (this.sinceLastPoll >= SUBMISSIONS_PER_POLL) {
      this.sinceLastPoll = 0;
      for (const command of this.pending.keys()) if (!poll(command)) break;
    }
    const command = submitPlan(plan, events, this.settings.profiling, this.last);
    if (this.settings.inOrder) this.last = command;
    this.pending.set(command, 1);
    this.backlog++;
    command.whenSettled(() => {
      this.backlog -= this.pending.get(command)!;
      this.pending.delete(command);
      if (!command.failure) return;
      for (const failure of this.failures) if (failure.delivered) this.failures.delete(failure);
      this.failures.add(command.failure);
      command.failure.holdUntilExit(this.settings.asyncHandler);
    });
    return command;
  }

  /** Counts launches that became further events of a command. */
  addToBurst(burst: Command, launches: number): void {
    if (!this.pending.has(burst)) return;
    this.pending.set(burst, this.pending.get(burst)! + launches);
    this.backlog += launches;
    addToBacklog(burst, launches);
  }

  /** Resolves once at most `limit` submissions are pending. */
  async throttle(limit: number): Promise<void> {
    this.sinceLastPoll += this.streak?.seal() ?? 0;
    if (this.backlog <= limit) return;
    // Waiting for half of them spares a turn of the event loop for each submission.
    for (const command of this.pending.keys()) {
      await command.settled();
      if (this.backlog <= limit / 2) return;
    }
  }

  /** Resolves once the commands submitted so far have settled, failed or not. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      let left = this.pending.size;
      if (left === 0) resolve();
      const countDown = (): void => void (--left === 0 && resolve());
      for (const command of this.pending.keys()) command.whenSettled(countDown);
    });
  }

  drainNow(): void {
    settleNow([...this.pending.keys()]);
  }

  /** Hands undelivered errors to the async handler. Without one it throws them. */
  deliverErrors(): void {
    const { asyncHandler } = this.settings;
    const news = [...this.failures].flatMap((each) => (each.delivered ? [] : [each.deliver()]));
    const errors = [...new Set(news as Error[])];
    this.failures.clear();
    if (errors.length === 0) return;
    if (asyncHandler) return asyncHandler(errors);
    if (errors.length === 1) throw errors[0];
    const message = `${errors.length} commands failed:\n${errors.slice(0, 10).map(String).join('\n')}`;
    const code = errors[0] instanceof SyclError ? errors[0].code : 'runtime';
    throw new SyclError(code, message, { cause: new AggregateError(errors) });
  }

  release(): void {
    this.device.releaseQueue(this.handle);
  }
}
