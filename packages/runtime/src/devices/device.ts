import { KernelCompiler } from '@tsycl/compiler';
import type {
  Adapter,
  Aspect,
  BinaryCache,
  ContextHandle,
  DeviceHandle,
  DeviceInfo,
  MemoryHandle,
  OptionalEntryPoint,
  OptionalEntryPoints,
  PlatformHandle,
  PlatformInfo,
  QueueHandle,
} from '@tsycl/ur';
import { Programs } from '../cache/programs';
import { SyclError } from '../errors';
import { FaultRecords } from '../faults/fault-records';
import { MemoryPool } from '../memory/pool';

/** A platform's devices, and the one adapter context that they all share. */
export class Platform {
  readonly info: PlatformInfo;
  readonly devices: readonly Device[];
  private contextHandle?: ContextHandle;

  constructor(
    readonly adapter: Adapter,
    platform: PlatformHandle,
    cache: BinaryCache,
  ) {
    this.info = adapter.platformGetInfo({ platform });
    this.devices = adapter.deviceGet({ platform }).map((handle) => new Device(this, handle, cache));
  }

  get context(): ContextHandle {
    const devices = (): DeviceHandle[] => this.devices.map(({ handle }) => handle);
    return (this.contextHandle ??= this.adapter.contextCreate({ devices: devices() }));
  }

  release(): void {
    for (const device of this.devices) device.release();
    if (this.contextHandle) this.adapter.contextRelease({ context: this.contextHandle });
    this.contextHandle = undefined;
  }
}

/** A device, with everything that the runtime keeps for it. */
export class Device {
  readonly adapter: Adapter;
  readonly info: DeviceInfo;
  readonly compiler: KernelCompiler;
  readonly programs: Programs;
  /** The device selector accepts it. */
  selected = true;
  readonly pool = new MemoryPool(this);
  readonly faultRecords = new FaultRecords(this);
  /** Host and shared USM that is still allocated. */
  readonly hostVisible = new Set<MemoryHandle>();
  private readonly queues = new Set<QueueHandle>();
  private transferQueueHandle?: QueueHandle;

  constructor(
    readonly platform: Platform,
    readonly handle: DeviceHandle,
    cache: BinaryCache,
  ) {
    this.adapter = platform.adapter;
    this.info = this.adapter.deviceGetInfo({ device: handle });
    this.programs = new Programs(this, cache);
    this.compiler = new KernelCompiler({
      format: this.info.imageFormat,
      computeUnits: this.info.maxComputeUnits,
      localMemoryBytes: this.info.localMemSize,
      hasF64: this.has('fp64'),
      hasAtomic64: this.has('atomic64'),
      hasNativeSubGroups: this.has('nativeSubGroups'),
      subGroupSize: this.info.subGroupSize,
      maxWorkGroupSize: this.info.maxWorkGroupSize,
      maxWorkItemSizes: this.info.maxWorkItemSizes,
    });
  }

  get backend(): string {
    return this.adapter.backend;
  }

  get context(): ContextHandle {
    return this.platform.context;
  }

  /** For the transfers that the runtime adds, so that they wait behind no user's kernel. */
  get transferQueue(): QueueHandle {
    return (this.transferQueueHandle ??= this.createQueue(true, false));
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

  createQueue(inOrder: boolean, profiling: boolean): QueueHandle {
    const queue = this.adapter.queueCreate({
      context: this.context,
      device: this.handle,
      inOrder,
      profiling,
    });
    this.queues.add(queue);
    return queue;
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
    this.programs.release();
    this.faultRecords.release();
    this.pool.trim();
  }
}
