/** Plans for explicit copies and fills, which go straight to where the bytes are wanted. */
import { SyclError } from '../errors';
import type { Work } from '../graph/command';
import type { Access } from '../memory/coherence';
import { overlap } from '../memory/regions';
import type { Location, Region } from '../memory/storage';
import type { Placement, Plan } from './plan';
import {
  allOf,
  copyWork,
  fillWork,
  hostCopyWork,
  hostFillWork,
  readWork,
  writeWork,
} from './transfers';

/**
 * Copies each source to the target of the same size. The sources share a storage and are in
 * ascending order, as are the targets.
 */
export function planCopy(
  pieces: readonly { source: Region; target: Region }[],
  queue?: Placement,
): Plan {
  if (pieces.length === 0) return { work: allOf([]), accesses: [] };
  const [sources, targets] = [
    pieces.map(({ source }) => source),
    pieces.map(({ target }) => target),
  ];
  const sameStorage = sources[0].storage === targets[0].storage;
  if (sameStorage && anyOverlap(sources, targets)) {
    throw new SyclError('invalid', 'The source and the target of a copy overlap.');
  }
  const to = destination(targets[0], queue);
  const from = origin(sources, to, queue);
  const reaches = ({ storage }: Region, location: Location): boolean =>
    queue !== undefined && storage.locationFor(queue.device) === location;
  const workFor = ({ source, target }: (typeof pieces)[number]): Work => {
    if (reaches(target, to) && (reaches(source, from) || from === 'host')) {
      return (reaches(source, from) ? copyWork : writeWork)(
        queue!.device,
        queue!.handle,
        source,
        target,
      );
    }
    if (from === 'host') return hostCopyWork(source, target);
    return readWork(
      from,
      from === queue?.device ? queue.handle : from.transferQueue,
      source,
      target,
    );
  };
  return {
    work: allOf(pieces.map(workFor)),
    accesses: [
      ...sources.map((source) => reading(source, from)),
      ...targets.map((target) => overwriting(target, to)),
    ],
  };
}

/** All targets share a storage. */
export function planFill(targets: readonly Region[], pattern: Uint8Array, queue: Placement): Plan {
  if (targets.length === 0) return { work: allOf([]), accesses: [] };
  const to = destination(targets[0], queue);
  const onDevice = targets[0].storage.locationFor(queue.device) === to;
  const workFor = (target: Region): Work =>
    onDevice
      ? fillWork(queue.device, queue.handle, target, pattern)
      : hostFillWork(target, pattern);
  return {
    work: allOf(targets.map(workFor)),
    accesses: targets.map((target) => overwriting(target, to)),
  };
}

function anyOverlap(left: readonly Region[], right: readonly Region[]): boolean {
  for (let [l, r] = [0, 0]; l < left.length && r < right.length;) {
    if (overlap(left[l], right[r])) return true;
    if (left[l].end <= right[r].end) l++;
    else r++;
  }
  return false;
}

// Spreading a region into a larger object takes microseconds in V8, so the fields are named.
function reading({ storage, start, end }: Region, location: Location): Access {
  return { storage, start, end, location, needsContents: true, writes: false };
}

function overwriting({ storage, start, end }: Region, location: Location): Access {
  return { storage, start, end, location, needsContents: false, writes: true };
}

function destination({ storage }: Region, queue?: Placement): Location {
  return queue && !storage.borrowed ? storage.locationFor(queue.device) : 'host';
}

/** A place that already has all the sources, if they can go from there to `to` in one step. */
function origin(sources: readonly Region[], to: Location, queue?: Placement): Location {
  const { storage } = sources[0];
  if (storage.borrowed) return 'host';
  const runs = sources.flatMap(({ start, end }) => storage.contents.slice(start, end));
  const hasAll = (location: Location): boolean =>
    runs.every(({ value }) =>
      value.copies.some((copy) => copy.location === location && !copy.producer?.failure),
    );
  const near = queue && to !== 'host' ? storage.locationFor(queue.device) : 'host';
  const others = to === 'host' ? runs[0].value.copies.map(({ location }) => location) : [];
  return (
    [near, 'host' as const, ...others].find(hasAll) ??
    (to === 'host' ? (storage.options.home ?? near) : near)
  );
}
