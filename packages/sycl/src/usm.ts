import {
  ARRAY_VIEW,
  type ArrayView,
  type Element,
  type TypedArray,
  type TypedArrayConstructor,
} from '@tsycl/compiler';
import {
  allocateHostVisible,
  allocateOnDevice,
  REGION,
  regionOf,
  withUserErrors,
  type Region,
  type Storage,
} from '@tsycl/runtime';
import type { NativeHandle } from '@tsycl/ur';
import { denseView, Indexable, type Array1, type ElementOf } from './arrays';
import { elementOfType, ensure, show } from './checks';
import { Queue } from './queue';

/** Memory on one device. Kernels index it, and `copy` and `fill` reach it from the host. */
export interface DeviceMemory<T extends TypedArray = TypedArray> extends Array1<ElementOf<T>> {
  /** A view of the same memory, as with a typed array. */
  subarray(start?: number, end?: number): DeviceMemory<T>;
}

const FREED = 'Memory that was freed';

const allocations = new WeakSet<object>();
const collected = new FinalizationRegistry<Storage>((storage) => void storage.retire(FREED));

/** @internal */
export class DeviceArray extends Indexable {
  readonly [ARRAY_VIEW]: ArrayView;
  readonly [REGION]: Region;
  readonly length: number;
  protected readonly hostIndexingAdvice =
    'Device memory cannot be indexed on the host. Copy it with `await q.copy(memory, array)`.';

  /** A view keeps `whole` from being collected. */
  constructor(
    element: Element,
    region: Region,
    readonly whole?: DeviceArray,
  ) {
    super();
    this.length = (region.end - region.start) / element.bytes;
    this[ARRAY_VIEW] = denseView(element, [this.length]);
    this[REGION] = region;
  }

  subarray(start = 0, end = this.length): DeviceArray {
    const { length } = this;
    const clamp = (index: number): number =>
      index < 0
        ? Math.max(length + Math.trunc(index), 0)
        : Math.min(Math.trunc(index) || 0, length);
    const { element } = this[ARRAY_VIEW];
    const { storage, start: base } = this[REGION];
    const [first, last] = [clamp(start), Math.max(clamp(start), clamp(end))].map(
      (index) => base + index * element.bytes,
    );
    return new DeviceArray(element, { storage, start: first, end: last }, this.whole ?? this);
  }
}

/** Allocates zeros on the queue's device. */
export function mallocDevice<T extends TypedArray>(
  type: TypedArrayConstructor<T>,
  length: number,
  queue: Queue,
): DeviceMemory<T> {
  return deviceMemory(type, length, queue);
}

/**
 * Uses memory that a driver allocated on the queue's device, with the contents that it has.
 * `free` leaves the driver's memory alone, which must last until the commands on it are done.
 */
export function makeDeviceMemory<T extends TypedArray>(
  native: NativeHandle,
  type: TypedArrayConstructor<T>,
  length: number,
  queue: Queue,
): DeviceMemory<T> {
  ensure(
    native && ['bigint', 'object'].includes(typeof native),
    () => `makeDeviceMemory() takes a native handle first, not ${show(native)}.`,
  );
  ensure(length !== 0, 'Memory made from a native handle cannot be empty.');
  return deviceMemory(type, length, queue, native);
}

/** Allocates zeros on the host, where the queue's device can reach them without a copy. */
export function mallocHost<T extends TypedArray>(
  type: TypedArrayConstructor<T>,
  length: number,
  queue: Queue,
): T {
  return mallocVisible('host', type, length, queue);
}

/** Allocates zeros that migrate between the host and the queue's device as each touches them. */
export function mallocShared<T extends TypedArray>(
  type: TypedArrayConstructor<T>,
  length: number,
  queue: Queue,
): T {
  return mallocVisible('shared', type, length, queue);
}

/**
 * Ends the use of an allocation. Commands already submitted still run. Host and shared memory
 * returns to the system once no view of it is reachable.
 */
export function free(memory: DeviceMemory | TypedArray): void {
  ensure(
    allocations.has(memory),
    () =>
      `free() takes what mallocDevice, mallocHost or mallocShared returned, not a view of it or other memory: ${show(memory)}.`,
  );
  const region = regionOf(memory);
  ensure(!region.storage.retiredAs, 'This memory was freed already.');
  void region.storage.retire(FREED);
}

function deviceMemory<T extends TypedArray>(
  type: TypedArrayConstructor<T>,
  length: number,
  queue: Queue,
  native?: NativeHandle,
): DeviceMemory<T> {
  const element = checkRequest(type, length, queue);
  const storage = withUserErrors(() =>
    allocateOnDevice(queue.device.native, length * element.bytes, native),
  );
  const memory = new DeviceArray(element, { storage, start: 0, end: storage.size });
  collected.register(memory, storage);
  allocations.add(memory);
  return memory as unknown as DeviceMemory<T>;
}

function mallocVisible<T extends TypedArray>(
  kind: 'host' | 'shared',
  type: TypedArrayConstructor<T>,
  length: number,
  queue: Queue,
): T {
  const element = checkRequest(type, length, queue);
  const storage = withUserErrors(() =>
    allocateHostVisible(queue.device.native, kind, length * element.bytes),
  );
  const memory = new element.Array(storage.host, 0, length) as T;
  allocations.add(memory);
  return memory;
}

function checkRequest(type: unknown, length: number, queue: Queue): Element {
  ensure(
    Number.isSafeInteger(length) && length >= 0,
    () =>
      `The length of an allocation must be a whole number that is not negative, not ${show(length)}.`,
  );
  ensure(
    queue instanceof Queue,
    () => `An allocation needs a Queue as its third argument, not ${show(queue)}.`,
  );
  return elementOfType(type);
}
