import type { Adapter, KernelHandle, ProgramHandle } from '@tsycl/ur';

/**
 * A built program's handle, and those of the kernels asked of it so far. It refers to no owner, so
 * it can be released after the owner is collected.
 */
export class ProgramKernels {
  private readonly kernels = new Map<string, KernelHandle>();

  constructor(
    private readonly adapter: Adapter,
    readonly program: ProgramHandle,
  ) {}

  kernel(name: string): KernelHandle {
    const { adapter, program, kernels } = this;
    if (!kernels.has(name)) kernels.set(name, adapter.kernelCreate({ program, name }));
    return kernels.get(name)!;
  }

  binary(): Uint8Array | undefined {
    return this.adapter.programGetInfo({ program: this.program }).binary;
  }

  readonly release = (): void => {
    const { adapter, program, kernels } = this;
    for (const kernel of kernels.values()) adapter.kernelRelease({ kernel });
    adapter.programRelease({ program });
  };
}
