import type { Adapter } from '@tsycl/ur';
import { Connection } from './connection';
import { WebGpuAdapter } from './webgpu-adapter';

export function createAdapter(): Adapter {
  return new WebGpuAdapter(Connection.open());
}
