/** What generated JavaScript tells a checker, and what the checker needs to make sense of it. */
import type { Image } from '../image';
import type { ArrayVariable, Span } from '../ir/nodes';

export type AccessKind = 'read' | 'write' | 'atomicRead' | 'atomicWrite';
export type RoundingOperator = 'add' | 'sub' | 'mul' | 'pow';

export interface AccessProbe {
  readonly kind: AccessKind;
  readonly array: ArrayVariable;
  readonly span: Span;
}

export interface RoundingProbe {
  readonly operator: RoundingOperator;
  readonly span: Span;
}

export interface Instrumentation {
  readonly accesses: readonly AccessProbe[];
  readonly roundings: readonly RoundingProbe[];
  /** The user's source for a line of the generated code, which counts from 0. */
  readonly lines: ReadonlyMap<number, Span>;
}

export interface InstrumentedImage extends Image {
  readonly instrumentation?: Instrumentation;
}

/**
 * Follows one launch and decides its order. Groups run one after another, and without an ND-range
 * each item is a group of one. Ids are linear, and a `probe` is a position in `Instrumentation`.
 */
export interface LaunchObserver {
  /** Something was found, and the launch should end. */
  readonly failed: boolean;
  /** Starts a group, and gives its id. */
  nextGroup(): number;
  /** The local ids in the order in which they take turns, in runs of `size` neighbours. */
  localOrder(size: number): readonly (readonly number[])[];
  /** The next run of `localOrder` starts. */
  enterRun(): void;
  enterItem(localId: number): void;
  passBarrier(scope: 'group' | 'subGroup'): void;
  fence(scope: 'group' | 'device'): void;
  /** `same` says that a write left the element as it was. */
  access(probe: number, index: number, same?: boolean): void;
  /** `result` is 2^53 or more from zero. */
  largeInteger(probe: number, a: number, b: number, result: number): void;
  /** A site is the number of a barrier's fault site, or 0 for an item that has ended. */
  diverged(localId: number, site: number, otherLocalId: number, otherSite: number): void;
  /** The kernel that merges reductions starts. */
  finish(): void;
}
