/** What the frontend knows of queues that split their commands. */
import type { KernelRequest } from '@tsycl/compiler';
import type { Command, Plan, Requirement } from '@tsycl/runtime';

/** The indices from `offset` up to `offset + range`, in each dimension. */
export interface Subrange {
  readonly offset: readonly number[];
  readonly range: readonly number[];
}

/** The work-items of a kernel that one device runs. */
export interface Chunk extends Subrange {
  readonly globalRange: readonly number[];
}

/**
 * Says which elements of an accessor a chunk uses. What lies outside `arrayRange` is cut off. It is
 * called for every chunk on every rank, and must give the same answer on each.
 */
export type RangeMapper = (chunk: Chunk, arrayRange: readonly number[]) => Subrange;

/** Submits the pieces of a command, after `after`. The plan that it returns waits for them. */
export interface Distributor {
  launch(
    request: KernelRequest,
    requirements: readonly Requirement[],
    after: readonly Command[],
  ): Plan;
  /** These two give undefined where they leave the command whole. Their operands are checked. */
  copy(source: object, target: object, after: readonly Command[]): Plan | undefined;
  fill(target: object, value: unknown, after: readonly Command[]): Plan | undefined;
}
