export { BuiltAhead } from './bundles/built-ahead';
export { readBundleFile, writeBundleFile } from './bundles/files';
export { loadModules, Module } from './bundles/modules';
export { NativeKernel, standInFor } from './bundles/native-kernel';
export { adoptKernel, NativeProgram } from './bundles/native-program';
export { encodeBundle, type SavedProgram } from './bundles/saved-format';
export type { PreparedLaunch } from './bursts/prepared-launch';
export type { Streak } from './bursts/streak';
export { DiskCache } from './cache/disk-cache';
export { CommandQueue } from './command-queue';
export {
  accessesOnHost,
  followHostAccessors,
  claimOnDevice,
  planHostTask,
  planInteropTask,
  regionsNamedBy,
  submitHostAccess,
} from './commands/host-plans';
export { checkUse, explainLaunch, planBoundLaunch, planLaunch } from './commands/launch';
export { planCopy, planFill } from './commands/memory-plans';
export { planNativeLaunch } from './commands/native-launch';
export { asType, fitSignature, TypedScalar } from './commands/positional-arguments';
export { refuseIfRetired, submitPlan, type Plan, type Requirement } from './commands/plan';
export { NO_WORK } from './commands/transfers';
export { createContainer, Runtime, SERVICES } from './composition-root';
export type { CheckSettings } from './checks/settings';
export { loadConfig, type Settings } from './config/config';
export { configure, currentRuntime } from './current-runtime';
export type { Device, Platform } from './devices/device';
export { problemsOf } from './devices/discovery';
export { KernelFault, SyclError, withUserErrors, type ErrorCode } from './errors';
export { abort, writeToStderr } from './faults/report';
export { refuseIfBacklogged } from './graph/backlog';
export { pollBehind, settleNow } from './graph/blocking-wait';
export { refusedCommand, State, type Command } from './graph/command';
export { Receipt, type AsyncHandler } from './graph/failure';
export { accessOn } from './memory/coherence';
export { overlap, refuseIfMisaligned, REGION, regionOf } from './memory/regions';
export {
  addResidence,
  removeResidence,
  residenceOf,
  residentRegion,
  type Residence,
} from './memory/residence';
export { Storage, type Region, type Spread } from './memory/storage';
export { allocateHostVisible, allocateOnDevice } from './memory/usm';
export { RecordedCommand, type Planner } from './replay/recorded-command';
export { Replay } from './replay/replay';
export { TRACE_MARK, type ActivityKind, type TracedArguments } from './trace/activity';
export { tracer } from './trace/tracer';
