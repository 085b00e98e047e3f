import type { KernelHandle, NativeHandle, ProgramHandle } from '@tsycl/ur';
import type { KernelSource } from '../commands/launch-work';
import type { Device } from '../devices/device';
import { ProgramKernels } from '../devices/program-kernels';
import { tracer } from '../trace/tracer';

/** A program that a bundle brought, which lasts as long as anything refers to it. */
export class NativeProgram implements KernelSource {
  private readonly kernels: ProgramKernels;

  private constructor(
    readonly device: Device,
    readonly handle: ProgramHandle,
    /** Stands in for a binary, on a device that has none. */
    readonly source?: string,
  ) {
    this.kernels = new ProgramKernels(device.adapter, handle);
    device.releaseWith(this, this.kernels.release);
  }

  /** Takes the source to an executable, or with `step` set to `compile` only to an object. */
  static fromSource(
    device: Device,
    source: string,
    {
      foreign,
      options,
      step,
    }: { foreign: boolean; options?: readonly string[]; step: 'compile' | 'build' },
  ): NativeProgram {
    const { adapter, context, handle } = device;
    const run =
      step === 'compile'
        ? device.require('programCompile', 'compile source without linking it')
        : adapter.programBuild.bind(adapter);
    const program = adapter.programCreateWithIL({ context, device: handle, source, foreign });
    const endInTrace = tracer?.blockingBuild(`${step} source`);
    try {
      run({ program, options });
    } catch (error) {
      adapter.programRelease({ program });
      throw error;
    } finally {
      endInTrace?.();
    }
    return new NativeProgram(device, program, source);
  }

  static fromBinary(device: Device, binary: Uint8Array): NativeProgram {
    const { adapter, context, handle } = device;
    return new NativeProgram(
      device,
      adapter.programCreateWithBinary({ context, device: handle, binary }),
    );
  }

  static link(objects: readonly NativeProgram[], options?: readonly string[]): NativeProgram {
    const { device } = objects[0];
    const programs = objects.map(({ handle }) => handle);
    const link = device.require('programLink', 'link objects');
    return new NativeProgram(
      device,
      link({ context: device.context, device: device.handle, programs, options }),
    );
  }

  kernel(name: string): KernelHandle {
    return this.kernels.kernel(name);
  }

  /** Undefined if the adapter cannot tell. */
  kernelNames(): string[] | undefined {
    return this.device.adapter.programGetKernelNames?.({ program: this.handle });
  }

  binary(): Uint8Array | undefined {
    return this.kernels.binary();
  }
}

/** The user's own kernel object. */
export function adoptKernel(device: Device, native: NativeHandle): KernelSource {
  const create = device.require('kernelCreateWithNativeHandle', 'adopt a native kernel');
  const kernel = create({ context: device.context, device: device.handle, native });
  const source = { kernel: () => kernel };
  device.releaseWith(source, () => device.adapter.kernelRelease({ kernel }));
  return source;
}
