import { isMainThread } from 'node:worker_threads';
import { abort } from '@tsycl/runtime';
import { show } from '@tsycl/sycl/internal';
import { addressOf } from './address-space';
import { deviceOf, kernargPool, type Agent } from './agent';
import { checkArgument, checkOptions } from './arguments';
import { Launcher } from './launcher';
import { MemoryFault, raiseMemoryFault } from './memory-fault';
import { free } from './memory-pool';
import { PacketProcessor } from './packet-processor';
import {
  KERNARG_BYTES_PER_SLOT,
  QueueProducer,
  type QueueType,
  type SharedQueue,
} from './queue-producer';
import { MAX_QUEUE_SIZE, MIN_QUEUE_SIZE, Ring } from './ring';
import { shared } from './shared-state';
import { Signal } from './signal';
import { hex, HsaError, Status } from './status';

/** The ring's size and type, and who hears that the queue has stopped. */
export interface QueueOptions {
  /** In packets: a power of two, which is raised to the agent's `queueMinSize`. */
  size?: number;
  /** By default `multi`. A `single` queue's producer may use `storeWriteIndex`. */
  type?: QueueType;
  /** Takes the error that stops the queue, unless that is a memory fault. Without it the process aborts. */
  onError?: (error: HsaError, queue: Queue) => void;
}

const existing = new Set<Queue>();

// Other threads would wait for ever on the queues of a worker that has ended.
if (!isMainThread) process.on('exit', () => existing.forEach((queue) => queue.destroy()));

/** A ring of AQL packets for one agent. The thread that creates it processes them. */
export class Queue extends QueueProducer implements Disposable {
  readonly #processor: PacketProcessor;

  constructor(
    readonly agent: Agent,
    options: QueueOptions = {},
  ) {
    const { size, type, onError } = settingsOf(agent, options);
    const launcher = new Launcher(agent);
    super(allocateQueue(size, type));
    this.#processor = new PacketProcessor(this.ring, this.doorbell, launcher, (error, id) => {
      const packet = `Queue ${this.id}, packet ${id}`;
      if (error instanceof MemoryFault) raiseMemoryFault(error, packet);
      else if (onError) onError(error, this);
      else {
        const status = `HSA_STATUS_ERROR_${Status[error.status]} (${hex(error.status)})`;
        abort(`${packet} on ${agent.name}: ${status}: ${error.message}\n`);
      }
    });
    existing.add(this);
  }

  /** Drops the packets that were not launched. To run them all, first `await completionOf()`. */
  destroy(): void {
    if (!existing.delete(this)) return;
    this.#processor.stop(new HsaError(Status.INVALID_QUEUE, `Queue ${this.id} was destroyed.`));
    this.doorbell[Symbol.dispose]();
    free(this.share().kernargs);
  }

  [Symbol.dispose](): void {
    this.destroy();
  }
}

function settingsOf(agent: Agent, options: QueueOptions) {
  deviceOf(agent);
  checkOptions(options, { size: 'any', type: ['multi', 'single'], onError: 'function' }, 'a queue');
  const { size = MIN_QUEUE_SIZE, type = 'multi', onError } = options;
  checkArgument(
    Number.isInteger(size) && size > 0 && size <= MAX_QUEUE_SIZE && (size & (size - 1)) === 0,
    () => `A queue's size is a power of two up to ${MAX_QUEUE_SIZE}, not ${show(size)}.`,
  );
  return { size: Math.max(size, MIN_QUEUE_SIZE), type, onError };
}

function allocateQueue(size: number, type: QueueType): SharedQueue {
  const doorbell = new Signal(-1n).handle;
  const kernargs = kernargPool.allocate(Uint8Array, size * KERNARG_BYTES_PER_SLOT);
  return {
    id: Atomics.add(shared.nextQueueId, 0, 1n),
    type,
    stateId: shared.id,
    ring: Ring.create(size).memory,
    doorbell,
    kernargs,
    kernargsAddress: addressOf(kernargs),
  };
}
