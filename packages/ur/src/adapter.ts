import type { KernelArgument } from './arguments';
import type { Handles } from './handles';
import type { DeviceInfo, EventProfile, EventStatus, PlatformInfo } from './info';
import type { OptionalEntryPoint, OptionalEntryPoints } from './optional-entry-points';
import type { UrError } from './result';

/** Sizes in three dimensions, the fastest first. */
export type Size3 = [number, number, number];

/** What every `enqueue` entry point takes. */
export interface EnqueueParams<H extends Handles = Handles> {
  queue: H['queue'];
  /** Events of the queue's context that must complete before the command starts. */
  waitList: H['event'][];
}

/** Memory that the host and the context's devices all address. */
export interface HostVisibleMemory<H extends Handles = Handles> {
  memory: H['memory'];
  /** Exactly the requested size. Touching it after `memRelease` is undefined. */
  bytes: ArrayBuffer;
}

/**
 * A backend, seen through Unified Runtime's entry points.
 *
 * - **Failure.** An entry point that fails throws a {@link UrError} and creates nothing.
 * - **Ownership.** The caller releases each context, queue, memory, program, kernel and event
 *   once, and not while a command that uses it is pending; a complete event may still be in a
 *   pending wait list. Platforms and devices live as long as the adapter.
 * - **Ordering.** A command starts after its wait list and, on an in-order queue, after the
 *   queue's previous command. No entry point but `eventWait` waits for other commands.
 * - **Validity.** The caller checks ranges and hazards, and never passes a size of zero.
 */
export interface Adapter<H extends Handles = Handles> extends Partial<OptionalEntryPoints<H>> {
  /** The lower-case name that device selectors use. */
  readonly backend: string;

  platformGet(params: Record<string, never>): H['platform'][];
  platformGetInfo(params: { platform: H['platform'] }): PlatformInfo;
  deviceGet(params: { platform: H['platform'] }): H['device'][];
  deviceGetInfo(params: { device: H['device'] }): DeviceInfo;

  /** The devices belong to one platform. */
  contextCreate(params: { devices: H['device'][] }): H['context'];
  contextRelease(params: { context: H['context'] }): void;

  queueCreate(params: {
    context: H['context'];
    device: H['device'];
    inOrder: boolean;
    profiling: boolean;
  }): H['queue'];
  queueRelease(params: { queue: H['queue'] }): void;

  /**
   * Allocates `size` bytes with undefined contents on one device, or fails with
   * `ERROR_OUT_OF_DEVICE_MEMORY`, or with `ERROR_UNSUPPORTED_SIZE` past `maxMemAllocSize`. `host` is
   * passed only to a device with `hostUnifiedMemory`; the memory is then those bytes.
   */
  memBufferCreate(params: {
    context: H['context'];
    device: H['device'];
    size: number;
    host?: Uint8Array;
  }): H['memory'];
  /** Memory that stays on the host. Needs the `usmHostAllocations` aspect. */
  usmHostAlloc(params: {
    context: H['context'];
    device: H['device'];
    size: number;
  }): HostVisibleMemory<H>;
  /** Memory that may migrate. Needs the `usmSharedAllocations` aspect. */
  usmSharedAlloc(params: {
    context: H['context'];
    device: H['device'];
    size: number;
  }): HostVisibleMemory<H>;
  memRelease(params: { memory: H['memory'] }): void;

  /** `source` is in the device's `imageFormat`. The program needs a build before use. */
  programCreateWithIL(params: {
    context: H['context'];
    device: H['device'];
    source: string;
    /** A user wrote the source: keep its warnings and what `kernelGetInfo` needs, and add no options of your own. */
    foreign?: boolean;
  }): H['program'];
  /**
   * Loads what `programGetInfo` gave, or what the vendor's own compiler makes, ready for use.
   * Otherwise fails with `ERROR_INVALID_BINARY`, saying whether the binary is cut short, corrupt or
   * for another architecture.
   */
  programCreateWithBinary(params: {
    context: H['context'];
    device: H['device'];
    binary: Uint8Array;
  }): H['program'];
  /** Fails with `ERROR_PROGRAM_BUILD_FAILURE`, with the build log in the message. */
  programBuild(params: { program: H['program']; options?: readonly string[] }): void;
  /** A built program's binary, if it has one worth caching. */
  programGetInfo(params: { program: H['program'] }): { binary?: Uint8Array };
  programRelease(params: { program: H['program'] }): void;

  /** Fails with `ERROR_INVALID_KERNEL_NAME` if the built program has no such kernel. */
  kernelCreate(params: { program: H['program']; name: string }): H['kernel'];
  kernelRelease(params: { kernel: H['kernel'] }): void;

  /**
   * `globalSize` counts work-items and is a multiple of `localSize`. The arguments are copied
   * before the call returns.
   */
  enqueueKernelLaunch(
    params: EnqueueParams<H> & {
      kernel: H['kernel'];
      globalSize: Size3;
      localSize: Size3;
      args: KernelArgument<H>[];
      /** Only for a foreign kernel, which may ask: how many of the dimensions its range has. */
      workDim?: number;
      /** Only on a device with the `kernelChecks` aspect: the kernel's second argument, as it is. */
      observer?: object;
    },
  ): H['event'];
  /**
   * Copies device memory into `target`, which the caller leaves alone until the event completes.
   * The call may block for the copy itself, so the caller makes it once nothing is left to wait for.
   */
  enqueueMemBufferRead(
    params: EnqueueParams<H> & { memory: H['memory']; offset: number; target: Uint8Array },
  ): H['event'];
  /** The reverse of `enqueueMemBufferRead`, under the same rules. */
  enqueueMemBufferWrite(
    params: EnqueueParams<H> & { memory: H['memory']; offset: number; source: Uint8Array },
  ): H['event'];
  /** Both memories are addressable by the queue's device, and the two ranges do not overlap. */
  enqueueMemBufferCopy(
    params: EnqueueParams<H> & {
      source: H['memory'];
      sourceOffset: number;
      target: H['memory'];
      targetOffset: number;
      size: number;
    },
  ): H['event'];
  /** `pattern` has 1, 2, 4 or 8 bytes, and its length divides `offset` and `size`. */
  enqueueMemBufferFill(
    params: EnqueueParams<H> & {
      memory: H['memory'];
      offset: number;
      size: number;
      pattern: Uint8Array;
    },
  ): H['event'];

  /**
   * Blocks until the command is complete, and throws if it failed. After a hardware fault, this
   * and every other entry point that needs the device fails with `ERROR_DEVICE_LOST`.
   */
  eventWait(params: { event: H['event'] }): void;
  /** Never blocks. Throws if the command failed. */
  eventGetInfo(params: { event: H['event'] }): { status: EventStatus };
  /**
   * Calls `callback` once when the command completes or fails, and keeps the process alive until
   * then. The call comes from the event loop, never from inside an entry point. Releasing the
   * event cancels it.
   */
  eventSetCallback(params: { event: H['event']; callback: (error?: UrError) => void }): void;
  /** For a complete event of a profiling queue. */
  eventGetProfilingInfo(params: { event: H['event'] }): EventProfile;
  eventRelease(params: { event: H['event'] }): void;
}

/** The entry points that every adapter has. */
export type EntryPoint = Exclude<keyof Adapter, 'backend' | OptionalEntryPoint>;

/** The one argument of an entry point. */
export type Params<Name extends keyof Adapter, H extends Handles = Handles> =
  NonNullable<Adapter<H>[Name]> extends (params: infer P) => unknown ? P : never;

/** Built code that outlives the process. An entry may vanish at any time. */
export interface BinaryCache {
  /** `key` is any text that covers everything the binary depends on. */
  get(key: string): Uint8Array | undefined;
  put(key: string, binary: Uint8Array): void;
}

/** What the runtime lends to an adapter. */
export interface AdapterServices {
  readonly cache: BinaryCache;
}

/** What an adapter's module exports. */
export interface AdapterModule {
  /** Throws if the backend cannot work here, with a message that says how to get it. */
  createAdapter(services: AdapterServices): Adapter;
}
