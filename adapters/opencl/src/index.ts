import type { Adapter } from '@tsycl/ur';
import { loadDriver } from './driver';
import { OpenClAdapter } from './opencl-adapter';
import { findPlatforms } from './platform';

export function createAdapter(): Adapter {
  const driver = loadDriver();
  return new OpenClAdapter(driver, findPlatforms(driver));
}
