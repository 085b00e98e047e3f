import { performance } from 'node:perf_hooks';
import { setImmediate } from 'node:timers';
import { MessageChannel, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { keepingSignalHandlers, UrError, UrResult } from '@tsycl/ur';
import type { Activity } from './activity';
import { dawnThread } from './dawn-thread';
import type { Command, DeviceFacts, Greeting, Outcome } from './protocol';

/** A message costs as much as some tens of commands, and so does the submission that it becomes. */
const COMMANDS_PER_MESSAGE = 64;
/** A slow producer must not leave the device idle until a message is full. */
const MAX_DELAY_MS = 1;
const START_TIMEOUT_MS = 60_000;

export class WebGpuEvent {
  outcome?: Outcome;
  callback?: (error?: UrError) => void;

  /** `target` receives the bytes that the command reads. */
  constructor(public target?: Uint8Array) {}

  get error(): UrError | undefined {
    const failure = this.outcome?.failure;
    return failure && new UrError(failure.result, failure.message);
  }

  /** Undefined while the command is pending. Throws if it failed. */
  result(): Outcome | undefined {
    if (this.outcome?.failure) throw this.error;
    return this.outcome;
  }
}

let opened: Connection | undefined;

/**
 * The line to the thread that runs Dawn. Dawn answers only through promises, so a thread of its
 * own is what lets a caller block, and it keeps shader builds and encoding off the event loop.
 */
export class Connection {
  readonly facts: DeviceFacts;
  private readonly port: MessagePort;
  private activity!: Activity;
  private readonly replies = new Int32Array(new SharedArrayBuffer(4));
  private readonly pending = new Map<number, WebGpuEvent>();
  private readonly watched = new Set<WebGpuEvent>();
  private finished: WebGpuEvent[] = [];
  private unsent: Command[] = [];
  private lastSent = 0;
  private turnScheduled = false;
  private lastId = 0;
  private loss?: UrError;

  static open(): Connection {
    return (opened ??= new Connection());
  }

  private constructor() {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    const greeting: Greeting = { port: port2, replies: this.replies };
    this.facts = keepingSignalHandlers(() => {
      const { worker, activity } = dawnThread();
      this.activity = activity;
      worker.postMessage(greeting, [port2]);
      return this.wait(this.enqueue({ op: 'describe' }), START_TIMEOUT_MS).facts!;
    });
  }

  newId(): number {
    return ++this.lastId;
  }

  /** For a command whose outcome nobody needs. */
  send(command: Command): void {
    if (this.unsent.push(command) >= COMMANDS_PER_MESSAGE) this.flushEarly();
    else this.scheduleTurn();
  }

  enqueue(command: Command, target?: Uint8Array): WebGpuEvent {
    if (this.loss) throw this.loss;
    const event = new WebGpuEvent(target);
    this.pending.set((command.serial = this.newId()), event);
    this.send(command);
    // An idle device starts at once.
    if (this.pending.size === 1 || performance.now() - this.lastSent > MAX_DELAY_MS)
      this.flushEarly();
    return event;
  }

  wait(event: WebGpuEvent, timeoutMs = Infinity): Outcome {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const seen = Atomics.load(this.replies, 0);
      const outcome = this.poll(event);
      if (outcome) return outcome;
      if (Atomics.wait(this.replies, 0, seen, deadline - performance.now()) === 'timed-out')
        throw new UrError(UrResult.ERROR_UNINITIALIZED, `Dawn gave no answer in ${timeoutMs} ms`);
    }
  }

  poll(event: WebGpuEvent): Outcome | undefined {
    if (event.outcome) return event.result();
    this.flush();
    for (let next; (next = receiveMessageOnPort(this.port));) this.record(next.message);
    if (this.finished.length > 0) this.scheduleTurn();
    return event.result();
  }

  /** The port keeps the process alive for as long as it has a listener. */
  watch(event: WebGpuEvent, callback: (error?: UrError) => void): void {
    event.callback = callback;
    if (this.watched.size === 0) this.port.on('message', this.onMessage);
    this.watched.add(event);
    if (!event.outcome) return;
    this.finished.push(event);
    this.scheduleTurn();
  }

  unwatch(event: WebGpuEvent): boolean {
    const wasWatched = this.watched.delete(event);
    if (wasWatched && this.watched.size === 0) this.port.off('message', this.onMessage);
    return wasWatched;
  }

  /** A later exit listener may still free or submit, and Dawn's thread is about to be torn down. */
  private flushEarly(): void {
    if (!this.activity.exiting) this.flush();
  }

  private flush(): void {
    const commands = this.unsent;
    if (commands.length === 0) return;
    this.unsent = [];
    this.lastSent = performance.now();
    const moved = commands.flatMap((each) => (each.op === 'write' ? each.bytes.buffer : []));
    this.activity.begin();
    this.port.postMessage(commands, moved);
  }

  private scheduleTurn(): void {
    if (this.turnScheduled) return;
    this.turnScheduled = true;
    setImmediate(() => {
      this.turnScheduled = false;
      this.onMessage([]);
    });
  }

  private readonly onMessage = (outcomes: Outcome[]): void => {
    this.record(outcomes);
    const { finished } = this;
    this.finished = [];
    for (const event of finished) if (this.unwatch(event)) event.callback!(event.error);
    this.flush();
  };

  private record(outcomes: readonly Outcome[]): void {
    for (const outcome of outcomes) {
      const event = this.pending.get(outcome.serial)!;
      this.pending.delete(outcome.serial);
      if (outcome.bytes) event.target!.set(outcome.bytes);
      event.target = outcome.bytes = undefined;
      event.outcome = outcome;
      if (outcome.failure?.result === UrResult.ERROR_DEVICE_LOST) this.loss ??= event.error;
      if (event.callback) this.finished.push(event);
    }
  }
}
