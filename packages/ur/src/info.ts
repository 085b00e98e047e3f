import type { ValueType } from './arguments';

export const ASPECTS = [
  'cpu',
  'gpu',
  'accelerator',
  'custom',
  'emulated',
  'hostDebuggable',
  'fp16',
  'fp64',
  'atomic64',
  'onlineCompiler',
  'onlineLinker',
  'queueProfiling',
  'usmDeviceAllocations',
  'usmHostAllocations',
  'usmSharedAllocations',
  /** A kernel can keep its fault record in memory from `usmHostAlloc`, where the host sees it. */
  'nativeAssert',
  /** Kernels run on the calling thread, and get the `observer` of their launch. */
  'kernelChecks',
  /** Sub-groups are the hardware's own. Without it they are emulated. */
  'nativeSubGroups',
] as const;

/** SYCL's aspects in camelCase. */
export type Aspect = (typeof ASPECTS)[number];

/** The language of the source that a device builds. docs/adapters.md gives each one's calling convention. */
export type ImageFormat = 'cuda' | 'opencl' | 'wgsl' | 'c' | 'javascript';

/** How a driver describes itself. */
export interface PlatformInfo {
  readonly name: string;
  readonly vendor: string;
  readonly version: string;
  /** The driver whose native handles it gives, as OpenMP names it, and that driver's platform. */
  readonly native?: { readonly api: 'cuda_driver' | 'opencl'; readonly handle?: bigint };
  /** Why it has no device. */
  readonly problem?: string;
}

/** A device's fixed properties and limits. Memory sizes are in bytes. */
export interface DeviceInfo {
  readonly name: string;
  readonly vendor: string;
  readonly driverVersion: string;
  readonly type: 'gpu' | 'cpu' | 'accelerator';
  /** By default an `emulated` device ranks below every real one, and a `custom` one below that. */
  readonly aspects: readonly Aspect[];
  readonly maxComputeUnits: number;
  readonly maxWorkGroupSize: number;
  /** The largest local range in each dimension, fastest dimension first. */
  readonly maxWorkItemSizes: readonly [number, number, number];
  /** Work-items in a sub-group, where the device fixes it. */
  readonly subGroupSize?: number;
  /** In bytes. */
  readonly globalMemSize: number;
  /** The most bytes in one allocation, where the device has such a limit. */
  readonly maxMemAllocSize?: number;
  /** In bytes. */
  readonly localMemSize: number;
  /** In bits, as in SYCL. */
  readonly memBaseAddrAlign: number;
  /** Kernels work on host memory in place, so `memBufferCreate` accepts `host`. */
  readonly hostUnifiedMemory: boolean;
  readonly imageFormat: ImageFormat;
  /** Its OpenCL C compiler gets code wrong around a barrier that a whole group may skip. */
  readonly mishandlesSkippedBarriers?: boolean;
  /** Everything besides the source that decides a built binary: compiler, flags, architecture. */
  readonly buildIdentity: string;
  /** Devices of one backend that agree in this run each other's binaries. By default, `name`. */
  readonly architecture?: string;
  /** Optional instructions that its binaries may use. A device must have them all to run those. */
  readonly instructionSets?: readonly string[];
}

/** How far the driver has come with a command. */
export type EventStatus = 'submitted' | 'complete';

/** Nanoseconds on a clock that all queues of one device share. */
export interface EventProfile {
  readonly submit: number;
  readonly start: number;
  readonly end: number;
}

/** Code that an adapter supplies for a named kernel. It takes the launch's arguments by position. */
export interface DeviceImage {
  /** Goes to `programCreateWithIL`. */
  readonly source: string;
  /** Goes to `kernelCreate`. */
  readonly entry: string;
  /** The kernel takes a fault record as one more argument, and may fail an assert. */
  readonly usesAssert: boolean;
}

/** One parameter of a kernel. What is unknown is left out, and goes unchecked. */
export interface ParameterInfo {
  readonly name?: string;
  /** No argument fits an `opaque` one, such as an image, a sampler or a vector by value. */
  readonly kind?: 'memory' | 'local' | 'value' | 'opaque';
  /** Of the value, or of the elements that a pointer points to. */
  readonly type?: ValueType;
  /** The bytes that the parameter itself takes. */
  readonly size?: number;
  /** The kernel does not write through this pointer. */
  readonly readOnly?: boolean;
}

/** What the driver can tell of a kernel's signature. */
export interface KernelInfo {
  readonly name?: string;
  readonly parameters?: readonly ParameterInfo[];
  /** A `local` argument is no parameter: it sizes the launch's one block of dynamic local memory. */
  readonly dynamicLocalMemory?: boolean;
  /** The offset of each memory argument must be a multiple of this many bytes. */
  readonly offsetAlignment?: number;
}

/** What a built kernel uses of one device, and the work-groups that it allows. */
export interface KernelGroupInfo {
  /** In bytes, for each work-item. */
  readonly privateMemSize: number;
  /** In bytes, for each work-group, without the `local` arguments. */
  readonly localMemSize: number;
  readonly maxWorkGroupSize: number;
  /** The local size that the source demands, fastest dimension first. */
  readonly requiredWorkGroupSize?: readonly [number, number, number];
}
