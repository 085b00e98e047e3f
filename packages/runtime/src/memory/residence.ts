/** Parts of the user's arrays that have a lasting copy on a device, which its kernels use instead. */
import type { Device } from '../devices/device';
import { SyclError } from '../errors';
import { overlap } from './regions';
import type { Region, Storage } from './storage';

export interface Residence {
  readonly host: Region;
  /** Of the same size, in device memory. */
  readonly copy: Region;
}

const residences = new WeakMap<Storage, Set<Residence>>();

export function addResidence(residence: Residence): void {
  const { storage } = residence.host;
  residences.set(storage, (residences.get(storage) ?? new Set()).add(residence));
}

export function removeResidence(residence: Residence): void {
  residences.get(residence.host.storage)?.delete(residence);
}

/** The residence that holds all of the region. Throws if one holds only a part. */
export function residenceOf(region: Region, device: Device): Residence | undefined {
  for (const residence of residences.get(region.storage) ?? []) {
    const { host, copy } = residence;
    if (copy.storage.options.home!.handle !== device.handle || !overlap(host, region)) continue;
    if (host.start <= region.start && region.end <= host.end) return residence;
    throw new SyclError(
      'invalid',
      `An array is only partly mapped on ${device.info.name}: it has bytes ${region.start} to ${region.end} of its ArrayBuffer, and the mapping has ${host.start} to ${host.end}. Use a subarray within the mapping, or map the whole array first.`,
    );
  }
  return undefined;
}

/** The bytes that the device's kernels use for the region. */
export function residentRegion(region: Region, device: Device): Region {
  const residence = residenceOf(region, device);
  if (!residence) return region;
  const shift = residence.copy.start - residence.host.start;
  return { storage: residence.copy.storage, start: region.start + shift, end: region.end + shift };
}
