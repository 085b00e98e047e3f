/** The drivers' own objects, in both directions. */
import { arrayViewOf } from '@tsycl/compiler';
import {
  adoptKernel,
  claimOnDevice,
  NativeKernel,
  regionOf,
  withUserErrors,
  type Device as RuntimeDevice,
} from '@tsycl/runtime';
import { UrResult, type NativeHandle, type UrError } from '@tsycl/ur';
import { BuiltKernel } from './bundles/built-kernel';
import { checkOptions, ensure, show } from './checks';
import { checkContext, Context, defaultContext } from './context';
import { Device, Platform } from './device';
import {
  nativeContext,
  nativeDevice,
  nativeMemory,
  nativeQueue,
  type NativeMemory,
} from './interop-handle';
import { Queue, type QueueOptions } from './queue';
import type { DeviceMemory } from './usm';

/**
 * The driver's object, which lasts as long as `object` does. For memory it first waits, as
 * `waitSync` does, for the commands that use it. For a context or a kernel, `device` chooses among
 * those of several devices.
 */
export function getNative(object: Device | Queue): NativeHandle;
export function getNative(object: Context | BuiltKernel, device?: Device): NativeHandle;
export function getNative(memory: DeviceMemory): NativeMemory;
export function getNative(object: unknown, device?: Device): NativeHandle | NativeMemory {
  return withUserErrors(() => {
    if (object instanceof Device) return nativeDevice(object.native);
    if (object instanceof Queue) return nativeQueue(object.commands);
    if (object instanceof Context || object instanceof BuiltKernel) {
      const chosen = device ?? object.devices[0];
      ensure(object.devices.includes(chosen), () => `${show(device)} is not one of its devices.`);
      if (object instanceof Context) return nativeContext(chosen.native);
      const get = chosen.native.require('kernelGetNativeHandle', 'give native handles');
      return get({ kernel: object.nativeOn(chosen.native).handle });
    }
    const region = arrayViewOf(object)?.space === 'global' ? regionOf(object as object) : undefined;
    const { home, usm } = region?.storage.options ?? {};
    const owner = home ?? usm?.platform.devices[0];
    ensure(
      region && owner,
      () =>
        `getNative() takes a device, a context, a queue, a kernel of a bundle or USM, not ${show(object)}. A buffer has a native handle only in a host task with { interop: true }.`,
    );
    claimOnDevice(region, owner);
    return nativeMemory(region, owner);
  });
}

/** The platform's device that has this handle. */
export function makeDevice(native: NativeHandle, platform: Platform): Device {
  checkNative(native, platform);
  const device = withUserErrors(() =>
    platform.native.devices.find((each) => nativeDevice(each) === native),
  );
  ensure(device, () => `${platform.name} has no device with the handle ${show(native)}.`);
  return Device.of(device);
}

/** Works in the driver's context, which the caller keeps alive. Its queues use `context.devices`. */
export function makeContext(native: NativeHandle, platform: Platform): Context {
  checkNative(native, platform);
  return withUserErrors(() => {
    const own = platform.native.devices.filter((device) => nativeContext(device) === native);
    const devices = (own.length > 0 ? own : platform.native.inContext(native).devices).map(
      Device.of,
    );
    const usual = own.length > 0 ? defaultContext(platform) : undefined;
    return usual?.devices.every((device) => devices.includes(device))
      ? usual
      : new Context(devices);
  });
}

/** An in-order queue that sends its commands to the driver's, which the caller keeps alive. */
export function makeQueue(
  native: NativeHandle,
  context: Context,
  options: Pick<QueueOptions, 'device' | 'asyncHandler' | 'precision'> = {},
): Queue {
  checkContext(context);
  checkNative(native, context.platform);
  checkOptions(options, { device: 'any', asyncHandler: 'any', precision: 'any' }, 'makeQueue()');
  const make = (device?: Device): Queue =>
    new Queue({ ...options, device, context, inOrder: true, profiling: false }, native);
  if (options.device) return make(options.device);
  for (const device of context.devices.slice(0, -1)) {
    const queue = unlessOnAnotherDevice(() => make(device));
    if (queue) return queue;
  }
  return make(context.devices.at(-1));
}

/** Launches the driver's kernel, which the caller keeps alive, as a foreign one. */
export function makeKernel(native: NativeHandle, context: Context): BuiltKernel {
  checkContext(context);
  checkNative(native, context.platform);
  const kernels = new Map<RuntimeDevice, NativeKernel>();
  const adoptOn = (device: RuntimeDevice): unknown => {
    const source = adoptKernel(device, native);
    const info = device.adapter.kernelGetInfo?.({ kernel: source.kernel('') }) ?? {};
    return kernels.set(
      device,
      new NativeKernel(device, info.name ?? 'kernel', source, '', { info }),
    );
  };
  const devices = context.devices.filter((device) =>
    unlessOnAnotherDevice(() => withUserErrors(() => adoptOn(device.native))),
  );
  ensure(devices.length > 0, "The kernel is not built for any of the context's devices.");
  const { name } = kernels.get(devices[0].native)!;
  return new BuiltKernel(name, context, devices, { on: (device) => kernels.get(device) });
}

function unlessOnAnotherDevice<T>(adopt: () => T): T | undefined {
  try {
    return adopt();
  } catch (error) {
    const cause = (error as Error).cause as UrError | undefined;
    if (cause?.result !== UrResult.ERROR_INVALID_DEVICE) throw error;
    return undefined;
  }
}

function checkNative(native: NativeHandle, platform: Platform): void {
  ensure(
    typeof native === 'bigint' || (typeof native === 'object' && native !== null),
    () => `A native handle is a BigInt or the driver's object, not ${show(native)}.`,
  );
  ensure(platform instanceof Platform, () => `Expected a Platform, not ${show(platform)}.`);
}
