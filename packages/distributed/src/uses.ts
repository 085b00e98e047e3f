/** Which elements of each array the chunks of a command use. */
import {
  arrayViewOf,
  boxAround,
  product,
  reachOfSlabs,
  type ArrayAccess,
  type ArrayView,
  type BoundKernel,
  type Box,
  type Reach,
  type SlabReach,
} from '@tsycl/compiler';
import { regionOf, type Region } from '@tsycl/runtime';
import { BufferAccessor, ensure, show, type Chunk, type RangeMapper } from '@tsycl/sycl/internal';
import { Memo } from './memo';
import type { Share } from './team';

/** One chunk's use of one array. */
export interface Claim {
  /** All that it may touch. */
  readonly window: Box;
  readonly writes?: Box;
  /** It needs none of the window's old contents. */
  readonly discards: boolean;
}

export interface Use {
  readonly array: object;
  readonly name: string;
  readonly view: ArrayView;
  readonly region: Region;
  /** The claims were not declared. */
  readonly inferred: boolean;
  /** By share. */
  readonly claims: readonly (Claim | undefined)[];
  /** A chunk claims no writes, perhaps only because a fault ends its items first. */
  readonly mayLoseWrites?: boolean;
}

const inferredClaims = new Memo<Use['claims']>();

/** Each share takes its own rows of the array. */
export function useOfRows(
  array: object,
  shares: readonly Share[],
  mode: 'read' | 'readWrite' | 'overwrite',
): Use {
  const view = arrayViewOf(array)!;
  const claims = shares.map((share) => {
    const window = chunkOf(share, view.extents);
    return { window, writes: mode === 'read' ? undefined : window, discards: mode === 'overwrite' };
  });
  return { array, name: 'the target', view, region: regionOf(array), inferred: false, claims };
}

/** `skipped` are arrays of the kernel that need no distributing. */
export function usesOfKernel(
  kernel: BoundKernel,
  shares: readonly Share[],
  skipped: readonly object[],
): Use[] {
  const byArray = new Map<object, ArrayAccess[]>();
  for (const access of kernel.accesses) {
    const array = kernel.values[access.array.slot!] as object;
    if (!skipped.includes(array)) byArray.set(array, [...(byArray.get(array) ?? []), access]);
  }
  const storages = [...byArray.keys()].map((array) => regionOf(array).storage);
  const chunkAt = (k: number): Chunk => chunkOf(shares[k], kernel.range);
  let slabs: SlabReach[] | undefined;

  return [...byArray].map(([array, accesses]) => {
    const { name } = accesses[0].array;
    const [view, region] = [arrayViewOf(array)!, regionOf(array)];
    const accessor = array instanceof BufferAccessor ? array : undefined;
    const mapper = accessor?.mapper;
    const written = accesses.some(({ writes }) => writes);
    const noInit = written && accessor?.noInit === true;
    const onlyStoresOwn =
      accesses.every(({ reads }) => !reads) &&
      accesses.some(({ storesOwnElement }) => storesOwnElement) &&
      storages.indexOf(region.storage) === storages.lastIndexOf(region.storage);
    const claimOf = ({ reads, writes }: Reach, k: number): Claim | undefined => {
      const window = writes ? boxAround(reads, writes) : reads;
      if (!window) return undefined;
      return { window, writes, discards: noInit || (onlyStoresOwn && sameBox(window, chunkAt(k))) };
    };
    const claimsOfShares = (): Use['claims'] => {
      if (kernel.range.includes(0)) return shares.map(() => undefined);
      if (mapper) {
        const boxes = shares.map((_, k) => mapped(mapper, chunkAt(k), view.extents, name));
        return boxes.map((box, k) => claimOf(written ? { writes: box } : { reads: box }, k));
      }
      const all = (slabs ??= reachOfSlabs(kernel, shares));
      const slots = accesses.map(({ array }) => array.slot);
      const key = [slots, view.extents, kernel.range, noInit, onlyStoresOwn].join(' ');
      return inferredClaims.get(all, key, () => {
        const reaches = all.map(({ bySlot }) => joined(bySlot, accesses));
        return inWholeRows(reaches, view.extents).map(claimOf);
      });
    };
    const claims = claimsOfShares();
    const mayLoseWrites =
      written &&
      !mapper &&
      region.start < region.end &&
      slabs?.some(({ meetsFault }, k) => meetsFault && !claims[k]?.writes);
    return { array, name, view, region, inferred: !mapper, claims, mayLoseWrites };
  });
}

export function sameBox(a: Box, b: Box): boolean {
  return (
    a.offset.length === b.offset.length &&
    a.offset.every((first, d) => first === b.offset[d] && a.range[d] === b.range[d])
  );
}

function chunkOf({ start, end }: Share, globalRange: readonly number[]): Chunk {
  return {
    offset: globalRange.map((_, d) => (d === 0 ? start : 0)),
    range: globalRange.map((size, d) => (d === 0 ? end - start : size)),
    globalRange,
  };
}

/** Undefined if the region is empty. */
function mapped(
  mapper: RangeMapper,
  chunk: Chunk,
  extents: readonly number[],
  name: string,
): Box | undefined {
  const region = mapper(chunk, extents);
  const fits = (numbers: unknown): boolean =>
    Array.isArray(numbers) &&
    numbers.length === extents.length &&
    numbers.every(Number.isSafeInteger);
  ensure(
    fits(region?.offset) && fits(region.range) && region.range.every((size) => size >= 0),
    () =>
      `The range mapper of ${name} must give { offset, range }, each a list of ${extents.length} whole numbers and no size negative, but it gave the offset ${show(region?.offset)} and the range ${show(region?.range)}.`,
    'accessor',
  );
  const offset = region.offset.map((first) => Math.max(first, 0));
  const range = extents.map(
    (extent, d) => Math.min(region.offset[d] + region.range[d], extent) - offset[d],
  );
  return range.every((size) => size > 0) ? { offset, range } : undefined;
}

/** A kernel may reach one array by several names. */
function joined(bySlot: ReadonlyMap<number, Reach>, accesses: readonly ArrayAccess[]): Reach {
  const reach: Reach = {};
  for (const { array } of accesses) {
    const { reads, writes } = bySlot.get(array.slot!) ?? {};
    if (reads) reach.reads = boxAround(reach.reads, reads);
    if (writes) reach.writes = boxAround(reach.writes, writes);
  }
  return reach;
}

/**
 * Widens boxes that cover most of each row, as a stencil's interior does, since whole rows are one
 * run of bytes to track and to send. Writes stay as they are if they would then overlap.
 */
function inWholeRows(reaches: Reach[], extents: readonly number[]): Reach[] {
  const rowSize = product(extents.slice(1));
  if (rowSize === 1) return reaches;
  const isMostOfRows = ({ range }: Box): boolean => 2 * product(range) >= range[0] * rowSize;
  const widened = (box?: Box): Box | undefined =>
    box && isMostOfRows(box)
      ? {
          offset: box.offset.map((first, d) => (d === 0 ? first : 0)),
          range: extents.with(0, box.range[0]),
        }
      : box;
  const written = reaches
    .flatMap(({ writes }) => writes ?? [])
    .sort((a, b) => a.offset[0] - b.offset[0]);
  const apart = written.every(
    ({ offset }, k) => k === 0 || written[k - 1].offset[0] + written[k - 1].range[0] <= offset[0],
  );
  return reaches.map(({ reads, writes }) => ({
    reads: widened(reads),
    writes: apart ? widened(writes) : writes,
  }));
}
