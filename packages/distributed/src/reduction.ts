import { ARRAY_VIEW, arrayViewOf, type ReductionRequest, type TypedArray } from '@tsycl/compiler';
import {
  NO_WORK,
  REGION,
  regionOf,
  Storage,
  type Command,
  type Plan,
  type Region,
} from '@tsycl/runtime';
import { combineInto, denseView, ensure } from '@tsycl/sycl/internal';
import { bytesOf, onHost } from './moves';
import type { Predecessors, Share, Team, Worker } from './team';

/** Submits a kernel of one work-item, as part of the same command. */
export type TaskRunner = (task: () => void) => readonly Command[];

/**
 * A reduction over chunks. Each has a result of its own, and they are combined in the order of
 * the chunks. All ranks get the same bits and take the same branches.
 */
export class SplitReduction {
  private readonly results = new Map<Worker, Region>();
  private collected?: Storage;

  constructor(
    private readonly request: ReductionRequest,
    private readonly team: Team,
  ) {
    ensure(
      typeof request.combiner !== 'function' || request.identity !== undefined,
      'On a distributed queue, a reduction whose combiner is a function needs the option `identity`.',
    );
  }

  /** The reduction of one worker's chunk. */
  requestFor(worker: Worker): ReductionRequest {
    const view = arrayViewOf(this.request.variable)!;
    const region = { storage: new Storage(view.element.bytes), start: 0, end: view.element.bytes };
    this.results.set(worker, region);
    const variable = { [ARRAY_VIEW]: view, [REGION]: region };
    return { ...this.request, variable, initializeToIdentity: true };
  }

  /** Once the chunks are submitted. */
  finish(shares: readonly Share[], after: Predecessors, runTask: TaskRunner): Command[] {
    const { team, request } = this;
    const { element } = arrayViewOf(request.variable)!;
    for (const { counters } of team.own) {
      counters.sentBytes += element.bytes * (team.ranks - 1);
      counters.receivedBytes += element.bytes * (team.ranks - 1);
    }
    if (typeof request.combiner === 'function') return this.finishOnDevice(shares, after, runTask);
    if (team.isDry) return [];
    const variable = regionOf(request.variable);
    const elementAt = ({ buffer, byteOffset }: Uint8Array, index: number): TypedArray =>
      new element.Array(buffer, byteOffset + index * element.bytes, 1);
    const combine = (all: Uint8Array): void => {
      const total = elementAt(bytesOf(variable), 0);
      const values = shares.map(({ worker }) => elementAt(all, worker.index));
      if (request.initializeToIdentity) total[0] = values.shift()![0];
      for (const value of values) combineInto(total, value, request.combiner);
    };
    return [this.collect(combine, onHost([variable], !request.initializeToIdentity, true), after)];
  }

  release(): void {
    for (const { storage } of this.results.values()) void storage.retire('A partial result');
    void this.collected?.retire('A partial result');
  }

  /** A function is kernel code: it may index buffers, and its captures are read at submission. */
  private finishOnDevice(
    shares: readonly Share[],
    after: Predecessors,
    runTask: TaskRunner,
  ): Command[] {
    const { variable, initializeToIdentity } = this.request;
    const combiner = this.request.combiner as (a: number, b: number) => number;
    const { element } = arrayViewOf(variable)!;
    const arrayAt = (region: Region): number[] => {
      const view = denseView(element, [(region.end - region.start) / element.bytes]);
      return { [ARRAY_VIEW]: view, [REGION]: region } as never;
    };
    const storage = (this.collected = new Storage(shares.length * element.bytes));
    const region = { storage, start: 0, end: storage.size };
    const keep = (all: Uint8Array): void =>
      shares.forEach(({ worker: { index } }, k) => {
        const result = all.subarray(index * element.bytes, (index + 1) * element.bytes);
        bytesOf(region).set(result, k * element.bytes);
      });
    // A result that replaces the variable does not inherit its earlier failure.
    const replaced = initializeToIdentity ? [regionOf(variable)] : [];
    const accesses = onHost([region, ...replaced], false, true);
    const collection = this.team.isDry
      ? this.team.submit({ work: NO_WORK, accesses }, after)
      : this.collect(keep, accesses, after);
    const [total, results] = [regionOf(variable), region].map(arrayAt);
    const task = (): void => {
      total[0] = initializeToIdentity ? results[0] : combiner(total[0], results[0]);
      for (let k = 1; k < results.length; k++) total[0] = combiner(total[0], results[k]);
    };
    return [collection, ...runTask(task)];
  }

  /** Gives `use` the results of all the job's workers, on the host of every rank. */
  private collect(
    use: (all: Uint8Array) => void,
    targets: Plan['accesses'],
    after: Predecessors,
  ): Command {
    const { team } = this;
    const results = team.own.map((worker) => this.results.get(worker)!);
    const ownBytes = (): Uint8Array =>
      Uint8Array.from(results.flatMap((each) => [...bytesOf(each)]));
    const allgather = team.network?.allgather(`a reduction at command ${team.commands}`);
    const work = allgather
      ? { needsEventLoop: true, start: () => allgather(ownBytes()).then(use) }
      : { start: () => use(ownBytes()) };
    return team.submit({ work, accesses: [...onHost(results, true, false), ...targets] }, after);
  }
}
