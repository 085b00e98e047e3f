export * from '@tsycl/compiler/kernel-library';
export type {
  Precision,
  ReductionOperator,
  SpecializationConstant,
  TypedArray,
  TypedArrayConstructor,
} from '@tsycl/compiler';
export { configure, KernelFault, SyclError } from '@tsycl/runtime';
export type { AsyncHandler, CheckSettings, ErrorCode, Settings, TypedScalar } from '@tsycl/runtime';
export type { Aspect, DeviceInfo, EventProfile, KernelGroupInfo, NativeHandle } from '@tsycl/ur';
export type { AccessMode, Accessor, AccessOptions, HostAccessor, LocalAccessor } from './accessor';
export type { Array1, Array2, Array3 } from './arrays';
export { Buffer, type BufferOptions } from './buffer';
export type { BuiltKernel } from './bundles/built-kernel';
export type { BundleState, KernelBundle } from './bundles/kernel-bundle';
export {
  build,
  compile,
  createKernelBundleFromSource,
  getKernelBundle,
  join,
  link,
  loadKernelBundle,
  releaseCompilers,
  type BuildOptions,
  type BundleOptions,
  type SourceLanguage,
} from './bundles/operations';
export { CommandGraph, type FinalizeOptions } from './command-graph';
export { Context } from './context';
export { Device, explainDefaultDevice, getDevices, getPlatforms, Platform } from './device';
export { DynamicParameter } from './dynamic-parameter';
export { Event, type EventStatus } from './event';
export type { ExecutableGraph } from './executable-graph';
export { explain, type Explanation, type ExplainOptions } from './explain';
export { Handler, type NamedKernel } from './handler';
export { getNative, makeContext, makeDevice, makeKernel, makeQueue } from './interop';
export type { InteropHandle, NativeMemory } from './interop-handle';
export {
  getKernelIds,
  kernel,
  type Kernel,
  type KernelCall,
  type KernelId,
  type KernelOptions,
} from './kernel';
export type { Memory } from './memory-operands';
export { Queue, type QueueOptions } from './queue';
export {
  ndRange,
  type Dimensions,
  type Group,
  type NdItem,
  type NdRange,
  type Range,
} from './range';
export { reduction, type Reducer, type Reduction, type ReductionOptions } from './reduction';
export { scalar, type ArgumentDeclaration, type ScalarType } from './signature';
export { specializationConstant } from './specialization-constant';
export {
  free,
  makeDeviceMemory,
  mallocDevice,
  mallocHost,
  mallocShared,
  type DeviceMemory,
} from './usm';
