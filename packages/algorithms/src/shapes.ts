/** How the work is divided on a device. Kernels are right for any of these shapes. */
import type { Device } from '@tsycl/sycl';

/** A work-group takes a tile of consecutive elements. */
export interface TileShape {
  readonly groupSize: number;
  /** A multiple of 4. */
  readonly perItem: number;
}

export interface ProductShape {
  /** Items in a group, down and across. */
  readonly items: readonly [number, number];
  /** Results that each item holds, down and across. Multiples of 4. */
  readonly perItem: readonly [number, number];
  /** How much of the shared dimension is in local memory at a time. A multiple of 4. */
  readonly depth: number;
}

/** A core runs a group's items in turn, so there one item with a long tile is the fastest. */
function runsItemsTogether({ info }: Device): boolean {
  return (info.type === 'gpu' || (info.subGroupSize ?? 1) > 1) && info.maxWorkGroupSize >= 256;
}

export function tileShape(device: Device): TileShape {
  return runsItemsTogether(device)
    ? { groupSize: 256, perItem: 16 }
    : { groupSize: 1, perItem: 2048 };
}

/** For a device that runs items together. Each tile waits for those before it, so few are best. */
export function lookBackShape(device: Device): TileShape | undefined {
  if (!runsItemsTogether(device) || !device.has('atomic64')) return undefined;
  // On an H200, 64 is 9% faster than 32. Without sub-groups, longer runs scatter the accesses more.
  const long = device.info.type === 'gpu' && device.has('nativeSubGroups');
  return { groupSize: 256, perItem: long ? 64 : 32 };
}

export function sortShape(device: Device): TileShape {
  if (!runsItemsTogether(device)) return { groupSize: 1, perItem: 2048 };
  return { groupSize: device.info.localMemSize >= 32 * 1024 ? 256 : 128, perItem: 16 };
}

export function productShape(device: Device, elementBytes: number, results: number): ProductShape {
  if (!runsItemsTogether(device)) return { items: [1, 1], perItem: [32, 64], depth: 32 };
  // Large tiles reuse more, but need more registers, and too few of them leave the device idle.
  const large = elementBytes <= 4 && results >= 128 * 128 * device.info.maxComputeUnits;
  const roomy = device.info.localMemSize >= 32 * 1024;
  return { items: [16, 16], perItem: large ? [8, 8] : [4, 4], depth: roomy ? 16 : 8 };
}

export function tileCount(length: number, { groupSize, perItem }: TileShape): number {
  return Math.ceil(length / (groupSize * perItem));
}
