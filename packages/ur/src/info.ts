/** SYCL's aspects in camelCase. */
export type Aspect =
  | 'cpu'
  | 'gpu'
  | 'accelerator'
  | 'custom'
  | 'emulated'
  | 'hostDebuggable'
  | 'fp16'
  | 'fp64'
  | 'atomic64'
  | 'onlineCompiler'
  | 'onlineLinker'
  | 'queueProfiling'
  | 'usmDeviceAllocations'
  | 'usmHostAllocations'
  | 'usmSharedAllocations';

/** The language of the source that a device builds. docs/adapters.md gives each one's calling convention. */
export type ImageFormat = 'cuda' | 'c' | 'javascript';

export interface PlatformInfo {
  readonly name: string;
  readonly vendor: string;
  readonly version: string;
}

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
  /** In bytes. */
  readonly globalMemSize: number;
  /** In bytes. */
  readonly localMemSize: number;
  /** In bits, as in SYCL. */
  readonly memBaseAddrAlign: number;
  /** Kernels work on host memory in place, so `memBufferCreate` accepts `host`. */
  readonly hostUnifiedMemory: boolean;
  readonly imageFormat: ImageFormat;
  /** Everything besides the source that decides a built binary: compiler, flags, architecture. */
  readonly buildIdentity: string;
}

export type EventStatus = 'submitted' | 'complete';

/** Nanoseconds on a clock that all queues of one device share. */
export interface EventProfile {
  readonly submit: number;
  readonly start: number;
  readonly end: number;
}
