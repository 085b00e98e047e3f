export { isOnHost as isInitialDevice } from '@tsycl/compiler';
export type {
  EnterClauses,
  ExitClauses,
  MapClauses,
  Modifiers,
  Placement,
  UpdateClauses,
} from './clauses';
export { data, enterData, exitData, update, type DataRegion } from './data';
export {
  targetAlloc,
  targetAssociatePtr,
  targetDisassociatePtr,
  targetFree,
  targetIsPresent,
  targetMemcpy,
  useDeviceAddr,
  type MemcpyOptions,
  type OnDevice,
} from './device-memory';
export {
  getDefaultDevice,
  getDevice,
  getInitialDevice,
  getNumDevices,
  INITIAL_DEVICE,
  setDefaultDevice,
  type DeviceId,
} from './devices';
export { initInterop, type Interop, type InteropOptions, type InteropResult } from './interop';
export {
  FOREIGN_RUNTIMES,
  InteropCode,
  InteropProperty,
  type ForeignRuntime,
} from './interop-constants';
export { parallelFor, target, type LoopArguments } from './target';
export type { TargetRegion } from './target-region';
