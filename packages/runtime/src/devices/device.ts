import { KernelCompiler } from '@tsycl/compiler';
import type {
  Adapter,
  Aspect,
  BinaryCache,
  ContextHandle,
  DeviceHandle,
  DeviceInfo,
  MemoryHandle,
  NativeHandle,
  OptionalEntryPoint,
  OptionalEntryPoints,
  PlatformHandle,
  PlatformInfo,
  QueueHandle,
} from '@tsycl/ur';
import { Programs } from '../cache/programs';
import type { Checks } from '../checks/settings';
import { SyclError } from '../errors';
import { FaultRecords } from '../faults/fault-records';
import { MemoryPool } from '../memory/pool';
import { tracer } from '../trace/tracer';
import { releaseOrWarn } from './releasing';

const collected = new FinalizationRegistry(releaseOrWarn);

/** A platform's devices, and the one adapter context that they all share. */
export class Platform {
  readonly info: PlatformInfo;
  readonly devices: readonly Device[];
  private contextHandle?: ContextHandle;
  private readonly inOtherContexts = new Map<NativeHandle, Platform>();

  /** `adopted` is a context of the user's, which takes the place of the runtime's own. */
  constructor(
    readonly adapter: Adapter,
    private readonly platform: PlatformHandle,
    private readonly cache: BinaryCache,
    adopted?: { context: ContextHandle; devices: DeviceHandle[] },
  ) {
    this.contextHandle = adopted?.context;
    this.info = adapter.platformGetInfo({ platform });
    this.devices = (adopted?.devices ?? adapter.deviceGet({ platform })).map(
      (handle) => new Device(this, handle, cache),
    );
  }

  get context(): ContextHandle {
    const devices = (): DeviceHandle[] => this.devices.map(({ handle }) => handle);
    return (this.contextHandle ??= this.adapter.contextCreate({ devices: devices() }));
  }

  /** The same platform in a driver's context. It shares no memory with this one. */
  inContext(native: NativeHandle): Platform {
    const { adapter, platform, cache, inOtherContexts } = this;
    if (!inOtherContexts.has(native)) {
      const adopt = this.devices[0].require(
        'contextCreateWithNativeHandle',
        'adopt a native context',
      );
      inOtherContexts.set(
        native,
        new Platform(adapter, platform, cache, adopt({ platform, native })),
      );
    }
    return inOtherContexts.get(native)!;
  }

  releaseCompilers(): void {
    for (const other of this.inOtherContexts.values()) other.releaseCompilers();
    for (const device of this.devices) device.compiler.forget();
    this.adapter.platformUnloadCompiler?.({ platform: this.platform });
  }

  release(): void {
    for (const other of this.inOtherContexts.values()) other.release();
    for (const device of this.devices) device.release();
    if (this.contextHandle) this.adapter.contextRelease({ context: this.contextHandle });
    this.contextHandle = undefined;
  }
}

/** A device, with everything that the runtime keeps for it. */
export class Device {
  readonly adapter: Adapter;
  info: DeviceInfo;
  compiler: KernelCompiler;
  /** Of a device with the aspect `kernelChecks`. */
  checks?: Checks;
  readonly programs: Programs;
  /** The device selector accepts it. */
  selected = true;
  readonly pool = new MemoryPool(this);
  readonly faultRecords = new FaultRecords(this);
  /** Host and shared USM that is still allocated. */
  readonly hostVisible = new Set<MemoryHandle>();
  private readonly queues = new Set<QueueHandle>();
  private readonly releases = new Set<() => void>();
  private transferQueueHandle?: QueueHandle;

  constructor(
    readonly platform: Platform,
    readonly handle: DeviceHandle,
    cache: BinaryCache,
  ) {
    this.adapter = platform.adapter;
    this.info = this.adapter.deviceGetInfo({ device: handle });
    this.programs = new Programs(this, cache);
    this.compiler = this.createCompiler();
  }

  /** Before any use of the device. */
  adoptChecks(checks: Checks): void {
    this.checks = checks;
    const { subGroupSize = this.info.subGroupSize } = checks.settings;
    this.info = { ...this.info, subGroupSize };
    this.compiler = this.createCompiler();
  }

  private createCompiler(): KernelCompiler {
    return new KernelCompiler({
      format: this.info.imageFormat,
      computeUnits: this.info.maxComputeUnits,
      localMemoryBytes: this.info.localMemSize,
      hasF64: this.has('fp64'),
      hasAtomic64: this.has('atomic64'),
      hasNativeSubGroups: this.has('nativeSubGroups'),
      mishandlesSkippedBarriers: this.info.mishandlesSkippedBarriers,
      subGroupSize: this.info.subGroupSize,
      maxWorkGroupSize: this.info.maxWorkGroupSize,
      maxWorkItemSizes: this.info.maxWorkItemSizes,
    });
  }

  get backend(): string {
    return this.adapter.backend;
  }

  /** Devices of one backend that agree in this run each other's binaries. */
  get architecture(): string {
    return this.info.architecture ?? this.info.name;
  }

  get context(): ContextHandle {
    return this.platform.context;
  }

  /** For the transfers that the runtime adds, so that they wait behind no user's kernel. */
  get transferQueue(): QueueHandle {
    return (this.transferQueueHandle ??= this.createQueue(true, false, 'transfers'));
  }

  has(aspect: Aspect): boolean {
    return this.info.aspects.includes(aspect);
  }

  /** An entry point that the adapter may lack. `purpose` completes "cannot …" in the refusal. */
  require<Name extends OptionalEntryPoint>(name: Name, purpose: string): OptionalEntryPoints[Name] {
    const entryPoint = this.adapter[name];
    if (entryPoint) return entryPoint.bind(this.adapter) as OptionalEntryPoints[Name];
    throw new SyclError(
      'feature_not_supported',
      `${this.info.name} cannot ${purpose}: the ${this.backend} adapter has no ${name}.`,
    );
  }

  /** A trace calls it `name`, and needs its profiles whatever the user `asked`. */
  createQueue(inOrder: boolean, asked: boolean, name?: string): QueueHandle {
    tracer?.open();
    const profiling = asked || (tracer !== undefined && this.has('queueProfiling'));
    const queue = this.adapter.queueCreate({
      context: this.context,
      device: this.handle,
      inOrder,
      profiling,
    });
    this.queues.add(queue);
    tracer?.addQueue(this, queue, profiling, name);
    return queue;
  }

  adoptQueue(native: NativeHandle): QueueHandle {
    const adopt = this.require('queueCreateWithNativeHandle', 'adopt a native queue');
    const queue = adopt({ context: this.context, device: this.handle, native });
    this.queues.add(queue);
    tracer?.addQueue(this, queue, false);
    return queue;
  }

  /** Calls `release` once, when `owner` is collected or the device is released. */
  releaseWith(owner: object, release: () => void): void {
    this.releases.add(release);
    collected.register(owner, () => this.releases.delete(release) && release());
  }

  releaseQueue(queue: QueueHandle): void {
    if (this.queues.delete(queue)) this.adapter.queueRelease({ queue });
  }

  releaseHostVisible(memory: MemoryHandle): void {
    if (this.hostVisible.delete(memory)) this.adapter.memRelease({ memory });
  }

  release(): void {
    for (const memory of this.hostVisible) this.releaseHostVisible(memory);
    for (const queue of this.queues) this.releaseQueue(queue);
    this.transferQueueHandle = undefined;
    for (const release of this.releases) if (this.releases.delete(release)) release();
    this.programs.release();
    this.faultRecords.release();
    this.pool.trim();
  }
}
