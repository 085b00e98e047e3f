import type { Adapter } from '@tsycl/ur';
import { ReferenceAdapter } from './reference-adapter';

export function createAdapter(): Adapter {
  return new ReferenceAdapter();
}
