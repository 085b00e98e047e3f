import { performance } from 'node:perf_hooks';
import type { Aspect, DeviceInfo } from '@tsycl/ur';
import { outInt, outWord, type Driver } from './driver';

const ATTRIBUTES = {
  maxThreadsPerBlock: 1,
  maxBlockX: 2,
  maxBlockY: 3,
  maxBlockZ: 4,
  sharedMemoryPerBlock: 8,
  warpSize: 10,
  multiprocessors: 16,
  capabilityMajor: 75,
  capabilityMinor: 76,
  concurrentManagedAccess: 89,
};

const EVENT_DISABLE_TIMING = 2;
const STREAM_NON_BLOCKING = 1;

/** The driver gives times as f32 milliseconds, which keep microseconds for about this long. */
const EPOCH_LIFETIME_MS = 4000;

/** A recorded event that ties the device's clock to the host's. */
export interface Epoch {
  readonly event: bigint;
  readonly nanoseconds: number;
  readonly hostMilliseconds: number;
  /** The commands measured from it, and the device while it is the newest. */
  users: number;
}

/** One GPU and its primary context, which is retained at first use. */
export class CudaDevice {
  readonly handle: number;
  private primaryContext?: bigint;
  private readonly spareEvents = { timed: [] as bigint[], untimed: [] as bigint[] };
  private epochStream?: bigint;
  private lastEpoch?: Epoch;

  constructor(
    readonly driver: Driver,
    ordinal: number,
  ) {
    this.handle = outInt((out) => driver.cuDeviceGet(out, ordinal));
  }

  get capability(): number {
    return this.attribute('capabilityMajor') * 10 + this.attribute('capabilityMinor');
  }

  describe(compilerIdentity: string): DeviceInfo {
    const { driver, handle } = this;
    const name = Buffer.alloc(256);
    driver.cuDeviceGetName(name, name.length, handle);
    const aspects: Aspect[] = [
      'gpu',
      'fp64',
      'atomic64',
      'nativeAssert',
      'nativeSubGroups',
      'onlineCompiler',
      'onlineLinker',
      'queueProfiling',
      'usmDeviceAllocations',
      'usmHostAllocations',
    ];
    // Without it, the host crashes if it touches managed memory while any kernel runs.
    if (this.attribute('concurrentManagedAccess')) aspects.push('usmSharedAllocations');
    return {
      name: name.toString('utf8', 0, name.indexOf(0)),
      vendor: 'NVIDIA',
      driverVersion: driverVersion(driver),
      type: 'gpu',
      aspects,
      maxComputeUnits: this.attribute('multiprocessors'),
      maxWorkGroupSize: this.attribute('maxThreadsPerBlock'),
      maxWorkItemSizes: [
        this.attribute('maxBlockX'),
        this.attribute('maxBlockY'),
        this.attribute('maxBlockZ'),
      ],
      globalMemSize: Number(outWord((out) => driver.cuDeviceTotalMem_v2(out, handle))),
      localMemSize: this.attribute('sharedMemoryPerBlock'),
      memBaseAddrAlign: 2048,
      hostUnifiedMemory: false,
      subGroupSize: this.attribute('warpSize'),
      architecture: `sm_${this.capability}`,
      imageFormat: 'cuda',
      buildIdentity: `${compilerIdentity} sm_${this.capability}`,
    };
  }

  get context(): bigint {
    return (this.primaryContext ??= outWord((out) =>
      this.driver.cuDevicePrimaryCtxRetain(out, this.handle),
    ));
  }

  /** Makes this device the calling thread's, which other libraries may have changed. */
  activate(): Driver {
    this.driver.cuCtxSetCurrent(this.context);
    return this.driver;
  }

  createStream(): bigint {
    return outWord((out) => this.driver.cuStreamCreate(out, STREAM_NON_BLOCKING));
  }

  /** Records an event, which goes back through `recycleEvent`. */
  recordEvent(stream: bigint, timed: boolean): bigint {
    const event =
      this.spareEvents[timed ? 'timed' : 'untimed'].pop() ??
      outWord((out) => this.driver.cuEventCreate(out, timed ? 0 : EVENT_DISABLE_TIMING));
    this.driver.cuEventRecord(event, stream);
    return event;
  }

  recycleEvent(event: bigint, timed: boolean): void {
    this.spareEvents[timed ? 'timed' : 'untimed'].push(event);
  }

  /** A recent point in time from which to measure a command. It goes back through `releaseEpoch`. */
  takeEpoch(): Epoch {
    const last = this.lastEpoch;
    const isRecent = last && performance.now() - last.hostMilliseconds < EPOCH_LIFETIME_MS;
    const epoch = isRecent ? last : this.startEpoch(last);
    epoch.users++;
    return epoch;
  }

  releaseEpoch(epoch: Epoch): void {
    if (--epoch.users === 0) this.recycleEvent(epoch.event, true);
  }

  private startEpoch(last?: Epoch): Epoch {
    this.epochStream ??= this.createStream();
    const hostMilliseconds = performance.now();
    const event = this.recordEvent(this.epochStream, true);
    this.driver.cuEventSynchronize(event);
    const nanoseconds = last ? last.nanoseconds + this.elapsed(last.event, event) : 0;
    if (last) this.releaseEpoch(last);
    return (this.lastEpoch = { event, nanoseconds, hostMilliseconds, users: 1 });
  }

  /** Nanoseconds between two complete, timed events. */
  elapsed(from: bigint, to: bigint): number {
    const milliseconds = new Float32Array(1);
    this.driver.cuEventElapsedTime(milliseconds, from, to);
    return Math.round(milliseconds[0] * 1e6);
  }

  private attribute(name: keyof typeof ATTRIBUTES): number {
    return outInt((out) => this.driver.cuDeviceGetAttribute(out, ATTRIBUTES[name], this.handle));
  }
}

export function driverVersion(driver: Driver): string {
  const version = outInt(driver.cuDriverGetVersion);
  return `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
}
