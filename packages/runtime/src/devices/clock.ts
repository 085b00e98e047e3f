/** Relates each device's clock to the host's. All times are in nanoseconds. */
import { performance } from 'node:perf_hooks';
import type { Device } from './device';

const offsets = new WeakMap<Device, number>();

export function hostNanoseconds(): number {
  return Math.round(performance.now() * 1e6);
}

/**
 * What to add to the device's times, given the bounds that one command has shown. An offset is kept
 * while it is within them, so that the device's own times keep their distances.
 */
export function clockOffset(device: Device, least: number, most: number): number {
  const offset = Math.min(Math.max(offsets.get(device) ?? least, least), most);
  offsets.set(device, offset);
  return offset;
}
