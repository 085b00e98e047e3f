import { ARRAY_VIEW, arrayViewOf, type ReductionRequest, type TypedArray } from '@tsycl/compiler';
import { REGION, regionOf, Storage, type Command, type Region } from '@tsycl/runtime';
import { ensure } from '@tsycl/sycl/internal';
import { combineInto } from './combine';
import { bytesOf, onHost } from './moves';
import type { Predecessors, Share, Team, Worker } from './team';

/**
 * A reduction over chunks. Each has a result of its own, and every rank combines them all in the
 * order of the chunks, so that all ranks get the same bits and take the same branches.
 */
export class SplitReduction {
  private readonly results = new Map<Worker, Region>();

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
  finish(shares: readonly Share[], after: Predecessors): Command[] {
    const { team, request } = this;
    const { element } = arrayViewOf(request.variable)!;
    for (const { counters } of team.own) {
      counters.sentBytes += element.bytes * (team.ranks - 1);
      counters.receivedBytes += element.bytes * (team.ranks - 1);
    }
    if (team.isDry) return [];
    const variable = regionOf(request.variable);
    const results = team.own.map((worker) => this.results.get(worker)!);
    const ownBytes = (): Uint8Array =>
      Uint8Array.from(results.flatMap((each) => [...bytesOf(each)]));
    const elementAt = ({ buffer, byteOffset }: Uint8Array, index: number): TypedArray =>
      new element.Array(buffer, byteOffset + index * element.bytes, 1);
    const combine = (all: Uint8Array): void => {
      const total = elementAt(bytesOf(variable), 0);
      const values = shares.map(({ worker }) => elementAt(all, worker.index));
      if (request.initializeToIdentity) total[0] = values.shift()![0];
      for (const value of values) combineInto(total, value, request.combiner);
    };
    const allgather = team.network?.allgather(`a reduction at command ${team.commands}`);
    const work = allgather
      ? { needsEventLoop: true, start: () => allgather(ownBytes()).then(combine) }
      : { start: () => combine(ownBytes()) };
    const accesses = [
      ...onHost(results, true, false),
      ...onHost([variable], !request.initializeToIdentity, true),
    ];
    return [team.submit({ work, accesses }, after)];
  }

  release(): void {
    for (const { storage } of this.results.values()) void storage.retire('A partial result');
  }
}
