import type { EnqueueParams, Size3 } from './adapter';
import type { KernelArgument } from './arguments';
import type { Handles, NativeHandle } from './handles';
import type { DeviceImage, KernelGroupInfo, KernelInfo } from './info';

/** A stretch of device memory that the host can read once `event` is complete. */
export interface Mapping<H extends Handles = Handles> {
  event: H['event'];
  /** Exactly the requested size. Touching it after `enqueueMemUnmap` is undefined. */
  bytes: Uint8Array;
}

/** What `enqueueKernelLaunch` takes, without a queue. */
export interface KernelLaunch<H extends Handles = Handles> {
  kernel: H['kernel'];
  globalSize: Size3;
  localSize: Size3;
  args: KernelArgument<H>[];
}

/**
 * Entry points that an adapter may leave out, under the same rules as the others. A feature that
 * needs a missing one is refused with `feature_not_supported`.
 */
export interface OptionalEntryPoints<H extends Handles = Handles> {
  /** Frees what the compiler holds. It is loaded again at the next build. */
  platformUnloadCompiler(params: { platform: H['platform'] }): void;

  /**
   * The adapter's own image of a named kernel, which then runs in place of the user's function.
   * It is asked at each launch and each bundle build of a named kernel.
   */
  deviceSelectBinary(params: { device: H['device']; kernelName: string }): DeviceImage | undefined;

  /**
   * Maps memory for reading. It never blocks: the wait list may hold running kernels. A device
   * without the `nativeAssert` aspect reports its faults through this.
   */
  enqueueMemBufferMap(
    params: EnqueueParams<H> & { memory: H['memory']; offset: number; size: number },
  ): Mapping<H>;
  /** `bytes` is what the map gave. No command writes the memory while it is mapped. */
  enqueueMemUnmap(
    params: EnqueueParams<H> & { memory: H['memory']; bytes: Uint8Array },
  ): H['event'];

  /**
   * For an adapter that runs commands on the calling thread: works towards the event for a few
   * milliseconds at most, so that a caller which polls without the event loop sees it complete.
   */
  eventMakeProgress(params: { event: H['event'] }): void;

  /**
   * Prepares launches for `enqueueCommandBuffer`. An adapter has all four of these entry points or
   * none. Without them a command graph is replayed launch by launch.
   */
  commandBufferCreate(params: {
    context: H['context'];
    device: H['device'];
    launches: KernelLaunch<H>[];
    /** For each launch, the positions of the earlier ones that it must come after. */
    predecessors: readonly (readonly number[])[];
  }): H['commandBuffer'];
  /** Changes the sizes and arguments of a launch, not its kernel. What is enqueued already stays as it was. */
  commandBufferUpdate(params: {
    commandBuffer: H['commandBuffer'];
    index: number;
    launch: KernelLaunch<H>;
  }): void;
  /** The memory that its launches use may have been released before. */
  commandBufferRelease(params: { commandBuffer: H['commandBuffer'] }): void;
  enqueueCommandBuffer(
    params: EnqueueParams<H> & { commandBuffer: H['commandBuffer'] },
  ): H['event'];

  /** `programBuild` without blocking the event loop. */
  programBuildAsync(params: { program: H['program']; options?: readonly string[] }): Promise<void>;
  /**
   * Makes an object of a program's source, for `programLink`. Both come with the `onlineLinker`
   * aspect. Fails with `ERROR_PROGRAM_BUILD_FAILURE`, with the log in the message.
   */
  programCompile(params: { program: H['program']; options?: readonly string[] }): void;
  /**
   * Links objects into a new, built program, which outlives them. Fails with
   * `ERROR_PROGRAM_LINK_FAILURE`, with the log in the message.
   */
  programLink(params: {
    context: H['context'];
    device: H['device'];
    programs: H['program'][];
    options?: readonly string[];
  }): H['program'];
  /** The names that `kernelCreate` accepts for a built program. */
  programGetKernelNames(params: { program: H['program'] }): string[];

  /** As much as the driver or the compiler can tell. */
  kernelGetInfo(params: { kernel: H['kernel'] }): KernelInfo;
  kernelGetGroupInfo(params: { kernel: H['kernel']; device: H['device'] }): KernelGroupInfo;

  /**
   * Like every `GetNativeHandle`, it lends the driver's object, which lasts as long as the handle.
   * Equal objects give `===` results.
   */
  deviceGetNativeHandle(params: { device: H['device'] }): NativeHandle;
  /** `device` chooses among a driver's contexts where each has one device. */
  contextGetNativeHandle(params: { context: H['context']; device: H['device'] }): NativeHandle;
  queueGetNativeHandle(params: { queue: H['queue'] }): NativeHandle;
  memGetNativeHandle(params: { memory: H['memory'] }): NativeHandle;
  kernelGetNativeHandle(params: { kernel: H['kernel'] }): NativeHandle;

  /**
   * Like every `CreateWithNativeHandle`, it borrows: the user keeps the driver's object alive, and
   * releasing the new handle does not destroy it. `devices` are among those of `deviceGet`.
   */
  contextCreateWithNativeHandle(params: { platform: H['platform']; native: NativeHandle }): {
    context: H['context'];
    devices: H['device'][];
  };
  /**
   * The result is used as an in-order queue without profiling. Fails with `ERROR_INVALID_DEVICE` if
   * it is known to be another device's.
   */
  queueCreateWithNativeHandle(params: {
    context: H['context'];
    device: H['device'];
    native: NativeHandle;
  }): H['queue'];
  /** Fails with `ERROR_INVALID_BUFFER_SIZE` if the memory is known to be smaller than `size`. */
  memBufferCreateWithNativeHandle(params: {
    context: H['context'];
    device: H['device'];
    native: NativeHandle;
    size: number;
  }): H['memory'];
  /** Fails with `ERROR_INVALID_DEVICE` if the kernel is known not to be built for the device. */
  kernelCreateWithNativeHandle(params: {
    context: H['context'];
    device: H['device'];
    native: NativeHandle;
  }): H['kernel'];
}

/** The name of an entry point that an adapter may leave out. */
export type OptionalEntryPoint = keyof OptionalEntryPoints;
