import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { load, node, type KoffiFunc, type LibraryHandle } from 'koffi';
import { Fifo, UrError, UrResult, type BinaryCache } from '@tsycl/ur';
import type { CCompiler } from './c-compiler';
import { loadSharedLibrary } from './shared-library';
import { SYSTEM } from './system';

/** Node cannot exit while one of its own threads is inside a wait, so each wait is short. */
const WAIT_SLICE_MS = 50;

export interface Job {
  /** Jobs complete in the order of their numbers. */
  readonly number: number;
  /** Start, end and submission time in nanoseconds, if the job is profiled. */
  readonly times?: Float64Array;
  /** Keeps what the job touches from being collected while it runs. */
  readonly retained: unknown;
  callback?: () => void;
}

/** The JavaScript side of native/pool.c. */
export class ThreadPool {
  readonly threads = availableParallelism();
  readonly copyEntry: bigint;
  readonly fillEntry: bigint;
  readonly allocate: (size: number) => bigint | null;
  readonly free: (address: bigint) => void;

  private readonly native: NativePool;
  private pool?: bigint;
  private readonly unreported = new Fifo<Job>();
  private readonly lateCallbacks: Job[] = [];
  private reported = 0;
  private watching = false;

  constructor(compiler: CCompiler, cache: BinaryCache) {
    const source = readFileSync(join(__dirname, '../native/pool.c'), 'utf8');
    const key = compiler.identity + source;
    let binary = cache.get(key);
    if (!binary) cache.put(key, (binary = compiler.compile(source, SYSTEM.poolFlags)));
    const library = loadSharedLibrary(binary);
    this.native = bind(library);
    this.copyEntry = library.symbol('pool_copy');
    this.fillEntry = library.symbol('pool_fill');
    this.allocate = library.func('void *pool_allocate(size_t)');
    this.free = library.func('void pool_free(void *)');
  }

  submit(
    entry: bigint,
    groups: number,
    args: Uint8Array,
    profiling: boolean,
    retained: unknown,
  ): Job {
    this.pool ??= this.start();
    const times = profiling ? Float64Array.of(0, 0, this.native.now()) : undefined;
    const number = this.native.submit(this.pool, entry, groups, args, args.length, times ?? null);
    if (number === 0) throw new UrError(UrResult.ERROR_OUT_OF_HOST_MEMORY, 'Out of memory.');
    const job: Job = { number, times, retained };
    this.unreported.push(job);
    return job;
  }

  isComplete(job: Job): boolean {
    return this.native.completed(this.pool!) >= job.number;
  }

  wait(job: Job): void {
    while (!this.isComplete(job)) this.native.wait(this.pool!, job.number, WAIT_SLICE_MS);
  }

  notify(job: Job, callback: () => void): void {
    job.callback = callback;
    if (job.number <= this.reported) this.lateCallbacks.push(job);
    this.watch();
  }

  /** Drops a complete job, without waiting for the event loop to come round. */
  release(job: Job): void {
    job.callback = undefined;
    while (this.unreported.length > 0) {
      const first = this.unreported.first!;
      if (first.callback || first.number > job.number) break;
      this.reported = this.unreported.shift()!.number;
    }
  }

  private start(): bigint {
    const pool = this.native.create(this.threads);
    if (!pool) throw new UrError(UrResult.ERROR_OUT_OF_RESOURCES, 'No thread could be started.');
    // A terminated worker runs no more JavaScript, and its arrays are freed right after its hooks.
    const addCleanupHook = load(null).func('int napi_add_env_cleanup_hook(void *, void *, void *)');
    addCleanupHook(node.env, this.native.stop, pool);
    return pool;
  }

  private watch(): void {
    if (this.watching) return;
    this.watching = true;
    const awaited = this.lateCallbacks.length > 0 ? 0 : this.reported + 1;
    this.native.wait.async(this.pool!, awaited, WAIT_SLICE_MS, () => {
      try {
        this.report();
      } finally {
        this.watching = false;
        if (this.unreported.length > 0 || this.lateCallbacks.length > 0) this.watch();
      }
    });
  }

  private report(): void {
    for (const job of this.lateCallbacks.splice(0)) job.callback?.();
    const completed = this.native.completed(this.pool!);
    while (this.reported < completed) {
      const job = this.unreported.shift()!;
      this.reported = job.number;
      job.callback?.();
    }
  }
}

interface NativePool {
  now(): number;
  create(threads: number): bigint | null;
  submit(
    pool: bigint,
    entry: bigint,
    groups: number,
    args: Uint8Array,
    size: number,
    times: Float64Array | null,
  ): number;
  completed(pool: bigint): number;
  /** The address of `pool_stop`. */
  stop: bigint;
  wait: KoffiFunc<(pool: bigint, job: number, milliseconds: number) => void>;
}

function bind(library: LibraryHandle): NativePool {
  return {
    now: library.func('double pool_now()'),
    create: library.func('void *pool_create(int)'),
    submit: library.func('int64_t pool_submit(void *, void *, int64_t, void *, size_t, void *)'),
    stop: library.symbol('pool_stop'),
    completed: library.func('int64_t pool_completed(void *)'),
    wait: library.func('void pool_wait(void *, int64_t, int)'),
  };
}
