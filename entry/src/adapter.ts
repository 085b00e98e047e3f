export { UrError, UrResult } from '@tsycl/ur';
export type {
  Adapter,
  AdapterModule,
  AdapterServices,
  Aspect,
  BinaryCache,
  DeviceInfo,
  EnqueueParams,
  EntryPoint,
  EventProfile,
  EventStatus,
  Handles,
  HostVisibleMemory,
  ImageFormat,
  KernelArgument,
  MemoryArgument,
  Params,
  PlatformInfo,
  Size3,
  ValueArgument,
  ValueType,
} from '@tsycl/ur';
export { loadAdapter } from '@tsycl/ur';
