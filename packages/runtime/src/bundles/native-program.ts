import type { KernelHandle, NativeHandle, ProgramHandle } from '@tsycl/ur';
import type { KernelSource } from '../commands/launch-work';
import type { Device } from '../devices/device';
import { tracer } from '../trace/tracer';

/** A program that a bundle brought, which lasts as long as anything refers to it. */
export class NativeProgram implements KernelSource {
  private readonly kernels = new Map<string, KernelHandle>();

  private constructor(
    readonly device: Device,
    readonly handle: ProgramHandle,
    /** Stands in for a binary, on a device that has none. */
    readonly source?: string,
  ) {
    device.releaseWith(this, releaser(device, handle, this.kernels));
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
    if (!this.kernels.has(name)) {
      this.kernels.set(name, this.device.adapter.kernelCreate({ program: this.handle, name }));
    }
    return this.kernels.get(name)!;
  }

  /** Undefined if the adapter cannot tell. */
  kernelNames(): string[] | undefined {
    return this.device.adapter.programGetKernelNames?.({ program: this.handle });
  }

  binary(): Uint8Array | undefined {
    return this.device.adapter.programGetInfo({ program: this.handle }).binary;
  }
}

/** The user's own kernel object. */
export function adoptKernel(device: Device, native: NativeHandle): KernelSource {
  const create = device.require('kernelCreateWithNativeHandle', 'adopt a native kernel');
  const kernel = create({ context: device.context, device: device.handle, native });
  const source = { kernel: () => kernel };
  device.releaseWith(source, releaser(device, undefined, new Map([['', kernel]])));
  return source;
}

/** Made apart from the owner, which the function must not keep alive. */
function releaser(
  { adapter }: Device,
  program: ProgramHandle | undefined,
  kernels: ReadonlyMap<string, KernelHandle>,
): () => void {
  return () => {
    for (const kernel of kernels.values()) adapter.kernelRelease({ kernel });
    if (program) adapter.programRelease({ program });
  };
}
