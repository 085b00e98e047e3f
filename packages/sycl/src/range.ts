import { product, type KernelRequest } from '@tsycl/compiler';
import type { SubGroup } from '@tsycl/compiler/kernel-library';
import type { ErrorCode } from '@tsycl/runtime';
import type { DeviceInfo } from '@tsycl/ur';
import { ensure, show } from './checks';

/** How many dimensions a range or an array can have. */
export type Dimensions = 1 | 2 | 3;

/** Sizes or offsets in `D` dimensions. The last is the fastest. */
export type Range<D extends Dimensions = Dimensions> = {
  1: number | readonly [number];
  2: readonly [number, number];
  3: readonly [number, number, number];
}[D];

export type DimensionsOf<R> = R extends Range<3> ? 3 : R extends Range<2> ? 2 : 1;

/** What a kernel is told of its work-group. A one-dimensional kernel may omit `dimension`. */
export interface Group {
  groupId(dimension?: number): number;
  /** How many work-groups there are along the dimension, which a 1-D kernel may omit. */
  groupRange(dimension?: number): number;
  groupLinearId(): number;
  localId(dimension?: number): number;
  /** The work-group's size along the dimension, which a 1-D kernel may omit. */
  localRange(dimension?: number): number;
  /** The item's place in its work-group, with the last dimension varying fastest. */
  localLinearId(): number;
  localLinearRange(): number;
  /** Waits for every item of the group, and makes their stores visible to each other. */
  barrier(): void;
}

/** A work-item of an ND-range. */
export interface NdItem extends Group {
  readonly group: Group;
  readonly subGroup: SubGroup;
  /** The item's index in the whole range along the dimension, which a 1-D kernel may omit. */
  globalId(dimension?: number): number;
  globalRange(dimension?: number): number;
  /** The item's place in the whole range, with the last dimension varying fastest. */
  globalLinearId(): number;
}

/** An index space divided into work-groups. */
export class NdRange {
  constructor(
    readonly global: readonly number[],
    readonly local: readonly number[],
  ) {}
}

/** The first argument of a kernel over `R`. */
export type IdOf<R> = R extends NdRange
  ? NdItem
  : R extends number
    ? number
    : { [K in keyof R]: number };

/** An index space of size `global`, in work-groups of size `local`, which must divide it. */
export function ndRange<R extends Range>(global: R, local: Range<DimensionsOf<R>>): NdRange {
  return new NdRange(
    toSizes(global, 'A global range', 'nd_range'),
    toSizes(local, 'A local range', 'nd_range'),
  );
}

export function toSizes(range: unknown, subject: string, code: ErrorCode = 'invalid'): number[] {
  const sizes: unknown[] = Array.isArray(range) ? [...range] : [range];
  ensure(
    sizes.length >= 1 &&
      sizes.length <= 3 &&
      sizes.every((size) => Number.isSafeInteger(size) && (size as number) >= 0),
    () =>
      `${subject} must be one, two or three whole numbers that are not negative, not ${show(range)}.`,
    code,
  );
  ensure(
    Number.isSafeInteger(product(sizes as number[])),
    () => `${subject} of ${show(range)} has more than 2^53 items.`,
    code,
  );
  return sizes as number[];
}

/** Checks a launch's range against the device. A single task has none. */
export function indexSpaceOf(
  range: Range | NdRange | undefined,
  device: DeviceInfo,
): Pick<KernelRequest, 'range' | 'shape' | 'scalarId'> {
  if (!(range instanceof NdRange)) {
    const sizes = range === undefined ? [] : toSizes(range, 'A range', 'nd_range');
    return {
      range: sizes,
      shape: { dimensions: sizes.length },
      scalarId: typeof range === 'number',
    };
  }
  checkNdRange(range, device);
  const { global, local } = range;
  const localRange = global.includes(0) ? local.map(() => 1) : local;
  return { range: global, shape: { dimensions: global.length, localRange }, scalarId: false };
}

function checkNdRange({ global, local }: NdRange, device: DeviceInfo): void {
  const fail = (problem: string) => (): string => `The local range ${show(local)} ${problem}.`;
  ensure(
    global.length === local.length,
    fail(`and the global range ${show(global)} differ in dimensions`),
    'nd_range',
  );
  if (global.includes(0)) return;
  ensure(
    global.every((size, d) => size % local[d] === 0),
    fail(`does not divide the global range ${show(global)}`),
    'nd_range',
  );
  const { name, maxWorkGroupSize, maxWorkItemSizes } = device;
  ensure(
    product(local) <= maxWorkGroupSize,
    fail(`has more items than the ${maxWorkGroupSize} that ${name} allows`),
    'nd_range',
  );
  const limits = maxWorkItemSizes.slice(0, local.length).reverse();
  ensure(
    local.every((size, d) => size <= limits[d]),
    fail(`is past the ${show(limits)} that ${name} allows`),
    'nd_range',
  );
}
