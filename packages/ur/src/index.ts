export type {
  Adapter,
  AdapterModule,
  AdapterServices,
  BinaryCache,
  EnqueueParams,
  EntryPoint,
  HostVisibleMemory,
  Params,
  Size3,
} from './adapter';
export type {
  KernelArgument,
  LocalArgument,
  MemoryArgument,
  ValueArgument,
  ValueType,
} from './arguments';
export type { Handles } from './handles';
export type {
  Aspect,
  DeviceImage,
  DeviceInfo,
  EventProfile,
  EventStatus,
  ImageFormat,
  KernelGroupInfo,
  KernelInfo,
  ParameterInfo,
  PlatformInfo,
} from './info';
export type {
  KernelLaunch,
  Mapping,
  OptionalEntryPoint,
  OptionalEntryPoints,
} from './optional-entry-points';
export { loadAdapter } from './loader';
export { UrError, UrResult } from './result';
export { ASPECTS } from './info';
export { ArgumentBlock, VALUE_SIZES } from './arguments';
export { ENTRY_POINTS, OPTIONAL_ENTRY_POINTS } from './entry-points';
export { Fifo } from './fifo';
export { fillBytes } from './fill';
export type * from './handles';
export { BUILT_IN_BACKENDS, CHECKING_BACKEND, DEFAULT_BACKENDS } from './loader';
export { activeOverride, overrideAdapters, type AdapterOverride } from './override';
export { DeviceSelector } from './selector';
export { EventPoller, type PolledEvent } from './event-poller';
export {
  ASSERT_RECORD_BYTES,
  readAssertRecord,
  writeAssertRecord,
  type AssertRecord,
} from './assert-record';
export * from './layers';
export { cutShort, isElf, nativeAddress, refuseCutElf } from './native-code';
export { keepingSignalHandlers } from './signal-handlers';
