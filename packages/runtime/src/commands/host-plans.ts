/** Plans for the user's own code on the host. */
import { setImmediate } from 'node:timers/promises';
import { arrayViewOf, capturedValues, elementOfArray } from '@tsycl/compiler';
import type { Device } from '../devices/device';
import { settleNow } from '../graph/blocking-wait';
import type { Command, Work } from '../graph/command';
import { end } from '../graph/scheduler';
import { accessOn, type Access } from '../memory/coherence';
import { regionOf } from '../memory/regions';
import type { Region } from '../memory/storage';
import { checkUse } from './launch';
import { borrowedBehind, submitPlan, type Plan, type Requirement } from './plan';
import { NO_WORK } from './transfers';

export function accessesOnHost(requirements: readonly Requirement[]): Access[] {
  return requirements.map((each) => ({ ...each, location: 'host', needsContents: !each.discards }));
}

/**
 * `run` wraps the user's `task`. A task can reach any plain array, so it takes over those that it
 * names and those of the commands that it comes `after`, as if it wrote them.
 */
export function planHostTask(
  task: (...args: never[]) => unknown,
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
    work: {
      needsEventLoop: true,
      start: () => setImmediate().then(run),
      describe: () => ({ kind: 'hostTask', name: task }),
    },
    accesses: accessesOnHost([...requirements, ...arrays]),
  };
}

/** The buffers and device memory that a task names. */
export function regionsNamedBy(task: (...args: never[]) => unknown): Region[] {
  const isOwned = (value: unknown): value is object =>
    !elementOfArray(value) && arrayViewOf(value)?.space === 'global';
  return capturedValues(task)
    .filter(isOwned)
    .map(regionOf)
    .filter((region) => !('discards' in region));
}

/** A host task whose accessors, and the `named` regions, are where the device's kernels find them. */
export function planInteropTask(
  task: Plan,
  requirements: readonly Requirement[],
  named: readonly Region[],
  device: Device,
): Plan {
  for (const region of named) checkUse('memory that the host task names', region, [], device);
  const accesses = [
    ...requirements.map((each) => accessOn(device, each, each.writes, each.discards)),
    ...named.map((region) => accessOn(device, region, true, false)),
  ];
  return { ...task, accesses: [...task.accesses, ...accesses] };
}

/** Blocks until the region is on the device, and has no other copy that a native write would outdate. */
export function claimOnDevice(region: Region, device: Device): void {
  const access = accessOn(device, region, true, false);
  const command = submitPlan({ work: NO_WORK, accesses: [access] }, []);
  settleNow([command]);
  if (command.failure) throw command.failure.deliver();
}

/** Holds the region on the host from the call of `onReady` until the function it is given is called. */
export function submitHostAccess(
  requirement: Requirement,
  onReady: (release: () => void) => void,
): Command {
  const work: Work = {
    needsEventLoop: true,
    mayOutlast: true,
    // The release ends it at once, so that a blocking wait may follow in the same turn.
    start: () => new Promise(() => onReady(() => end(command))),
    describe: () => ({ kind: 'hostAccess' }),
  };
  const command = submitPlan({ work, accesses: accessesOnHost([requirement]) }, []);
  return command;
}

/** Commands that follow the host accessors of the region, and fail if those are never disposed. */
export function followHostAccessors({ storage, start, end }: Region): Command[] {
  return storage
    .commandsOn(start, end)
    .filter(({ work }) => work?.mayOutlast)
    .map((follows) => submitPlan({ work: NO_WORK, accesses: [], follows }, []));
}

function distinct(regions: readonly Region[]): Region[] {
  const seen = new Map<Region['storage'], Set<string>>();
  return regions.filter(({ storage, start, end }) => {
    const ranges = seen.get(storage) ?? new Set();
    seen.set(storage, ranges);
    return ranges.size !== ranges.add(`${start} ${end}`).size;
  });
}
