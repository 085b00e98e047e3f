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

/** A platform handle, as callbacks and the call log see it. */
export interface MockPlatform extends MockHandle<'platform'> {
  readonly info: PlatformInfo;
  readonly devices: MockDevice[];
}

/** A device handle, as callbacks and the call log see it. */
export interface MockDevice extends MockHandle<'device'> {
  readonly info: DeviceInfo;
}

/** A context handle, as callbacks and the call log see it. */
export interface MockContext extends MockHandle<'context'> {
  readonly devices: MockDevice[];
}

/** A queue handle, whose `device` tells where a command went. */
export interface MockQueue extends MockHandle<'queue'> {
  readonly device: MockDevice;
  readonly inOrder: boolean;
}

/** A memory handle, as callbacks and the call log see it. */
export interface MockMemory extends MockHandle<'memory'> {
  readonly device: MockDevice;
  readonly size: number;
  /** Its contents. Device memory has none until a command needs them. */
  bytes?: Uint8Array;
}

/** A program handle, as callbacks and the call log see it. */
export interface MockProgram extends MockHandle<'program'> {
  readonly source: string;
}

/** A kernel handle, whose `name` tells launches apart. */
export interface MockKernel extends MockHandle<'kernel'> {
  readonly name: string;
}

/** An event handle. With manual events, pass it to `complete`. */
export interface MockEvent extends MockHandle<'event'> {
  /** The entry point that enqueued its command. */
  readonly command: string;
  readonly queue: MockQueue;
  status: 'submitted' | 'complete' | 'error';
}

/** The type of each kind of the mock's handles. */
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

/** A handle of any kind, which its `kind` narrows. */
export type AnyMockHandle = MockHandles[HandleKind];
