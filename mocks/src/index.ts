import type { Adapter } from '@tsycl/ur';
import { createDummy } from './dummy-adapter';

export { UrError, UrResult, writeAssertRecord, type AssertRecord } from '@tsycl/ur';
export type * from './handles';
export type { MockImage } from './images';
export type { MockDeviceOptions, MockOptions, MockPlatformOptions } from './options';
export { runForked, type ForkOptions, type ForkResult } from './run-forked';
export {
  UrMock,
  type Call,
  type Callback,
  type CallParams,
  type FinishedParams,
  type InjectionOptions,
  type MockEntryPoint,
} from './ur-mock';

/** The adapter that the backend name `mock` selects. */
export function createAdapter(): Adapter {
  return createDummy({}).adapter as Adapter;
}
