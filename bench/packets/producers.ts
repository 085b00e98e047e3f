import { Worker } from 'node:worker_threads';
import * as sycl from 'tsycl';
import * as hsa from 'tsycl/hsa';

const THREADS = 4;
const TIMEOUT = { timeoutMs: 120_000 };

export interface Run {
  /** How often each packet's kernel ran. */
  readonly counts: Int32Array;
  readonly readIndex: bigint;
  readonly seconds: number;
}

/** Four worker threads that push packets through one queue of 64 slots. */
export class Producers implements AsyncDisposable {
  private readonly workers = Array.from(
    { length: THREADS },
    () => new Worker(require.resolve('./producer.js')),
  );

  /** `packets` is a multiple of four. `wait` is how the queue's thread waits for them. */
  async run(device: sycl.Device, packets: number, wait: 'wait' | 'waitSync'): Promise<Run> {
    const agent = hsa.getAgent(device);
    const q = new sycl.Queue({ device });
    const bundle = sycl.getKernelBundle(q.context, 'executable', { kernelIds: [tally.id] });
    using executable = new hsa.Executable();
    executable.load(agent, hsa.CodeObjectReader.fromMemory(bundle.toBytes())).freeze();
    const symbol = executable.getSymbol('tally');
    const memory = agent.pool('device').allocate(Int32Array, packets);
    using queue = new hsa.Queue(agent, { size: 64 });
    using ready = new hsa.Signal(THREADS + 1);
    using done = new hsa.Signal(packets);
    const count = packets / THREADS;
    const job = { queue: queue.share(), symbol, counts: hsa.addressOf(memory), count };
    this.workers.forEach((worker, k) =>
      worker.postMessage({ ...job, first: k * count, ready: ready.handle, done: done.handle }),
    );

    await ready.wait('eq', 1, TIMEOUT);
    const start = performance.now();
    ready.store(0);
    const left = await done[wait]('eq', 0, TIMEOUT);
    const seconds = (performance.now() - start) / 1000;
    if (left !== 0n) throw new Error(`${left} of ${packets} packets did not complete.`);

    const counts = new Int32Array(packets);
    await q.copy(memory, counts);
    hsa.free(memory);
    return { counts, readIndex: queue.loadReadIndex(), seconds };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }
}

const tally = sycl.kernel(
  (counts: sycl.Array1, at: number) => {
    counts[at] += 1;
  },
  { name: 'tally', args: [Int32Array, 'i32'] },
);
