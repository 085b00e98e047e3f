/**
 * The addresses that packets and kernargs hold. Not every driver has any, so they are made up on
 * all. None is used twice, and gaps separate allocations, so a stale or stray one is a fault.
 */
import { arrayViewOf, type TypedArray } from '@tsycl/compiler';
import { regionOf, type Device, type Region, type Storage } from '@tsycl/runtime';
import type { DeviceMemory } from '@tsycl/sycl';
import { show } from '@tsycl/sycl/internal';
import { shared } from './shared-state';
import { check, Status } from './status';

/** Above every safe integer, so that no count or size is taken for an address. */
const FIRST_ADDRESS = 0x7f00_0000_0000_0000n;
const GAP = 2n ** 20n;

/** Pool memory, USM, or a view of either: all that has an address. */
export type Memory = DeviceMemory | TypedArray;

/** @internal */
export interface Allocation {
  readonly base: bigint;
  readonly storage: Storage;
  /** Held so that memory which is known only by its address is not collected. */
  readonly memory: object;
  /** Besides its owner, the devices that may use it. */
  grants: 'all' | readonly Device[];
}

/** Those of this thread, in order of address. */
const allocations: Allocation[] = [];
const byStorage = new WeakMap<Storage, Allocation>();

/**
 * A run of addresses that no thread has had.
 * @internal
 */
export function reserveAddresses(size: number): bigint {
  return FIRST_ADDRESS + Atomics.add(shared.nextAddress, 0, (BigInt(size) / GAP + 2n) * GAP);
}

/** @internal */
export function looksLikeAddress(value: bigint): boolean {
  return value >= FIRST_ADDRESS && value < FIRST_ADDRESS + Atomics.load(shared.nextAddress, 0);
}

/**
 * Gives the memory addresses until its storage is retired.
 * @internal
 */
export function register(memory: object, grants: Allocation['grants']): Allocation {
  const { storage } = regionOf(memory);
  const allocation = { base: reserveAddresses(storage.size), storage, memory, grants };
  allocations.push(allocation);
  byStorage.set(storage, allocation);
  storage.onRetire = () => void allocations.splice(lastAtOrBelow(allocation.base), 1);
  return allocation;
}

/** @internal */
export function allocationOf(memory: Memory): Allocation {
  const storage = arrayViewOf(memory)?.space === 'global' ? regionOf(memory).storage : undefined;
  const { home, usm } = storage?.options ?? {};
  check(
    storage && (byStorage.has(storage) || home || usm),
    Status.INVALID_ALLOCATION,
    () =>
      `Only USM and what this thread allocated from a pool has an address, and ${show(memory)} is neither. Another thread passes the BigInt that addressOf() gave it.`,
  );
  check(!storage.retiredAs, Status.INVALID_ALLOCATION, 'This memory was freed.');
  return byStorage.get(storage) ?? register(memory, usm ? 'all' : []);
}

/**
 * The address of the first element of pool memory, USM or a view of either. The memory then lasts
 * until it is freed. It is an address for packets and kernargs, and not the driver's.
 */
export function addressOf(memory: Memory): bigint {
  return allocationOf(memory).base + BigInt(regionOf(memory).start);
}

/**
 * The bytes from the address to the end of its allocation, or why the device cannot use them.
 * @internal
 */
export function resolve(address: bigint, device: Device): Region | string {
  if (address === 0n) return 'null pointer';
  const allocation = allocations[lastAtOrBelow(address)] as Allocation | undefined;
  if (!allocation || address - allocation.base > allocation.storage.size)
    return "the address is in no allocation of the queue's thread, or in one that was freed";
  const { base, storage, grants } = allocation;
  const is = (other?: Device): boolean => other?.handle === device.handle;
  if (grants !== 'all' && !is(storage.options.home) && !grants.some(is))
    return 'the agent was not granted access to this memory';
  return { storage, start: Number(address - base), end: storage.size };
}

function lastAtOrBelow(address: bigint): number {
  let [low, high] = [0, allocations.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (allocations[middle].base <= address) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
