import type { Linkage, Segments } from '@tsycl/compiler';
import type { KernelGroupInfo, KernelHandle, KernelInfo } from '@tsycl/ur';
import type { KernelSource } from '../commands/launch-work';
import type { Device } from '../devices/device';

/** What is known of a kernel besides what its adapter says. */
export interface KernelFacts {
  /** Set for generated code that was loaded. */
  readonly linkage?: Linkage;
  /** Set for generated code that was built here. */
  readonly segments?: Segments;
  /** What the adapter said when the kernel was saved, which a binary may no longer tell. */
  readonly info?: KernelInfo;
  /** Set for an adapter's own image, which takes whatever a TypeScript kernel would. */
  readonly standIn?: { readonly usesAssert: boolean };
}

/** A kernel on one device that runs without the compiler, and takes its arguments by position. */
export class NativeKernel {
  private knownInfo?: KernelInfo;
  private knownGroupInfo?: KernelGroupInfo;

  constructor(
    readonly device: Device,
    readonly name: string,
    readonly program: KernelSource,
    readonly entry: string,
    readonly facts: KernelFacts = {},
  ) {}

  get handle(): KernelHandle {
    return this.program.kernel(this.entry);
  }

  get info(): KernelInfo {
    const { device, facts } = this;
    return (this.knownInfo ??=
      facts.info ?? device.adapter.kernelGetInfo?.({ kernel: this.handle }) ?? {});
  }

  /** Where the adapter cannot tell, generated code has the arrays that it declares. */
  get groupInfo(): KernelGroupInfo | undefined {
    const { adapter, handle: device, info } = this.device;
    if (this.knownGroupInfo) return this.knownGroupInfo;
    const segments = this.facts.segments ?? this.facts.linkage?.segments;
    const told = adapter.kernelGetGroupInfo?.({ kernel: this.handle, device });
    if (!segments || told?.localMemSize || told?.privateMemSize)
      return (this.knownGroupInfo = told);
    return (this.knownGroupInfo = {
      maxWorkGroupSize: info.maxWorkGroupSize,
      ...told,
      ...segments,
    });
  }
}

/** The adapter's own image of a named kernel, if it has one. */
export function standInFor(device: Device, kernelName: string): NativeKernel | undefined {
  const image = device.adapter.deviceSelectBinary?.({ device: device.handle, kernelName });
  if (!image) return undefined;
  const { entry, usesAssert } = image;
  const program = device.programs.getBuilt(image);
  return new NativeKernel(device, kernelName, program, entry, { standIn: { usesAssert } });
}
