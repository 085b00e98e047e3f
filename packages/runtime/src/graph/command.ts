import type { EventHandle, EventProfile } from '@tsycl/ur';
import type { Device } from '../devices/device';
import type { Activity } from '../trace/activity';
import { tracer } from '../trace/tracer';
import { deliveriesSoFar, Failure, type Receipt } from './failure';

/** What a command does. */
export interface Work {
  /** Where it runs. Unset for work on the host. */
  readonly device?: Device;
  /** It may not start until its dependencies are done, even those that a wait list could order. */
  readonly startsLate?: boolean;
  /** No blocking wait can finish it. */
  readonly needsEventLoop?: boolean;
  /** The program may end before it does, unless a command waits for it. */
  readonly mayOutlast?: boolean;
  /**
   * Work on a device adds an event to `events` for each thing that it enqueues, the last of which
   * completes last. Work on the host returns a promise if it goes on afterwards.
   */
  start(waitList: EventHandle[], events: EventHandle[]): Promise<void> | void;
  /** Events that `start` enqueued after those, for which only the work itself waits. */
  readonly epilogue?: EventHandle[];
  /** Finishes, without the event loop, work whose `start` returned a promise. */
  finishNow?(): void;
  /** Called once nothing is running, whether or not it started. Throws if the work went wrong. */
  conclude?(failed: boolean): void;
  /** Called after `conclude`. The command settles once the work that this returns is done. */
  cleanUp?(): Work | void;
  /** Called only for a trace. */
  describe?(): Activity;
}

export enum State {
  Waiting,
  Started,
  /** It and all its dependencies have finished, so its outcome is known. */
  Done,
  /** Besides, what it and they wrote to plain arrays is back on the host. */
  Settled,
}

/**
 * - `data`: comes after, and fails if the other fails.
 * - `queue`: the same, unless the user had the error before submitting this command.
 * - `order`: only comes after.
 * - `gate`: does not start while host code can still run before the other.
 */
export type EdgeKind = 'data' | 'queue' | 'order' | 'gate';

export interface Edge {
  readonly from: Command;
  readonly to: Command;
  readonly kind: EdgeKind;
  /** It still keeps `to` from starting. */
  blocks: boolean;
}

/** The lists of a settled command, to which nothing is added. */
const NONE: never[] = [];

/** A node of the dependency graph. The scheduler moves it through its states. */
export class Command {
  state = State.Waiting;
  failure?: Failure;
  /** Its work was started, so it may have written something. */
  ran = false;
  /** Its own work has ended. */
  ended = false;
  /** It only moves data, so a failure of that data is no news of its own. */
  relaysFailures = false;
  /** For its own failure, if it is one of several that the user sees as one command. */
  receipt?: Receipt;
  /** Position in submission order. */
  sequence = 0;
  profile?: EventProfile;
  readonly events: EventHandle[] = [];
  dependencies: Edge[] = [];
  dependents: Edge[] = [];
  /** Transfers that must be done before it settles. */
  writeBacks: Command[] = [];
  /** Counts of what keeps it from starting, from being done and from settling. */
  blockers = 0;
  unfinished = 0;
  unsettled = 0;
  onDone?: () => void;
  private readonly deliveriesAtSubmission = deliveriesSoFar();
  private listeners?: (() => void)[];

  /** An `internal` command is one of the runtime's own, which settles as soon as it is done. */
  constructor(
    public work: Work | undefined,
    readonly internal = true,
    readonly profiling = false,
  ) {}

  /** The event at whose completion its own work ends. */
  get lastEvent(): EventHandle | undefined {
    return this.work?.epilogue?.at(-1) ?? this.events.at(-1);
  }

  /** Only before the command is scheduled, or for what cannot keep it from having started. */
  dependOn(from: Command, kind: EdgeKind): void {
    if (kind !== 'gate') tracer?.dependency(from, this);
    if (from.state >= State.Done) this.inheritFailure(from, kind);
    if (from.state === State.Settled || from === this) return;
    const previous = from.dependents.at(-1);
    if (previous?.to === this && (previous.kind === kind || previous.kind === 'data')) return;
    const pending = from.state < State.Done;
    const edge: Edge = { from, to: this, kind, blocks: pending };
    if (from.events.length > 0 && passesOnEnqueue(edge)) edge.blocks = false;
    if (edge.blocks) this.blockers++;
    if (kind !== 'gate' && pending) this.unfinished++;
    if (kind !== 'gate' && !this.internal) this.unsettled++;
    this.dependencies.push(edge);
    from.dependents.push(edge);
  }

  inheritFailure({ failure }: Command, kind: EdgeKind): void {
    if (!failure || this.failure || (kind !== 'data' && kind !== 'queue')) return;
    if (!failure.deliveredBy(this.deliveriesAtSubmission)) this.failure = failure;
    // An error that the user has had already is news again when another command fails of it.
    else if (kind === 'data')
      this.failure = this.relaysFailures ? failure : new Failure(failure.error, this.receipt);
  }

  whenSettled(listener: () => void): void {
    if (this.state === State.Settled) listener();
    else (this.listeners ??= []).push(listener);
  }

  settled(): Promise<void> {
    return new Promise((resolve) => this.whenSettled(resolve));
  }

  /** Rejects with the command's error, which then counts as delivered. */
  async outcome(): Promise<void> {
    await this.settled();
    if (this.failure) throw this.failure.deliver();
  }

  /** Lets go of everything, since a settled command lives on as the last writer of its data. */
  markSettled(): void {
    const { listeners } = this;
    this.state = State.Settled;
    this.work = this.onDone = this.listeners = undefined;
    this.dependencies = this.dependents = this.writeBacks = NONE;
    if (listeners) for (const listener of listeners) listener();
  }
}

/** A command that never joins the graph, and fails whatever waits for it. */
export function refusedCommand(error: unknown): Command {
  const command = new Command(undefined);
  command.failure = new Failure(error);
  command.markSettled();
  return command;
}

/** Whether the edge stops blocking as soon as `from` has reached its adapter. */
export function passesOnEnqueue({ from, to, kind }: Edge): boolean {
  if (kind === 'gate') return true;
  const { device, startsLate } = to.work!;
  return !startsLate && device !== undefined && device.platform === from.work!.device?.platform;
}
