import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Adapter, AdapterModule, AdapterServices } from './adapter';
import { ENTRY_POINTS } from './entry-points';

const BUILT_IN_MODULES = new Map([
  ['cuda', '@tsycl/adapter-cuda'],
  ['cpu', '@tsycl/adapter-cpu'],
  ['opencl', '@tsycl/adapter-opencl'],
  ['webgpu', '@tsycl/adapter-webgpu'],
  ['reference', '@tsycl/adapter-reference'],
  ['mock', '@tsycl/mock'],
]);

export const BUILT_IN_BACKENDS: readonly string[] = [...BUILT_IN_MODULES.keys()];

/** The one whose device finds races and uninitialised reads. */
export const CHECKING_BACKEND = 'reference';

/** The adapters tried when the configuration lists none. */
export const DEFAULT_BACKENDS = BUILT_IN_BACKENDS.filter((backend) => backend !== 'mock');

/**
 * Loads a built-in adapter by its backend name, or any other by its module name, which resolves
 * from `directory`. Throws with the reason if it cannot.
 */
export function loadAdapter(name: string, directory: string, services: AdapterServices): Adapter {
  const builtIn = BUILT_IN_MODULES.get(name);
  const load = builtIn ? require : createRequire(join(directory, 'index.js'));
  const module = load(builtIn ?? name) as Partial<AdapterModule>;
  if (typeof module.createAdapter !== 'function') {
    throw new Error('the module does not export a createAdapter function');
  }
  const adapter = module.createAdapter(services);
  if (typeof adapter?.backend !== 'string' || !/^[a-z][\w-]*$/.test(adapter.backend)) {
    throw new Error('createAdapter must return an object whose `backend` is a lower-case name');
  }
  const missing = ENTRY_POINTS.filter((entryPoint) => typeof adapter[entryPoint] !== 'function');
  if (missing.length > 0) throw new Error(`the adapter lacks ${missing.join(', ')}`);
  return adapter;
}
