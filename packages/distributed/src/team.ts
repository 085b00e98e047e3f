import type { Slab } from '@tsycl/compiler';
import {
  NO_WORK,
  Receipt,
  submitPlan,
  type Command,
  type CommandQueue,
  type Plan,
} from '@tsycl/runtime';
import { ensure, show } from '@tsycl/sycl/internal';
import type { Move } from './moves';

/** What one device has done for a distributed queue, in bytes. */
export interface Counters {
  /** Its parts of buffers, now and at the most. */
  allocatedBytes: number;
  peakBytes: number;
  /** To and from the queue's other devices and ranks. */
  sentBytes: number;
  receivedBytes: number;
  /** From its own process's copy of the data, such as the array that a buffer was made from. */
  loadedBytes: number;
}

/**
 * The other ranks. Each call takes the next place in an order that all ranks share, and returns the
 * function that later moves the bytes. `label` must be the same at both ends.
 */
export interface Network {
  readonly rank: number;
  readonly size: number;
  send(peer: number, label: string): Move;
  receive(peer: number, label: string): Move;
  /** Gives every rank's bytes, in order. */
  allgather(label: string): (bytes: Uint8Array) => Promise<Uint8Array>;
  /** This rank may ask for nothing more until what it has asked for is done. */
  announceWriteBack(): void;
  /** Ends the job, whose other ranks would wait for this one for ever. */
  fail(error: unknown): void;
}

/** A device of the job. */
export interface Worker {
  readonly index: number;
  readonly rank: number;
  /** Only for this process's own devices, and not in a dry run. */
  readonly queue?: CommandQueue;
  readonly counters: Counters;
}

/** A worker's share of a command. */
export interface Share extends Slab {
  readonly worker: Worker;
}

/** What a command waits for besides its data. */
export interface Predecessors {
  readonly events: readonly Command[];
  /** The command before it on an in-order queue. */
  readonly previous?: Command;
}

export const AT_ONCE: Predecessors = { events: [] };

/** The devices among which a queue splits its commands. */
export class Team {
  readonly workers: readonly Worker[];
  /** Those whose memory and traffic this process sees to. In a dry run, all. */
  readonly own: readonly Worker[];
  /** How many commands have been split. */
  commands = 0;
  /** By worker: the sum of the weights up to its own. */
  private readonly sums: number[];
  /** Of the command whose parts are being submitted. */
  private receipt?: Receipt;

  /** Every rank has as many workers as there are `queues`. Without any, it is a dry run. */
  constructor(
    readonly ranks: number,
    queues: readonly CommandQueue[],
    weights?: readonly number[],
    readonly network?: Network,
  ) {
    const perRank = queues.length || 1;
    this.workers = Array.from({ length: ranks * perRank }, (_, index) => {
      const rank = Math.floor(index / perRank);
      const queue = rank === (network?.rank ?? 0) ? queues[index % perRank] : undefined;
      const counters = {
        allocatedBytes: 0,
        peakBytes: 0,
        sentBytes: 0,
        receivedBytes: 0,
        loadedBytes: 0,
      };
      return { index, rank, queue, counters };
    });
    this.own = queues.length > 0 ? this.workers.filter(({ queue }) => queue) : this.workers;
    weights ??= this.workers.map(() => 1);
    const { length } = this.workers;
    ensure(
      Array.isArray(weights) &&
        weights.length === length &&
        weights.every((weight) => Number.isFinite(weight) && weight >= 0) &&
        weights.some((weight) => weight > 0),
      () =>
        `The option weights must have a number for each of the ${length} devices, none negative and not all 0, but it is ${show(weights)}.`,
    );
    let sum = 0;
    this.sums = weights.map((weight) => (sum += weight));
  }

  get isDry(): boolean {
    return this.own[0].queue === undefined;
  }

  /** Divides `size` ids by weight, in multiples of `grain`. Workers that get none are left out. */
  split(size: number, grain = 1): Share[] {
    const boundary = (sum = 0): number =>
      Math.round((size / grain) * (sum / this.sums.at(-1)!)) * grain;
    return this.workers
      .map((worker, k) => ({
        worker,
        start: boundary(this.sums[k - 1]),
        end: boundary(this.sums[k]),
      }))
      .filter(({ start, end }) => start < end);
  }

  /** The plan that the user's event stands for. It fails of one error, as on a single device. */
  asOneCommand(submitParts: () => readonly Command[]): Plan {
    const receipt = (this.receipt = new Receipt());
    try {
      const parts = submitParts();
      // Its own error goes first, since an inherited one has another command to report it.
      const onSettled = (whole: Command): void => {
        const own = parts.find(({ failure }) => failure?.receipt === receipt);
        if (own) whole.failure = own.failure;
      };
      return { work: NO_WORK, accesses: [], prerequisites: parts, receipt, onSettled };
    } finally {
      this.receipt = undefined;
    }
  }

  submit(plan: Plan, { events, previous }: Predecessors): Command {
    const command = submitPlan({ ...plan, receipt: this.receipt }, events, false, previous);
    const { network } = this;
    if (network)
      command.whenSettled(() => command.failure && network.fail(command.failure.deliver()));
    return command;
  }

  /** The copy of bytes whose failure the user has had is failed too, and that is no news. */
  submitMove(plan: Plan, after: Predecessors): Command {
    return this.submit({ ...plan, relaysFailures: true }, after);
  }
}
