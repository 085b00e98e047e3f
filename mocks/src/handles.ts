import type { DeviceInfo, HandleKind, Handles, NativeHandle, PlatformInfo } from '@tsycl/ur';

/** A dummy handle. Ids count from 1 within one mock. */
export interface MockHandle<Kind extends HandleKind = HandleKind> {
  readonly kind: Kind;
  readonly id: number;
  /** Starts at 1. At 0 the handle has been released. */
  refCount: number;
  /** The object that it was made from, by a `CreateWithNativeHandle` entry point. */
  native?: NativeHandle;
}

export interface MockPlatform extends MockHandle<'platform'> {
  readonly info: PlatformInfo;
  readonly devices: MockDevice[];
}

export interface MockDevice extends MockHandle<'device'> {
  readonly info: DeviceInfo;
}

export interface MockContext extends MockHandle<'context'> {
  readonly devices: MockDevice[];
}

export interface MockQueue extends MockHandle<'queue'> {
  readonly device: MockDevice;
  readonly inOrder: boolean;
}

export interface MockMemory extends MockHandle<'memory'> {
  readonly device: MockDevice;
  readonly size: number;
  /** Its contents. Device memory has none until a command needs them. */
  bytes?: Uint8Array;
}

export interface MockProgram extends MockHandle<'program'> {
  readonly source: string;
}

export interface MockKernel extends MockHandle<'kernel'> {
  readonly name: string;
}

export interface MockEvent extends MockHandle<'event'> {
  /** The entry point that enqueued its command. */
  readonly command: string;
  readonly queue: MockQueue;
  status: 'submitted' | 'complete' | 'error';
}

export interface MockHandles extends Handles {
  platform: MockPlatform;
  device: MockDevice;
  context: MockContext;
  queue: MockQueue;
  memory: MockMemory;
  program: MockProgram;
  kernel: MockKernel;
  event: MockEvent;
  commandBuffer: MockHandle<'commandBuffer'>;
}
