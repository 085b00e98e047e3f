import { setImmediate } from 'node:timers';
import { UrError, UrResult, type EnqueueParams, type EventProfile } from '@tsycl/ur';
import type { HandleTable } from './handle-table';
import type { MockEvent, MockHandles, MockQueue } from './handles';

/** Each command takes this long on the mock's clock. */
const COMMAND_NANOSECONDS = 1000;

interface Pending {
  readonly after: readonly MockEvent[];
  readonly work?: () => void;
  readonly submit: number;
}

type EventCallback = (error?: UrError) => void;

/** The mock's pending commands. Each does its work at the moment when its event completes. */
export class Timeline {
  private readonly commands = new Map<MockEvent, Pending>();
  private readonly lastOnQueue = new WeakMap<MockQueue, MockEvent>();
  private readonly outcomes = new WeakMap<MockEvent, { error?: UrError; profile: EventProfile }>();
  private readonly callbacks = new Map<MockEvent, EventCallback>();
  private clock = 0;
  private turn?: Promise<void>;

  constructor(
    private readonly handles: HandleTable,
    public automatic: boolean,
  ) {}

  /** In submission order. */
  get pending(): MockEvent[] {
    return [...this.commands.keys()];
  }

  get ready(): MockEvent[] {
    return this.pending.filter((event) => this.blockersOf(event).length === 0);
  }

  enqueue(command: string, params: EnqueueParams<MockHandles>, work?: () => void): MockEvent {
    const { queue, waitList } = params;
    const event = this.handles.create('event', { command, queue, status: 'submitted' });
    const previous = this.lastOnQueue.get(queue);
    if (queue.inOrder) this.lastOnQueue.set(queue, event);
    const after = previous ? [previous, ...waitList] : [...waitList];
    this.commands.set(event, { after, work, submit: this.clock });
    if (this.automatic) void this.nextTurn();
    return event;
  }

  /** Completes what the event waits for, and then the event. With `error` its work is not done. */
  complete(event: MockEvent, error?: UrError): void {
    for (const stack = [event]; stack.length > 0;) {
      const next = stack.at(-1)!;
      const blockers = this.blockersOf(next);
      if (blockers.length > 0) stack.push(...blockers.reverse());
      else this.finish(stack.pop()!, next === event ? error : undefined);
    }
    void this.nextTurn();
  }

  throwIfFailed(event: MockEvent): void {
    const error = this.outcomes.get(event)?.error;
    if (error) throw error;
  }

  profileOf(event: MockEvent): EventProfile {
    return this.outcomes.get(event)?.profile ?? { submit: 0, start: 0, end: 0 };
  }

  watch(event: MockEvent, callback: EventCallback): void {
    this.callbacks.set(event, callback);
    if (!this.commands.has(event)) void this.nextTurn();
  }

  forget(event: MockEvent): void {
    this.callbacks.delete(event);
  }

  /** Resolves once the callbacks of the events that are complete by now have been called. */
  nextTurn(): Promise<void> {
    return (this.turn ??= new Promise((resolve) =>
      setImmediate(() => {
        this.turn = undefined;
        this.advance();
        resolve();
      }),
    ));
  }

  /** Completes every event now, and those that their callbacks go on to enqueue. */
  drain(): void {
    this.automatic = true;
    while (this.commands.size + this.callbacks.size > 0) this.advance();
  }

  private advance(): void {
    if (this.automatic) for (const event of this.commands.keys()) this.finish(event);
    for (const [event, callback] of [...this.callbacks]) {
      if (this.commands.has(event) || !this.callbacks.delete(event)) continue;
      callback(this.outcomes.get(event)?.error);
    }
  }

  private blockersOf(event: MockEvent): MockEvent[] {
    return this.commands.get(event)?.after.filter((each) => this.commands.has(each)) ?? [];
  }

  private finish(event: MockEvent, error?: UrError): void {
    const command = this.commands.get(event);
    if (!command) return;
    this.commands.delete(event);
    try {
      if (!error) command.work?.();
    } catch (thrown) {
      error = thrown instanceof UrError ? thrown : new UrError(UrResult.ERROR_UNKNOWN, `${thrown}`);
    }
    const start = this.clock;
    this.clock += COMMAND_NANOSECONDS;
    event.status = error ? 'error' : 'complete';
    this.outcomes.set(event, {
      error,
      profile: { submit: command.submit, start, end: this.clock },
    });
  }
}
