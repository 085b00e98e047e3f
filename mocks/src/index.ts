import type { Adapter } from '@tsycl/ur';
import { DummyAdapter } from './dummy-adapter';

export { UrResult } from '@tsycl/ur';
export { runForked, type ForkOptions, type ForkResult } from './run-forked';
export { UrMock, type Callback, type CallParams } from './ur-mock';

/** The adapter that the backend name `mock` selects. */
export function createAdapter(): Adapter {
  return new DummyAdapter();
}
