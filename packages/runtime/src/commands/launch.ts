import {
  arrayViewOf,
  isAssertion,
  refuseChangedFreeVariables,
  withSourceMap,
  type Aliasing,
  type ArrayAccess,
  type BoundKernel,
  type Geometry,
  type Image,
  type KernelFacts,
  type KernelRequest,
  type Parameter,
} from '@tsycl/compiler';
import { checkerFor } from '../checks/launch-checker';
import type { Device } from '../devices/device';
import { SyclError } from '../errors';
import type { FaultSource } from '../faults/fault-channel';
import { accessOn, type Access } from '../memory/coherence';
import { overlap, refuseIfMisaligned, regionOf } from '../memory/regions';
import { residentRegion } from '../memory/residence';
import type { Region } from '../memory/storage';
import { openLog, type KernelLog } from './kernel-log';
import { inputArgument, type LaunchArgument } from './launch-arguments';
import { Launch, type ArrayUse, type LaunchQueue } from './launch-work';
import type { Plan, Requirement } from './plan';
import { NO_WORK } from './transfers';

/** `requirements` are the command group's accessors. Other arrays get the access that the kernel makes. */
export function planLaunch(
  request: KernelRequest,
  requirements: readonly Requirement[],
  queue: LaunchQueue,
): Plan {
  return planBoundLaunch(queue.device.compiler.bind(request), requirements, queue);
}

export function planBoundLaunch(
  kernel: BoundKernel,
  requirements: readonly Requirement[],
  queue: LaunchQueue,
): Plan {
  const { device } = queue;
  const { request } = kernel;
  const { checks } = device;
  if (checks?.on.freeVariables) refuseChangedFreeVariables(kernel);
  const uses = usesOf(kernel, device);
  for (const { access, region } of uses) checkUse(access.array.name, region, requirements, device);
  const aliasing = aliasingOf(uses);
  const { image, geometry } = kernel.compile(aliasing);
  const empty = request.range.includes(0);

  const accesses: Access[] = [];
  const add = (region: Region, writes: boolean, discards: boolean): number =>
    accesses.push(accessOn(device, region, writes, discards));
  for (const { access, region } of uses) {
    // After a fault, a plain array must still have the elements that the kernel never reached.
    const completes = image.sites.length === 0 || !region.storage.borrowed;
    const overwrites = completes && aliasing === 'none' && fillsArray(access, kernel);
    const declared = requirements.find((requirement) => requirement === region);
    const discards = access.writes && !empty && (overwrites || declared?.discards === true);
    add(region, declared?.writes ?? access.writes, discards);
  }
  for (const requirement of requirements) {
    if (!uses.some(({ region }) => region === requirement))
      add(requirement, requirement.writes, false);
  }
  if (empty && !image.finish) return { work: NO_WORK, accesses };
  // Over an empty range, only the reductions are finished.
  const steps: { entry: string; geometry: Geometry }[] = empty
    ? []
    : [{ entry: image.entry, geometry }];
  if (image.finish) steps.push({ entry: image.finish.entry, geometry: image.finish });
  const partialCount = empty ? 0 : geometry.partialCount;
  const log = openLog(image);
  if (log) add(log.region, true, false);
  const work = new Launch(queue, {
    program: device.programs.get(checks?.sourceMaps ? withSourceMap(image, kernel) : image),
    steps,
    args: image.parameters.map((parameter) =>
      argumentFor(parameter, kernel, uses, partialCount, log),
    ),
    faults: faultSourceOf(image, kernel),
    checker: checks && checkerFor(checks, kernel, image, accesses),
    origin: { kernel, requirements, image, uses, accesses },
  });
  return { work, accesses, prerequisites: work.prerequisites, onSettled: log?.print };
}

/** What a launch would run. It builds nothing. */
export function explainLaunch(
  request: KernelRequest,
  device: Device,
): KernelFacts & { source: string } {
  const kernel = device.compiler.bind(request);
  const { source } = kernel.compile(aliasingOf(usesOf(kernel, device))).image;
  return { ...kernel.explain(), source };
}

function usesOf(kernel: BoundKernel, device: Device): ArrayUse[] {
  return kernel.accesses.map((access) => ({
    access,
    region: residentRegion(regionOf(kernel.values[access.array.slot!] as object), device),
  }));
}

/** Throws unless a kernel of this command group may use the region, which it calls `name`. */
export function checkUse(
  name: string,
  region: Region | Requirement,
  requirements: readonly Requirement[],
  device: Device,
): void {
  const { retiredAs, options } = region.storage;
  if (retiredAs)
    throw new SyclError('invalid', `The kernel uses ${name}. ${retiredAs} can no longer be used.`);
  refuseIfMisaligned(region, device);
  if ('discards' in region && !requirements.includes(region)) {
    throw new SyclError('accessor', `The accessor ${name} belongs to another command group.`);
  }
  if (options.home && options.home.platform !== device.platform) {
    const owner = options.home.info.name;
    throw new SyclError(
      'invalid',
      `${name} is device memory of ${owner}, which ${device.info.name} cannot use.`,
    );
  }
}

function aliasingOf(uses: readonly ArrayUse[]): Aliasing {
  let aliasing: Aliasing = 'none';
  for (const writer of uses) {
    if (!writer.access.writes) continue;
    for (const other of uses) {
      if (other === writer || !overlap(writer.region, other.region)) continue;
      if (other.access.array.element !== writer.access.array.element) return 'mixedTypes';
      aliasing = 'sameType';
    }
  }
  return aliasing;
}

/** Whether the launch writes every byte of the array, and reads none. */
function fillsArray({ array, reads, storesOwnElement }: ArrayAccess, kernel: BoundKernel): boolean {
  if (reads) return false;
  const value = kernel.values[array.slot!];
  for (const { variable } of kernel.request.reductions) if (variable === value) return true;
  if (!storesOwnElement) return false;
  const { extents, strides } = arrayViewOf(value)!;
  return extents.every(
    (extent, d) =>
      extent === kernel.range[d] && (d === 0 || strides[d - 1] === extent * strides[d]),
  );
}

function argumentFor(
  parameter: Parameter,
  kernel: BoundKernel,
  uses: readonly ArrayUse[],
  partialCount: number,
  log?: KernelLog,
): LaunchArgument {
  switch (parameter.kind) {
    case 'array': {
      const { array } = parameter;
      if (array.space === 'log') return { kind: 'region', region: log!.region };
      if (array.space === 'partials') {
        return { kind: 'scratch', bytes: partialCount * array.element.bytes };
      }
      return { kind: 'region', region: uses.find(({ access }) => access.array === array)!.region };
    }
    case 'input':
      return inputArgument(parameter.variable, kernel);
    case 'partialCount':
      return { kind: 'value', type: 'i32', value: partialCount };
    default:
      return parameter;
  }
}

function faultSourceOf({ sites, parameters }: Image, kernel: BoundKernel): FaultSource | undefined {
  if (!parameters.some(({ kind }) => kind === 'faultRecord')) return undefined;
  return {
    usesAssert: sites.some(isAssertion),
    read: (record) => kernel.readFault(record, sites),
  };
}
