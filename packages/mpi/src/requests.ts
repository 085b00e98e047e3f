import { performance } from 'node:perf_hooks';
import { load } from 'koffi';
import type { Library } from './library';

/** After this long without news, polling slows from every turn of the event loop to a timer. */
const BUSY_POLL_MS = 5;
/** MPI moves a longer message only while it is being called, so polling for one never slows. */
const STREAMED_BYTES = 2 ** 16;
const TICK_MS = 50;

const flag = new Int32Array(1);
/** More than either library's `MPI_Status`. */
const status = new Int32Array(16);

/** A non-blocking call. It holds on to the memory that MPI is using. */
export class Request {
  private readonly handle = new BigUint64Array(1);

  constructor(
    private readonly mpi: Library,
    readonly memory: readonly Uint8Array[],
    start: (handle: BigUint64Array) => void,
  ) {
    start(this.handle);
  }

  isComplete(): boolean {
    this.mpi.MPI_Test(this.handle, flag, status);
    return flag[0] !== 0;
  }
}

/** Drives requests from the event loop. MPI has no progress of its own to rely on. */
export class Progress {
  /** Called from time to time while requests are pending, with the time since the last news. */
  onTick?: (quietMs: number) => void;
  private readonly pending = new Map<Request, { resolve(): void; reject(error: unknown): void }>();
  /** A rank often shares its core with its kernel's thread, or with other ranks. */
  private readonly yieldCore = load(null).func('int sched_yield()');
  private timer?: NodeJS.Timeout;
  private scheduled = false;
  private lastNews = 0;
  private lastTick = 0;

  completionOf(request: Request): Promise<void> {
    return new Promise((resolve, reject) => {
      if (request.isComplete()) return resolve();
      this.pending.set(request, { resolve, reject });
      this.lastNews = performance.now();
      if (this.scheduled && !this.timer) return;
      clearTimeout(this.timer);
      this.schedule();
    });
  }

  private schedule(): void {
    const streaming = [...this.pending.keys()].some(
      ({ memory }) => memory[0].length > STREAMED_BYTES,
    );
    this.scheduled = true;
    this.timer = undefined;
    if (streaming || performance.now() - this.lastNews < BUSY_POLL_MS) setImmediate(this.poll);
    else this.timer = setTimeout(this.poll, 1);
  }

  private readonly poll = (): void => {
    const before = this.pending.size;
    for (const [request, { resolve, reject }] of this.pending) {
      try {
        if (!request.isComplete()) continue;
        resolve();
      } catch (error) {
        reject(error);
      }
      this.pending.delete(request);
    }
    const now = performance.now();
    if (this.pending.size < before) this.lastNews = now;
    else this.yieldCore();
    this.scheduled = false;
    if (this.pending.size === 0) return;
    this.schedule();
    if (now - this.lastTick < TICK_MS) return;
    this.lastTick = now;
    this.onTick?.(now - this.lastNews);
  };
}
