/** Plans for the user's own code on the host. */
import { setImmediate } from 'node:timers/promises';
import { capturedValues, elementOfArray } from '@tsycl/compiler';
import type { Command } from '../graph/command';
import type { Access } from '../memory/coherence';
import { regionOf } from '../memory/regions';
import type { Region } from '../memory/storage';
import { borrowedBehind, type Plan, type Requirement } from './plan';

export function accessesOnHost(requirements: readonly Requirement[]): Access[] {
  return requirements.map((each) => ({ ...each, location: 'host', needsContents: !each.discards }));
}

/**
 * `run` wraps the user's `task`. A task can reach any plain array, so it takes over those that it
 * names and those of the commands that it comes `after`, as if it wrote them.
 */
export function planHostTask(
  task: () => unknown,
  run: () => Promise<void>,
  requirements: readonly Requirement[],
  after: readonly Command[],
): Plan {
  const named = capturedValues(task).filter((value): value is object => !!elementOfArray(value));
  const reachable = distinct([...named.map(regionOf), ...borrowedBehind(after)]);
  const arrays = reachable
    .filter(({ storage }) => !storage.retiredAs)
    .map((region): Requirement => ({ ...region, writes: true, discards: false }));
  return {
    work: { needsEventLoop: true, start: () => setImmediate().then(run) },
    accesses: accessesOnHost([...requirements, ...arrays]),
  };
}

/** Holds the region on the host from the call of `onReady` until the function it is given is called. */
export function planHostAccess(
  requirement: Requirement,
  onReady: (release: () => void) => void,
): Plan {
  return {
    work: { needsEventLoop: true, start: () => new Promise((release) => onReady(release)) },
    accesses: accessesOnHost([requirement]),
  };
}

function distinct(regions: readonly Region[]): Region[] {
  const seen = new Map<Region['storage'], Set<string>>();
  return regions.filter(({ storage, start, end }) => {
    const ranges = seen.get(storage) ?? new Set();
    seen.set(storage, ranges);
    return ranges.size !== ranges.add(`${start} ${end}`).size;
  });
}
