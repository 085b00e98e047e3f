import { EventEmitter } from 'eventemitter3';
import { settleNow, State, type Command } from '@tsycl/runtime';
import type { EventProfile } from '@tsycl/ur';
import { ensure, show } from './checks';

/** How far a command has come. `complete` and `error` are final. */
export type EventStatus = 'submitted' | 'running' | 'complete' | 'error';

interface Notifications {
  complete: () => void;
  error: (error: Error) => void;
}

/** A submitted command. Awaiting it waits for the command, and rejects if that failed. */
export class Event implements PromiseLike<void> {
  readonly #command: Command;
  #emitter?: EventEmitter;

  private constructor(command: Command) {
    this.#command = command;
  }

  /** @internal */
  static of(command: Command): Event {
    return new Event(command);
  }

  /** @internal */
  get command(): Command {
    return this.#command;
  }

  /** `running` means that the command has reached its device. */
  get status(): EventStatus {
    const { state, failure } = this.#command;
    if (state === State.Settled) return failure ? 'error' : 'complete';
    return state === State.Waiting ? 'submitted' : 'running';
  }

  /** Resolves once the command is done, and rejects with its failure. So does `await event`. */
  wait(): Promise<void> {
    return this.#command.outcome();
  }

  /** Blocks the thread. Throws `invalid` if the command waits for a host task or a host accessor. */
  waitSync(): void {
    settleNow([this.#command]);
    if (this.#command.failure) throw this.#command.failure.deliver();
  }

  then<Fulfilled = void, Rejected = never>(
    onFulfilled?: ((value: void) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((error: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    return this.wait().then(onFulfilled, onRejected);
  }

  catch<Rejected = never>(
    onRejected: (error: unknown) => Rejected | PromiseLike<Rejected>,
  ): Promise<void | Rejected> {
    return this.wait().catch(onRejected);
  }

  finally(onSettled: () => void): Promise<void> {
    return this.wait().finally(onSettled);
  }

  /**
   * When the command was submitted, started and ended, in nanoseconds. It blocks as `waitSync` does.
   * All commands share the clock of `performance.now()`, onto which a device's own times are shifted.
   */
  profile(): EventProfile {
    ensure(this.#command.profiling, 'profile() needs a queue made with { profiling: true }.');
    this.waitSync();
    return this.#command.profile!;
  }

  /** The listener is called once, also if the command has ended already. */
  on<Name extends keyof Notifications>(name: Name, listener: Notifications[Name]): this {
    ensure(
      name === 'complete' || name === 'error',
      () => `An event emits 'complete' and 'error', not ${show(name)}.`,
    );
    if (!this.#emitter) {
      this.#emitter = new EventEmitter();
      void this.#command.settled().then(() => this.#notify());
    }
    this.#emitter.on(name, listener);
    return this;
  }

  off<Name extends keyof Notifications>(name: Name, listener: Notifications[Name]): this {
    this.#emitter?.off(name, listener);
    return this;
  }

  #notify(): void {
    const emitter = this.#emitter!;
    const { failure } = this.#command;
    this.#emitter = undefined;
    if (!failure) emitter.emit('complete');
    else if (emitter.listenerCount('error') > 0) emitter.emit('error', failure.deliver());
  }
}
