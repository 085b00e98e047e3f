/** What the packages that build on the frontend need of it, and users must not rely on. */
import type { Element, ReductionRequest } from '@tsycl/compiler';
import type { CommandQueue, Device as RuntimeDevice, Region } from '@tsycl/runtime';
import { notBuiltYet } from './bundles/built-kernel';
import type { KernelBundle } from './bundles/kernel-bundle';
import { ensure, show } from './checks';
import { Device } from './device';
import type { Distributor } from './distribution';
import type { KernelId } from './kernel';
import type { Queue } from './queue';
import { Reduction } from './reduction';
import { DeviceArray, type DeviceMemory } from './usm';

export { BufferAccessor } from './accessor';
export { denseView } from './arrays';
export { asElement, checkOptions, elementOfType, ensure, show } from './checks';
export type { Chunk, Distributor, RangeMapper, Subrange } from './distribution';
export { builtInCombiner, combineInto, type Combiner } from './host-combiners';
export { libraryKernel } from './kernel';
export { copyPlan, fillPlan } from './memory-operands';
export { indexSpaceOf, toSizes, type IdOf } from './range';

export function commandsOf(queue: Queue): CommandQueue {
  return queue.commands;
}

export function isRecording(queue: Queue): boolean {
  return queue.recording !== undefined;
}

export function distributeWith(queue: Queue, distributor: Distributor): void {
  queue.distributeWith(distributor);
}

export function runtimeDeviceOf(device: Device): RuntimeDevice {
  return device.native;
}

export function deviceOfRuntime(device: RuntimeDevice): Device {
  return Device.of(device);
}

/** What one of the bundle's named kernels was translated to, for its first device. */
export function generatedSourceOf(bundle: KernelBundle<'executable'>, id: KernelId): string {
  const part = bundle.contents.named.find(({ kernel }) => kernel.id === id);
  const ahead = part?.built?.get(bundle.devices[0].native)?.ahead;
  ensure(ahead, () => notBuiltYet(id.name));
  return ahead.source;
}

export function isReduction(value: unknown): value is Reduction {
  return value instanceof Reduction;
}

export function reductionRequestOf(reduction: unknown): ReductionRequest {
  ensure(
    isReduction(reduction),
    () => `Only reductions go between the range and the kernel, not ${show(reduction)}.`,
  );
  return reduction.request;
}

/** Some bytes of `allocation`, which came from `mallocDevice`, as elements of any type. */
export function viewOfDeviceMemory(
  allocation: DeviceMemory,
  element: Element,
  region: Region,
): DeviceMemory {
  const whole = allocation as unknown as DeviceArray;
  return new DeviceArray(element, region, whole) as unknown as DeviceMemory;
}
