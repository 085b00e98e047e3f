import type { EntryPoint } from './adapter';
import type { OptionalEntryPoint } from './optional-entry-points';

const entryPoints: Record<EntryPoint, true> = {
  platformGet: true,
  platformGetInfo: true,
  deviceGet: true,
  deviceGetInfo: true,
  contextCreate: true,
  contextRelease: true,
  queueCreate: true,
  queueRelease: true,
  memBufferCreate: true,
  usmHostAlloc: true,
  usmSharedAlloc: true,
  memRelease: true,
  programCreateWithIL: true,
  programCreateWithBinary: true,
  programBuild: true,
  programGetInfo: true,
  programRelease: true,
  kernelCreate: true,
  kernelRelease: true,
  enqueueKernelLaunch: true,
  enqueueMemBufferRead: true,
  enqueueMemBufferWrite: true,
  enqueueMemBufferCopy: true,
  enqueueMemBufferFill: true,
  eventWait: true,
  eventGetInfo: true,
  eventSetCallback: true,
  eventGetProfilingInfo: true,
  eventRelease: true,
};

/** The entry points that every adapter has. */
export const ENTRY_POINTS = Object.keys(entryPoints) as readonly EntryPoint[];

const optionalEntryPoints: Record<OptionalEntryPoint, true> = {
  platformUnloadCompiler: true,
  deviceSelectBinary: true,
  enqueueMemBufferMap: true,
  enqueueMemUnmap: true,
  eventMakeProgress: true,
  commandBufferCreate: true,
  commandBufferUpdate: true,
  commandBufferRelease: true,
  enqueueCommandBuffer: true,
  programBuildAsync: true,
  programCompile: true,
  programLink: true,
  programGetKernelNames: true,
  kernelGetInfo: true,
  kernelGetGroupInfo: true,
  deviceGetNativeHandle: true,
  contextGetNativeHandle: true,
  queueGetNativeHandle: true,
  memGetNativeHandle: true,
  kernelGetNativeHandle: true,
  contextCreateWithNativeHandle: true,
  queueCreateWithNativeHandle: true,
  memBufferCreateWithNativeHandle: true,
  kernelCreateWithNativeHandle: true,
};

/** The entry points that an adapter may leave out. */
export const OPTIONAL_ENTRY_POINTS = Object.keys(
  optionalEntryPoints,
) as readonly OptionalEntryPoint[];
