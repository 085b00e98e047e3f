/** Counts, across threads, the messages and the promises of Dawn's that are still outstanding. */
export class Activity {
  /** The process has begun to exit, so nothing may start that nobody waits for. */
  exiting = false;

  constructor(readonly counter: Int32Array = new Int32Array(new SharedArrayBuffer(4))) {}

  begin(): void {
    Atomics.add(this.counter, 0, 1);
  }

  end(): void {
    if (Atomics.sub(this.counter, 0, 1) === 1) Atomics.notify(this.counter, 0);
  }

  during<T>(promise: Promise<T>): Promise<T> {
    this.begin();
    return promise.finally(() => this.end());
  }

  /** Blocks. Returns whether everything ended in time. */
  waitUntilIdle(timeoutMs: number): boolean {
    for (let count; (count = Atomics.load(this.counter, 0)) > 0;)
      if (Atomics.wait(this.counter, 0, count, timeoutMs) === 'timed-out') return false;
    return true;
  }
}
