/**
 * A streak is a series of launches on one in-order queue, with nothing else submitted anywhere in
 * between. A launch that comes again in it finds its data on the device and all its hazards earlier
 * in the queue. It can therefore go straight to the adapter, as one more event of the queue's last
 * command. Such a burst of launches ends as one command.
 */
import type { CommandQueue } from '../command-queue';
import { addAccesses } from '../commands/plan';
import { withUserErrors } from '../errors';
import { refuseIfBacklogged } from '../graph/backlog';
import { State, type Command } from '../graph/command';
import { deliveriesSoFar } from '../graph/failure';
import { submissionsSoFar, watchLastEvent } from '../graph/scheduler';
import { PreparedLaunch } from './prepared-launch';

/** A shorter streak has little to gain, and keeps an event of its own for each launch. */
const MIN_STREAK = 16;
/** Whatever waits for one launch of a burst waits for all of them. */
const MAX_BURST = 256;

export class Streak {
  private length = 0;
  private activity = -1;
  private burst?: Command;
  private room = 0;
  private endsWithTurn = false;

  /** `onEnd` must drop every PreparedLaunch, which is valid only in its streak. */
  constructor(
    private readonly queue: CommandQueue,
    private readonly onEnd: () => void,
  ) {}

  /** Called before each launch. Ends the streak if anything has broken it. */
  check(): void {
    if (this.activity !== activitySoFar()) this.end();
  }

  get takesRepeats(): boolean {
    return this.burst?.ended === false;
  }

  /** Only if `takesRepeats`. */
  repeat(launch: PreparedLaunch): Command {
    if (this.room === 0) return this.repeatAsCommand(launch);
    const { queue } = this;
    const burst = this.burst!;
    try {
      burst.events.push(queue.device.adapter.enqueueKernelLaunch(launch.params));
    } catch (error) {
      return this.submitFailed(launch, error);
    }
    this.length++;
    this.room--;
    if (launch.trackedBy !== burst) takeInto(burst, launch);
    return burst;
  }

  /** Adds a launch that was just submitted in the ordinary way. */
  add(command: Command): PreparedLaunch | undefined {
    this.activity = activitySoFar();
    if (++this.length < MIN_STREAK) return undefined;
    const launch = isOnDevice(command) && PreparedLaunch.of(command, this.queue);
    if (!launch) return void this.end();
    this.openBurst(command);
    return launch;
  }

  /** Lets the open burst end. Returns how many launches were added to it. */
  seal(): number {
    const { burst } = this;
    this.burst = undefined;
    const added = burst ? Math.max(burst.events.length - 1, 0) : 0;
    if (added === 0) return 0;
    this.queue.addToBurst(burst!, added);
    watchLastEvent(burst!);
    return added;
  }

  /** Starts the burst that follows a full one. */
  private repeatAsCommand(launch: PreparedLaunch): Command {
    refuseIfBacklogged();
    const command = withUserErrors(() => this.queue.submit(launch.plan(), []));
    this.activity = activitySoFar();
    this.length++;
    launch.trackedBy = command;
    if (isOnDevice(command)) this.openBurst(command);
    else this.end();
    return command;
  }

  private openBurst(command: Command): void {
    this.burst = command;
    this.room = Math.min(this.length, MAX_BURST) - 1;
    if (!this.endsWithTurn) void Promise.resolve().then(this.endTurn);
    this.endsWithTurn = true;
  }

  private end(): void {
    this.seal();
    if (this.length >= MIN_STREAK) this.onEnd();
    this.length = 0;
  }

  private readonly endTurn = (): void => {
    this.endsWithTurn = false;
    this.end();
  };

  /** The launches before it have nothing to do with the failure. */
  private submitFailed({ accesses }: PreparedLaunch, error: unknown): Command {
    const start = (): never => {
      throw error;
    };
    return this.queue.submit({ work: { device: this.queue.device, start }, accesses }, []);
  }
}

/** Only such a command can take more launches. */
function isOnDevice({ state, failure, events }: Command): boolean {
  return state === State.Started && !failure && events.length > 0;
}

/** The burst holds the launch's memory and its program until it settles. */
function takeInto(burst: Command, launch: PreparedLaunch): void {
  addAccesses((launch.trackedBy = burst), launch.accesses);
  burst.whenSettled(() => launch.dispatch);
}

/** A delivered error changes what later commands inherit, so it breaks a streak too. */
function activitySoFar(): number {
  return submissionsSoFar() + deliveriesSoFar();
}
