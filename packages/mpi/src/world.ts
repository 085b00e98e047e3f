import { arrayViewOf, product, REDUCTION_OPERATORS, type Element } from '@tsycl/compiler';
import { bytesOf, onHost, type Move, type SpreadStorage } from '@tsycl/distributed';
import {
  overlap,
  refuseIfRetired,
  regionOf,
  submitPlan,
  withUserErrors,
  type Region,
} from '@tsycl/runtime';
import type { Buffer, ReductionOperator, TypedArray } from '@tsycl/sycl';
import { BufferAccessor, ensure, show } from '@tsycl/sycl/internal';
import { Mismatch, type Channel } from './channel';
import * as collectives from './collectives';
import type { Job } from './job';

/** What ranks exchange. A call is ordered among the commands on it, as a command would be. */
export type Data<T extends TypedArray = TypedArray> =
  T | Buffer<T, 1> | Buffer<T, 2> | Buffer<T, 3>;

interface Operand {
  readonly region: Region;
  readonly element: Element;
  /** Its type and length, on which ranks must agree. */
  readonly text: string;
}

/** All the ranks of the job. Every rank calls `broadcast`, `gather` and `allreduce` in one order. */
export class World {
  readonly rank: number;
  readonly size: number;
  /** This rank's number among those on its machine. */
  readonly localRank: number;
  readonly #job: Job;
  readonly #channel: Channel;
  readonly #beingSent = new Set<Operand>();

  /** @internal */
  constructor(job: Job) {
    this.#job = job;
    this.#channel = job.worldChannel;
    ({ rank: this.rank, size: this.size } = job.worldChannel.transport);
    this.localRank = job.localRank;
  }

  /** Resolves once `data` may change again, which may be only once the other rank receives it. */
  async send(data: Data, to: number): Promise<void> {
    const operand = this.#ownOperand(data, to, 'send');
    this.#beingSent.add(operand);
    try {
      await this.#run(operand.region, false, this.#channel.send(to, operand.text));
    } finally {
      this.#beingSent.delete(operand);
    }
  }

  /** Takes that rank's next message, which must have the type and length of `data`. */
  async receive(data: Data, from: number): Promise<void> {
    const { region, text } = this.#ownOperand(data, from, 'receive');
    const receive = this.#channel.receive(from, text);
    // If every rank waited for its own send to free the data, no send would ever end.
    const blocked = [...this.#beingSent].some((sent) => overlap(sent.region, region));
    await this.#run(region, true, blocked ? staged(receive, region.end - region.start) : receive);
  }

  /** Gives every rank's `data` the contents of the root's. */
  async broadcast(data: Data, root = 0): Promise<void> {
    const { region, text } = operandOf(data, 'broadcast');
    this.#checkRank(root, 'broadcast');
    const label = `a broadcast of ${text} from rank ${root}`;
    await this.#run(region, true, collectives.broadcast(this.#channel, label, root));
  }

  /** On the root, gives the ranks' `data` one after another. Their lengths may differ. */
  async gather<T extends TypedArray>(data: Data<T>, root = 0): Promise<T | undefined> {
    const { region, element } = operandOf(data, 'gather');
    this.#checkRank(root, 'gather');
    const label = `a gather of ${element.Array.name}s to rank ${root}`;
    const all = await this.#run(region, false, collectives.gather(this.#channel, label, root));
    return all && (new element.Array(all.buffer, 0, all.length / element.bytes) as T);
  }

  /** Replaces each element with the combination of all ranks', which has the same bits on each. */
  async allreduce<T extends TypedArray>(
    data: Data<T>,
    combiner: ReductionOperator | NoInfer<(a: T[number], b: T[number]) => T[number]>,
  ): Promise<void> {
    const { region, element, text } = operandOf(data, 'allreduce');
    const isFunction = typeof combiner === 'function';
    ensure(
      isFunction || REDUCTION_OPERATORS.includes(combiner),
      () =>
        `A combiner is a function or one of ${REDUCTION_OPERATORS.join(', ')}, not ${show(combiner)}.`,
    );
    ensure(
      isFunction || !combiner.startsWith('bit') || !element.name.startsWith('f'),
      () => `${combiner} needs integers, not a ${element.Array.name}.`,
    );
    const label = `an allreduce of ${text} with ${isFunction ? 'a function' : combiner}`;
    await this.#run(region, true, collectives.allreduce(this.#channel, label, element, combiner));
  }

  /** Calls `move` with the bytes, once the commands before it are done with them. */
  async #run<T>(
    region: Region,
    writes: boolean,
    move: (bytes: Uint8Array) => Promise<T>,
  ): Promise<T> {
    let result: Promise<T> | undefined;
    // An error of the call itself leaves the data usable, so it does not fail the command.
    const start = (): Promise<void> =>
      (result = move(bytesOf(region))).then(
        () => {},
        () => {},
      );
    const plan = {
      work: { needsEventLoop: true, start },
      accesses: onHost([region], true, writes),
    };
    try {
      await withUserErrors(() => submitPlan(plan, [])).outcome();
    } catch (error) {
      // The call never started, and other ranks and later calls count on it.
      this.#job.network?.fail(error);
      this.#channel.cancel(error as Error);
      throw error;
    }
    try {
      return await result!;
    } catch (error) {
      // A mismatch runs to its end. After any other error, the other ranks are left within the call.
      if (!(error instanceof Mismatch)) this.#job.network?.fail(error);
      throw error;
    }
  }

  /** The operand of a call that the other ranks do not make. */
  #ownOperand(data: Data, peer: number, method: string): Operand {
    const operand = operandOf(data, method);
    this.#checkRank(peer, method);
    ensure(
      !(operand.region.storage.spread as SpreadStorage | undefined)?.isOverRanks,
      `${method}() cannot take a buffer that a queue has spread over the ranks. Read it on every rank, or use another buffer.`,
    );
    return operand;
  }

  #checkRank(rank: number, method: string): void {
    ensure(
      Number.isInteger(rank) && rank >= 0 && rank < this.size,
      () => `${method}() needs a rank from 0 to ${this.size - 1}, not ${show(rank)}.`,
    );
  }
}

/** Starts to receive now, into a copy, which the function that it returns hands over. */
function staged(receive: Move, size: number): Move {
  const copy = new Uint8Array(size);
  const arrival = receive(copy);
  arrival.catch(() => {});
  return (bytes) => arrival.then(() => bytes.set(copy));
}

function operandOf(data: object, method: string): Operand {
  const view = arrayViewOf(data);
  ensure(
    view?.space === 'global' && !(data instanceof BufferAccessor),
    () => `${method}() takes a typed array or a Buffer, not ${show(data)}.`,
  );
  const region = regionOf(data);
  refuseIfRetired(region.storage);
  const { element, extents } = view;
  return { region, element, text: `${element.Array.name}(${product(extents)})` };
}
