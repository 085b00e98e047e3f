/** Launches of kernels that come without a function: foreign, adopted or loaded ones. */
import {
  arrayViewOf,
  fastestFirst,
  geometryOf,
  isAssertion,
  MAX_SIZE_BUILT_AHEAD,
  product,
  readFault,
  valueFrom,
  type Geometry,
  type Linkage,
  type Shape,
} from '@tsycl/compiler';
import type { NativeKernel } from '../bundles/native-kernel';
import { SyclError } from '../errors';
import type { FaultSource } from '../faults/fault-channel';
import { accessOn, type Access } from '../memory/coherence';
import { regionOf } from '../memory/regions';
import { residentRegion } from '../memory/residence';
import type { Region } from '../memory/storage';
import { checkUse } from './launch';
import { valueArgument, type LaunchArgument } from './launch-arguments';
import { Launch, type LaunchQueue } from './launch-work';
import type { Plan, Requirement } from './plan';
import { fitParameters, fitSignature, TypedScalar } from './positional-arguments';
import { NO_WORK } from './transfers';

/** For a plain range, where nothing says better. */
const PREFERRED_GROUP_SIZE = 256;

export interface NativeRequest {
  readonly args: readonly unknown[];
  readonly range: readonly number[];
  readonly shape: Shape;
}

interface Call {
  readonly args: LaunchArgument[];
  readonly faults?: FaultSource;
  /** For a range with no zero in it. */
  geometry(): Geometry;
}

/** Notes that the kernel uses an array, and gives the argument for it. */
type UseArray = (array: object, name: string, writes: boolean) => LaunchArgument;

export function planNativeLaunch(
  kernel: NativeKernel,
  request: NativeRequest,
  requirements: readonly Requirement[],
  queue: LaunchQueue,
): Plan {
  const { device } = queue;
  const empty = request.range.includes(0);
  const accesses: Access[] = [];
  const unused = new Set<Region>(requirements);
  const useArray: UseArray = (array, name, writes) => {
    const region = residentRegion(regionOf(array), device);
    checkUse(name, region, requirements, device);
    const declared = requirements.find((requirement) => requirement === region);
    const discards = !empty && writes && declared?.discards === true;
    accesses.push(accessOn(device, region, declared?.writes ?? writes, discards));
    unused.delete(region);
    return { kind: 'region', region };
  };
  const { linkage } = kernel.facts;
  const { args, faults, geometry } = linkage
    ? loadedCall(kernel, linkage, request, useArray)
    : foreignCall(kernel, request, useArray);
  for (const each of requirements) {
    if (unused.has(each)) accesses.push(accessOn(device, each, each.writes, false));
  }
  if (empty) return { work: NO_WORK, accesses };
  const steps = [{ entry: kernel.entry, geometry: geometry() }];
  const native = {
    name: kernel.name,
    accesses,
    workDim: linkage ? undefined : request.range.length || 1,
  };
  const work = new Launch(queue, { program: kernel.program, steps, args, faults, native });
  return { work, accesses, prerequisites: work.prerequisites };
}

function loadedCall(
  { name, device }: NativeKernel,
  linkage: Linkage,
  request: NativeRequest,
  useArray: UseArray,
): Call {
  const { range, shape } = request;
  const { signature, parameters, sites } = linkage;
  if (!range.includes(0) && describeShape(shape) !== describeShape(linkage.shape)) {
    throw new SyclError(
      'nd_range',
      `${name} was built for ${describeShape(linkage.shape)}, not ${describeShape(shape)}.`,
    );
  }
  const values = fitSignature(name, signature, request.args);
  const locals = values.filter((_, k) => signature[k].kind === 'local');
  if (new Set(locals).size < locals.length) {
    throw new SyclError(
      'kernel_argument',
      `${name} is given one local accessor twice, and a loaded kernel keeps its local arrays apart.`,
    );
  }
  const args = parameters.map((passing): LaunchArgument => {
    if (passing.kind === 'value') {
      const { type, from } = passing;
      const value = valueFrom(from, values, range);
      if (from.kind === 'argument' || (value as number) <= MAX_SIZE_BUILT_AHEAD)
        return valueArgument(type, value);
      throw new SyclError(
        from.kind === 'range' ? 'nd_range' : 'kernel_argument',
        `A loaded kernel takes sizes up to ${MAX_SIZE_BUILT_AHEAD}, and ${name} was given ${value}.`,
      );
    }
    if (passing.kind !== 'array') return { kind: passing.kind };
    const { argument, written } = passing;
    if (written && !arrayViewOf(values[argument])!.writable) {
      throw new SyclError(
        'accessor',
        `${name} writes argument ${argument}, which is an accessor with the mode 'read'.`,
      );
    }
    return useArray(values[argument] as object, `argument ${argument}`, written);
  });
  const faults: FaultSource = {
    usesAssert: sites.some(isAssertion),
    read: (record) => readFault(record, (position) => sites[position], range.length),
  };
  const canFault = parameters.some(({ kind }) => kind === 'faultRecord');
  const geometry = (): Geometry => {
    const sizes = geometryOf(linkage, range, device.info.maxComputeUnits);
    if (sizes) return sizes;
    throw new SyclError(
      'nd_range',
      `The range [${range}] has too many work-groups for one launch of ${name}. Use several.`,
    );
  };
  return { args, faults: canFault ? faults : undefined, geometry };
}

function describeShape({ dimensions, localRange }: Shape): string {
  if (localRange) return `an ND-range with the local range [${localRange}]`;
  return dimensions === 0 ? 'a single task' : `a ${dimensions}-dimensional range`;
}

function foreignCall(kernel: NativeKernel, request: NativeRequest, useArray: UseArray): Call {
  const { standIn } = kernel.facts;
  const fitted = standIn
    ? fitParameters(kernel.name, {}, request.args.flatMap(asStandInArgument))
    : fitParameters(kernel.name, kernel.info, request.args);
  const args = fitted.map((each): LaunchArgument =>
    each.kind === 'array' ? useArray(each.array, each.name, !each.readOnly) : each,
  );
  checkLocalMemory(kernel, args, request.shape);
  checkOffsets(kernel, args);
  const geometry = (): Geometry => foreignGeometry(kernel, request);
  if (!standIn?.usesAssert) return { args, geometry };
  const faults = { usesAssert: true, read: () => undefined };
  return { args: [...args, { kind: 'faultRecord' }], faults, geometry };
}

/** Scalars get JavaScript's own types, and what no kernel argument can hold is left out. */
function asStandInArgument(value: unknown): unknown[] {
  if (typeof value === 'bigint') return [new TypedScalar('i64', BigInt.asIntN(64, value))];
  if (typeof value === 'number' || typeof value === 'boolean')
    return [new TypedScalar('f64', Number(value))];
  return value instanceof TypedScalar || arrayViewOf(value) ? [value] : [];
}

function checkOffsets({ name, info }: NativeKernel, args: readonly LaunchArgument[]): void {
  const { offsetAlignment = 1 } = info;
  for (const [k, each] of args.entries()) {
    if (each.kind !== 'region' || each.region.start % offsetAlignment === 0) continue;
    throw new SyclError(
      'kernel_argument',
      `Argument ${k} of ${name} starts ${each.region.start} bytes into its memory, and this device needs a multiple of ${offsetAlignment}. Pass the whole array, and the offset as a number.`,
    );
  }
}

function checkLocalMemory(
  kernel: NativeKernel,
  args: readonly LaunchArgument[],
  shape: Shape,
): void {
  const sizes = args.flatMap((each) => (each.kind === 'local' ? [each.value] : []));
  if (sizes.length > 0 && !shape.localRange) {
    throw new SyclError(
      'kernel_argument',
      `${kernel.name} is given a local accessor, so it needs sycl.ndRange(global, local).`,
    );
  }
  if (sizes.includes(0))
    throw new SyclError('kernel_argument', `${kernel.name} is given an empty local accessor.`);
  const needed = sizes.reduce((a, b) => a + b, kernel.groupInfo?.localMemSize ?? 0);
  const { name, localMemSize } = kernel.device.info;
  if (needed > localMemSize) {
    throw new SyclError(
      'kernel_not_supported',
      `${kernel.name} needs ${needed} bytes of local memory, and ${name} has ${localMemSize}.`,
    );
  }
}

/** A foreign kernel has no guard against extra work-items, so the groups tile the range exactly. */
function foreignGeometry(kernel: NativeKernel, { range, shape }: NativeRequest): Geometry {
  const { info } = kernel.device;
  const { maxWorkGroupSize, requiredWorkGroupSize: required } = kernel.groupInfo ?? {
    ...info,
    requiredWorkGroupSize: undefined,
  };
  const globalSize = fastestFirst(range);
  let room = Math.min(maxWorkGroupSize, PREFERRED_GROUP_SIZE);
  const largestDivisor = (size: number, axis: number): number => {
    let items = Math.min(size, room, info.maxWorkItemSizes[axis]);
    while (size % items !== 0) items--;
    room = Math.floor(room / items);
    return items;
  };
  const given = shape.localRange && fastestFirst(shape.localRange);
  const localSize = [
    ...(given ?? required ?? globalSize.map(largestDivisor)),
  ] as Geometry['localSize'];
  const divides = globalSize.every((size, axis) => size % localSize[axis] === 0);
  if (required && (!divides || String(localSize) !== String(required))) {
    throw new SyclError(
      'nd_range',
      `${kernel.name} requires work-groups of [${required}], the fastest dimension first, which this range does not have.`,
    );
  }
  if (product(localSize) > maxWorkGroupSize) {
    throw new SyclError(
      'nd_range',
      `${kernel.name} runs in work-groups of at most ${maxWorkGroupSize} items, not ${product(localSize)}.`,
    );
  }
  return { globalSize, localSize };
}
