/// <reference lib="es2024.sharedmemory" />
import { setImmediate } from 'node:timers';
import { shared } from './shared-state';

type Listener = () => void;

/** `Atomics.waitAsync` cannot be cancelled, so a thread keeps at most one for each counter. */
const listening = new WeakMap<Int32Array, Map<number, Set<Listener>>>();

/**
 * A counter in shared memory on which threads sleep until something changes. A waiter reads
 * `count`, then tests its condition, then sleeps unless the count has moved, so it misses nothing.
 */
export class Changes {
  static readonly ofEverything = new Changes(shared.allChanges, 0);

  constructor(
    private readonly counters: Int32Array,
    private readonly index: number,
  ) {}

  get count(): number {
    return Atomics.load(this.counters, this.index);
  }

  announce(): void {
    this.bump();
    Changes.ofEverything.bump();
  }

  sleep(seen: number, milliseconds: number): void {
    Atomics.wait(this.counters, this.index, seen, milliseconds);
  }

  /** Calls the listener once, from the event loop, which it does not keep alive. It may be early. */
  listen(seen: number, listener: Listener): void {
    const { counters, index } = this;
    if (!listening.has(counters)) listening.set(counters, new Map());
    const byIndex = listening.get(counters)!;
    if (byIndex.has(index)) return void byIndex.get(index)!.add(listener);
    const listeners = new Set([listener]);
    byIndex.set(index, listeners);
    const wake = (): void => {
      byIndex.delete(index);
      for (const each of listeners) queueMicrotask(each);
    };
    const { async, value } = Atomics.waitAsync(counters, index, seen);
    if (async) void value.then(wake);
    else setImmediate(wake);
  }

  forget(listener: Listener): void {
    listening.get(this.counters)?.get(this.index)?.delete(listener);
  }

  private bump(): void {
    Atomics.add(this.counters, this.index, 1);
    Atomics.notify(this.counters, this.index);
  }
}
