import { setImmediate } from 'node:timers';
import type {
  Adapter,
  DeviceInfo,
  EventProfile,
  EventStatus,
  HostVisibleMemory,
  Params,
  PlatformInfo,
} from '@tsycl/ur';

/** What the mock does where no callback says otherwise: it succeeds, and its commands do nothing. */
export class DummyAdapter implements Adapter {
  readonly backend = 'mock';
  private readonly platform = { kind: 'platform' };
  private readonly device = { kind: 'device' };
  private readonly released = new WeakSet<object>();
  private handles = 0;

  platformGet = (): object[] => [this.platform];
  platformGetInfo = (): PlatformInfo => ({ name: 'Mock Platform', vendor: 'tsycl', version: '1' });
  deviceGet = (): object[] => [this.device];
  deviceGetInfo = (): DeviceInfo => ({
    name: 'Mock Device',
    vendor: 'tsycl',
    driverVersion: '1',
    type: 'gpu',
    aspects: [
      'gpu',
      'custom',
      'fp64',
      'onlineCompiler',
      'queueProfiling',
      'usmDeviceAllocations',
      'usmHostAllocations',
      'usmSharedAllocations',
    ],
    maxComputeUnits: 1,
    maxWorkGroupSize: 1024,
    maxWorkItemSizes: [1024, 1024, 64],
    globalMemSize: 2 ** 33,
    localMemSize: 48 * 1024,
    memBaseAddrAlign: 1024,
    hostUnifiedMemory: false,
    imageFormat: 'javascript',
    buildIdentity: 'mock',
  });

  contextCreate = this.creator('context');
  queueCreate = this.creator('queue');
  memBufferCreate = this.creator('memory');
  usmHostAlloc = ({ size }: Params<'usmHostAlloc'>): HostVisibleMemory => ({
    memory: this.memBufferCreate(),
    bytes: new ArrayBuffer(size),
  });
  usmSharedAlloc = this.usmHostAlloc;
  programCreateWithIL = this.creator('program');
  programCreateWithBinary = this.creator('program');
  programBuild = (): void => {};
  programGetInfo = (): { binary?: Uint8Array } => ({});
  kernelCreate = this.creator('kernel');

  enqueueKernelLaunch = this.creator('event');
  enqueueMemBufferRead = this.creator('event');
  enqueueMemBufferWrite = this.creator('event');
  enqueueMemBufferCopy = this.creator('event');
  enqueueMemBufferFill = this.creator('event');

  eventWait = (): void => {};
  eventGetInfo = (): { status: EventStatus } => ({ status: 'complete' });
  eventGetProfilingInfo = (): EventProfile => ({ submit: 0, start: 0, end: 0 });
  eventSetCallback = ({ event, callback }: Params<'eventSetCallback'>): void =>
    void setImmediate(() => this.released.has(event) || callback());

  contextRelease = (): void => {};
  queueRelease = (): void => {};
  memRelease = (): void => {};
  programRelease = (): void => {};
  kernelRelease = (): void => {};
  eventRelease = ({ event }: Params<'eventRelease'>): void => void this.released.add(event);

  private creator(kind: string): () => object {
    return () => ({ kind, id: ++this.handles });
  }
}
