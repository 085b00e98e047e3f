// Every item of the group must reach the same call. A value may be a number, a BigInt, a boolean,
// or an object or array literal of these.
import type { ReductionOperator } from '../lower/combiners';

/** A work-group or a sub-group. */
export interface ItemGroup {
  localLinearId(): number;
  localLinearRange(): number;
  /** Waits for every item of the group, and makes their stores visible to each other. */
  barrier(): void;
}

/** A run of items of one work-group, in the order of their linear ids. The last may be short. */
export interface SubGroup extends ItemGroup {
  localId(): number;
  localRange(): number;
  /** The device's sub-group size. */
  maxLocalRange(): number;
  groupId(): number;
  groupRange(): number;
}

/** A function must be associative. It gets the earlier items' value first. */
export type Combiner<T> = ReductionOperator | ((a: T, b: T) => T);

function onlyInKernels(name: string): never {
  throw new Error(`${name} works only in a kernel that runs over sycl.ndRange(global, local).`);
}

/** The values of all items, combined. Every item gets the same result. */
export function groupReduce<T>(_group: ItemGroup, _value: T, _combiner: Combiner<T> = 'plus'): T {
  return onlyInKernels('groupReduce');
}

/** The values of the items up to and including this one, combined. */
export function groupScan<T>(_group: ItemGroup, _value: T, _combiner: Combiner<T> = 'plus'): T {
  return onlyInKernels('groupScan');
}

/** `initial` and the values of the items before this one, combined. By default it is the identity. */
export function groupExclusiveScan<T>(
  _group: ItemGroup,
  _value: T,
  _combiner: Combiner<T> = 'plus',
  _initial?: T,
): T {
  return onlyInKernels('groupExclusiveScan');
}

/** The value of the item with this linear id. */
export function groupBroadcast<T>(_group: ItemGroup, _value: T, _source = 0): T {
  return onlyInKernels('groupBroadcast');
}

/** Whether the condition holds in some item of the group. All must reach the call. */
export function groupAny(_group: ItemGroup, _condition: unknown): boolean {
  return onlyInKernels('groupAny');
}

/** Whether the condition holds in every item of the group. All must reach the call. */
export function groupAll(_group: ItemGroup, _condition: unknown): boolean {
  return onlyInKernels('groupAll');
}

/** The value of the item with this linear id, which each item chooses for itself. */
export function groupShuffle<T>(_group: ItemGroup, _value: T, _source: number): T {
  return onlyInKernels('groupShuffle');
}

/** The value of the item whose id is greater by `distance`. If there is none, the item's own. */
export function groupShiftLeft<T>(_group: ItemGroup, _value: T, _distance = 1): T {
  return onlyInKernels('groupShiftLeft');
}

/** The value of the item whose id is less by `distance`. If there is none, the item's own. */
export function groupShiftRight<T>(_group: ItemGroup, _value: T, _distance = 1): T {
  return onlyInKernels('groupShiftRight');
}

/** The value of the item whose id differs in the bits of `mask`. If there is none, the item's own. */
export function groupShuffleXor<T>(_group: ItemGroup, _value: T, _mask: number): T {
  return onlyInKernels('groupShuffleXor');
}
