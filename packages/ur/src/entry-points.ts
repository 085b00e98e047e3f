import type { EntryPoint } from './adapter';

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
