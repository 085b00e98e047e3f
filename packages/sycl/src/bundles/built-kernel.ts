import { withUserErrors, type Device as RuntimeDevice, type NativeKernel } from '@tsycl/runtime';
import type { KernelGroupInfo } from '@tsycl/ur';
import { ensure, show } from '../checks';
import type { Context } from '../context';
import { Device } from '../device';
import { KernelCall, type Kernel } from '../kernel';
import type { Constants } from '../specialization-constant';

/** @internal */
export interface Implementation {
  /** Set if the kernel has a function, which its launches then go through. */
  readonly named?: { readonly kernel: Kernel; readonly constants: Constants };
  /** Undefined if the kernel is built only at its first launch. */
  on(device: RuntimeDevice): NativeKernel | undefined;
}

/** A kernel of an executable bundle, or one made from a native handle. It belongs to a context. */
export class BuiltKernel {
  readonly name: string;
  readonly context: Context;
  readonly devices: readonly Device[];
  /** @internal */
  readonly implementation: Implementation;

  /** @internal */
  constructor(
    name: string,
    context: Context,
    devices: readonly Device[],
    implementation: Implementation,
  ) {
    this.name = name;
    this.context = context;
    this.devices = devices;
    this.implementation = implementation;
    Object.defineProperty(this, 'implementation', { enumerable: false });
  }

  /** Its arguments, by position. */
  with(...args: unknown[]): KernelCall {
    return new KernelCall(this, args);
  }

  /** The sizes of its private and local segments, and the work-groups that it can run in. */
  getInfo(device: Device = this.devices[0]): KernelGroupInfo {
    ensure(device instanceof Device, () => `getInfo() takes a device, not ${show(device)}.`);
    const info = withUserErrors(() => this.nativeOn(device.native).groupInfo);
    if (!info) device.native.require('kernelGetGroupInfo', 'describe a kernel');
    return info!;
  }

  /** @internal */
  checkRunsOn(device: RuntimeDevice): void {
    ensure(
      this.devices.some(({ native }) => native === device),
      () => `The kernel ${this.name} was not built for ${device.info.name}.`,
      'kernel_not_supported',
    );
  }

  /** @internal */
  nativeOn(device: RuntimeDevice): NativeKernel {
    this.checkRunsOn(device);
    const native = this.implementation.on(device);
    ensure(native, () => notBuiltYet(this.name));
    return native;
  }
}

/** @internal */
export function notBuiltYet(name: string): string {
  return `The kernel ${name} is built only at its first launch. To build it ahead, give it the option args, and no reductions.`;
}
