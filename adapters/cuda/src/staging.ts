import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { address, view } from 'koffi';
import type { CudaDevice } from './device';
import { allocate } from './memory';
import {
  CHUNK_BYTES,
  chunksOf,
  ringBytes,
  SLOTS_PER_THREAD,
  type Ring,
  type ThreadSetup,
  type Transfer,
} from './staging-protocol';

/** A smaller transfer is over before several threads could help. */
const MIN_STAGED_BYTES = 2 * CHUNK_BYTES;
const MAX_THREADS = 4;

/**
 * Moves large blocks of pageable memory through pinned slots. The driver would do the same on the
 * calling thread alone, and block it. Here threads copy while the device does, and nothing blocks.
 */
export class Stager {
  private ring?: Ring;
  private threads: Worker[] = [];
  private readonly started = new Int32Array(new SharedArrayBuffer(4));
  private broken = false;
  private chunks = 0;
  /** The end of the last transfer. */
  private previous?: bigint;

  constructor(private readonly device: CudaDevice) {}

  /** The first large transfer starts the threads. Until they run, the driver does the staging. */
  takes(size: number): boolean {
    if (size < MIN_STAGED_BYTES || this.broken) return false;
    try {
      if (!this.ring) this.start();
    } catch (error) {
      this.stop(error);
    }
    return !this.broken && Atomics.load(this.started, 0) === this.threads.length;
  }

  enqueue(host: Uint8Array, onDevice: bigint, toDevice: boolean, stream: bigint): void {
    const { device, ring } = this;
    const { driver } = device;
    const transfer: Transfer = {
      address: address(host),
      size: host.length,
      firstChunk: this.chunks,
      toDevice,
    };
    const chunks = chunksOf(transfer, ring!);
    // The counters order transfers already, but the driver has to know of it or it may deadlock.
    if (this.previous) driver.cuStreamWaitEvent(stream, this.previous, 0);
    this.chunks += chunks.length;
    for (const thread of this.threads) thread.postMessage(transfer);
    try {
      for (const { offset, size, slot, counter, deviceStep } of chunks) {
        const there = onDevice + BigInt(offset);
        driver.cuStreamWaitValue32_v2(stream, counter, deviceStep >>> 0, 0);
        driver.cuMemcpyAsync(toDevice ? there : slot, toDevice ? slot : there, size, stream);
        driver.cuStreamWriteValue32_v2(stream, counter, (deviceStep + 1) >>> 0, 0);
      }
      const unemptied = toDevice ? [] : chunks.slice(-ring!.threads * SLOTS_PER_THREAD);
      for (const { counter, hostStep } of unemptied) {
        driver.cuStreamWaitValue32_v2(stream, counter, (hostStep + 1) >>> 0, 0);
      }
      if (this.previous) device.recycleEvent(this.previous, false);
      this.previous = device.recordEvent(stream, false);
    } catch (error) {
      // The threads wait for steps that will never come. Those that were enqueued still get theirs.
      this.broken = true;
      throw error;
    }
  }

  private start(): void {
    const threads = Math.min(MAX_THREADS, availableParallelism());
    const { address } = allocate(this.device, 'pinned', ringBytes(threads));
    new Uint8Array(view(address, ringBytes(threads))).fill(0);
    const ring = (this.ring = { threads, address });
    for (let position = 0; position < threads; position++) {
      const workerData: ThreadSetup = { ring, position, started: this.started };
      // The user's preloads, such as ts-node, would only slow the start.
      const options = { workerData, execArgv: [], env: {} };
      const thread = new Worker(join(__dirname, 'staging-thread.js'), options);
      thread.on('error', (error) => this.stop(error)).unref();
      this.threads.push(thread);
    }
  }

  private stop(cause: unknown): void {
    if (this.broken) return;
    this.broken = true;
    process.emitWarning(
      `tsycl could not set up pinned staging, so large transfers will be slower: ${(cause as Error).message}`,
    );
  }
}
