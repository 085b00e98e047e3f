import { show } from '@tsycl/sycl/internal';
import { checkArgument, fitted } from './arguments';
import { Changes } from './changes';
import { MAX_SIGNALS, NOT_INHERITED, shared, STATE_ID_LIMIT } from './shared-state';
import { check, hex, HsaError, Status } from './status';
import { blockUntil, driveQueues, until, type WaitOptions } from './waiting';

/** A BigInt, or a number that is a safe integer. */
export type SignalValue = bigint | number;

/** How a wait compares the signal's value with the given one. */
export type Condition = 'eq' | 'ne' | 'lt' | 'gte';

const CONDITIONS: Record<Condition, (value: bigint, other: bigint) => boolean> = {
  eq: (value, other) => value === other,
  ne: (value, other) => value !== other,
  lt: (value, other) => value < other,
  gte: (value, other) => value >= other,
};

const { signalValues: values, signalGenerations: generations } = shared;

/** A handle has the slot's generation in its upper half, and the state's id and the slot below. */
const FIRST_PLACE = shared.id * MAX_SIGNALS;

const EXISTING = Symbol('existing');

/** A signed 64-bit value that every thread can change and wait for. It lasts until `destroy`. */
export class Signal implements Disposable {
  /** What packets hold, and what `Signal.from` takes in any thread. */
  readonly handle: bigint;
  /** @internal */
  readonly changes: Changes;
  /**
   * Called after each change that is made through this object.
   * @internal
   */
  onChange?: () => void;
  readonly #slot: number;
  readonly #generation: number;

  constructor(initialValue?: SignalValue);
  /** @internal */
  constructor(handle: bigint, existing: typeof EXISTING);
  constructor(value: SignalValue = 0n, existing?: typeof EXISTING) {
    this.handle = existing === EXISTING ? (value as bigint) : allocate(toValue(value));
    this.#generation = Number(this.handle >> 32n);
    this.#slot = Number(BigInt.asUintN(32, this.handle)) - FIRST_PLACE;
    this.changes = new Changes(shared.signalChanges, this.#slot);
  }

  /** The signal that has this handle, whichever thread made it. */
  static from(handle: bigint): Signal {
    check(
      typeof handle === 'bigint',
      Status.INVALID_SIGNAL,
      () => `A signal's handle is a BigInt, not ${show(handle)}.`,
    );
    const signal = new Signal(handle, EXISTING);
    const slot = signal.#slot;
    check(
      slot >= 0 && slot < MAX_SIGNALS && signal.#generation % 2 === 1,
      Status.INVALID_SIGNAL,
      () => {
        const id = (slot + FIRST_PLACE) / MAX_SIGNALS;
        const foreign = signal.#generation % 2 === 1 && id >= 1 && id < STATE_ID_LIMIT;
        return `${hex(handle)} is not a signal's handle.${foreign ? ` ${NOT_INHERITED}` : ''}`;
      },
    );
    signal.#liveSlot();
    return signal;
  }

  /** It also lets this thread's queues advance, so that a loop around it ends. */
  load(): bigint {
    driveQueues();
    return this.peek();
  }

  /** @internal */
  peek(): bigint {
    return Atomics.load(values, this.#liveSlot());
  }

  store(value: SignalValue): void {
    this.#update(Atomics.exchange, value);
  }

  /** @internal */
  storeUnlessDestroyed(value: bigint): void {
    if (!this.#exists()) return;
    Atomics.store(values, this.#slot, value);
    this.#announce();
  }

  /** Stores without waking any waiter. */
  silentStore(value: SignalValue): void {
    Atomics.store(values, this.#liveSlot(), toValue(value));
  }

  /** This and the operations below return the value from before. */
  exchange(value: SignalValue): bigint {
    return this.#update(Atomics.exchange, value);
  }

  /** Stores `value` if the signal holds `expected`. */
  cas(expected: SignalValue, value: SignalValue): bigint {
    const swap = (array: BigInt64Array, slot: number, next: bigint): bigint =>
      Atomics.compareExchange(array, slot, toValue(expected), next);
    return this.#update(swap, value);
  }

  add(value: SignalValue): bigint {
    return this.#update(Atomics.add, value);
  }

  subtract(value: SignalValue): bigint {
    return this.#update(Atomics.sub, value);
  }

  and(value: SignalValue): bigint {
    return this.#update(Atomics.and, value);
  }

  or(value: SignalValue): bigint {
    return this.#update(Atomics.or, value);
  }

  xor(value: SignalValue): bigint {
    return this.#update(Atomics.xor, value);
  }

  /** Resolves to the value last seen, which meets the condition unless the time ran out. */
  async wait(condition: Condition, value: SignalValue, options?: WaitOptions): Promise<bigint> {
    const watch = this.#watch(condition, value);
    await until(this.changes, watch.holds, options);
    return watch.seen;
  }

  /** `wait`, blocking the thread, whose own queues keep running. */
  waitSync(condition: Condition, value: SignalValue, options?: WaitOptions): bigint {
    const watch = this.#watch(condition, value);
    blockUntil(this.changes, watch.holds, options);
    return watch.seen;
  }

  /** Ends the signal for every thread. Waits for it then fail with INVALID_SIGNAL. */
  destroy(): void {
    const generation = this.#generation;
    Atomics.compareExchange(generations, this.#liveSlot(), generation, generation + 1);
    this.changes.announce();
  }

  [Symbol.dispose](): void {
    if (this.#exists()) this.destroy();
  }

  #exists(): boolean {
    return Atomics.load(generations, this.#slot) === this.#generation;
  }

  #liveSlot(): number {
    if (this.#exists()) return this.#slot;
    throw new HsaError(Status.INVALID_SIGNAL, `The signal ${hex(this.handle)} was destroyed.`);
  }

  #update(
    operation: (array: BigInt64Array, slot: number, value: bigint) => bigint,
    value: SignalValue,
  ): bigint {
    const before = operation(values, this.#liveSlot(), toValue(value));
    this.#announce();
    return before;
  }

  #announce(): void {
    this.changes.announce();
    this.onChange?.();
  }

  #watch(condition: Condition, value: SignalValue): { seen: bigint; holds(): boolean } {
    checkArgument(
      Object.hasOwn(CONDITIONS, condition),
      () => `A condition is 'eq', 'ne', 'lt' or 'gte', not ${show(condition)}.`,
    );
    const [test, other] = [CONDITIONS[condition], toValue(value)];
    const watch = { seen: 0n, holds: (): boolean => test((watch.seen = this.peek()), other) };
    return watch;
  }
}

function toValue(value: SignalValue): bigint {
  return fitted('i64', value, "A signal's value");
}

function allocate(value: bigint): bigint {
  for (let tries = 0; tries < MAX_SIGNALS; tries++) {
    const slot = Atomics.add(shared.nextSignal, 0, 1) % MAX_SIGNALS;
    const unused = Atomics.load(generations, slot);
    if (unused % 2 === 1) continue;
    if (Atomics.compareExchange(generations, slot, unused, unused + 1) !== unused) continue;
    Atomics.store(values, slot, value);
    return (BigInt(unused + 1) << 32n) | BigInt(FIRST_PLACE + slot);
  }
  throw new HsaError(
    Status.OUT_OF_RESOURCES,
    `A process can have ${MAX_SIGNALS} signals at a time. Destroy those that are done with.`,
  );
}
