/** OpenMP's device memory routines, and `use_device_addr`. */
import {
  arrayViewOf,
  elementOfArray,
  type TypedArray,
  type TypedArrayConstructor,
} from '@tsycl/compiler';
import { planCopy, regionOf, submitPlan, SyclError, type Region } from '@tsycl/runtime';
import { free, mallocDevice, type DeviceMemory } from '@tsycl/sycl';
import { checkOptions, deviceOfRuntime, elementOfType, ensure, show } from '@tsycl/sycl/internal';
import { arraysOf, readClauses, type Placement } from './clauses';
import { submitCopy } from './construct';
import { queueFor, type DeviceId } from './devices';
import { Mapping } from './mapping';

/** In elements. */
export interface MemcpyOptions {
  /** By default, all of the source from `sourceOffset` on. */
  length?: number;
  targetOffset?: number;
  sourceOffset?: number;
}

/** The device memory of each of a list of arrays. */
export type OnDevice<Arrays> = {
  [K in keyof Arrays]: Arrays[K] extends TypedArray ? DeviceMemory<Arrays[K]> : never;
};

const hostAllocations = new WeakSet<object>();

/** Allocates zeros on a device. On the host, the result is a typed array. */
export function targetAlloc<T extends TypedArray>(
  type: TypedArrayConstructor<T>,
  length: number,
  device?: DeviceId,
): DeviceMemory<T> {
  const queue = queueFor(device);
  if (queue) return mallocDevice(type, length, queue);
  const array = new (elementOfType(type).Array)(checkCount(length, 'The length of an allocation'));
  hostAllocations.add(array);
  return array as unknown as DeviceMemory<T>;
}

/** Ends the use of what `targetAlloc` returned. Commands already submitted still run. */
export function targetFree(memory: DeviceMemory): void {
  if (!hostAllocations.delete(memory)) free(memory);
}

/**
 * Copies between any two of typed arrays and device memory, of one element type. A typed array
 * stands for its bytes on the host, even if it is mapped.
 */
export async function targetMemcpy(
  target: DeviceMemory | TypedArray,
  source: DeviceMemory | TypedArray,
  options: MemcpyOptions = {},
): Promise<void> {
  const counts = { length: 'any', targetOffset: 'any', sourceOffset: 'any' } as const;
  checkOptions(options, counts, 'targetMemcpy()');
  const [targetType, sourceType] = [target, source].map(typeOf);
  ensure(
    targetType === sourceType,
    `targetMemcpy() does not convert, but its source is a ${sourceType.name} and its target a ${targetType.name}.`,
  );
  const { targetOffset = 0, sourceOffset = 0 } = options;
  const { length = Math.max(source.length - sourceOffset, 0) } = options;
  const from = partOf(source, 'source', sourceOffset, length);
  const to = partOf(target, 'target', targetOffset, length);
  if (length === 0) return;
  const home = to.storage.options.home ?? from.storage.options.home;
  const queue = home && queueFor(deviceOfRuntime(home));
  const copy = queue
    ? submitCopy(from, to, queue)
    : submitPlan(planCopy([{ source: from, target: to }]), []);
  await copy.outcome();
}

/** Whether all of the array is mapped. Everything is present on the host. */
export function targetIsPresent(array: TypedArray, device?: DeviceId): boolean {
  const [region, queue] = [hostRegion(array, 'targetIsPresent()'), queueFor(device)];
  try {
    return !queue || Mapping.find(region, queue) !== undefined;
  } catch (error) {
    if (error instanceof SyclError) return false;
    throw error;
  }
}

/** Maps `array` to the start of `memory`, with an infinite reference count. It copies nothing. */
export function targetAssociatePtr<T extends TypedArray>(array: T, memory: DeviceMemory<T>): void {
  const host = hostRegion(array, 'targetAssociatePtr()');
  const home = typeOf(memory) === typeOf(array) && regionOf(memory).storage.options.home;
  const queue = home && queueFor(deviceOfRuntime(home));
  ensure(
    queue,
    () => `targetAssociatePtr() takes device memory of the array's type, not ${show(memory)}.`,
  );
  ensure(array.length > 0, 'An empty array cannot be associated.');
  partOf(memory, 'device memory', 0, array.length);
  ensure(!Mapping.find(host, queue), `The array is mapped on ${queue.device.name} already.`);
  Mapping.associate(host, memory as DeviceMemory);
}

/** Undoes `targetAssociatePtr`, and leaves the device memory as it is. */
export function targetDisassociatePtr(array: TypedArray, device?: DeviceId): void {
  const [region, queue] = [hostRegion(array, 'targetDisassociatePtr()'), queueFor(device)];
  const mapping = queue && Mapping.find(region, queue);
  ensure(
    mapping?.count === Infinity,
    `The array is not associated with memory of ${queue?.device.name ?? 'the host'}.`,
  );
  mapping.remove();
}

/**
 * Calls `body` with the device memory of each mapped array, which lasts as long as the mapping.
 * An array that is not mapped is passed as it is.
 */
export function useDeviceAddr<const Arrays extends readonly TypedArray[], T>(
  arrays: Arrays,
  body: (onDevice: OnDevice<Arrays>) => T,
): T;
export function useDeviceAddr<const Arrays extends readonly TypedArray[], T>(
  arrays: Arrays,
  placement: Placement,
  body: (onDevice: OnDevice<Arrays>) => T,
): T;
export function useDeviceAddr(arrays: readonly TypedArray[], ...rest: unknown[]): unknown {
  const body = rest.pop();
  ensure(
    typeof body === 'function',
    () => `The last argument of useDeviceAddr() must be a function, not ${show(body)}.`,
  );
  const { queue } = readClauses('useDeviceAddr()', rest[0] ?? {}, [], []);
  return body(
    arraysOf(arrays, 'useDeviceAddr()').map((array) => {
      const region = regionOf(array);
      return (queue && Mapping.find(region, queue)?.view(elementOfArray(array)!, region)) ?? array;
    }),
  );
}

function hostRegion(array: TypedArray, routine: string): Region {
  return regionOf(arraysOf([array], routine)[0]);
}

function typeOf(memory: unknown): TypedArrayConstructor {
  const view = arrayViewOf(memory);
  ensure(
    view && typeof (memory as DeviceMemory).subarray === 'function',
    () => `Expected a typed array or device memory, not ${show(memory)}.`,
  );
  return view.element.Array;
}

function partOf(
  memory: DeviceMemory | TypedArray,
  role: string,
  offset: number,
  length: number,
): Region {
  const end = checkCount(offset, `The offset in the ${role}`) + checkCount(length, 'The length');
  ensure(
    end <= memory.length,
    `The ${role} has ${memory.length} elements, and those from ${offset} up to ${end} are needed.`,
  );
  return regionOf(memory.subarray(offset, end));
}

function checkCount(count: number, subject: string): number {
  ensure(
    Number.isSafeInteger(count) && count >= 0,
    () => `${subject} must be a whole number that is not negative, not ${show(count)}.`,
  );
  return count;
}
