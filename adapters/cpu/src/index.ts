import type { Adapter, AdapterServices } from '@tsycl/ur';
import { CCompiler } from './c-compiler';
import { CpuAdapter } from './cpu-adapter';
import { SYSTEM } from './system';
import { ThreadPool } from './thread-pool';

// Its threads last as long as this JavaScript thread, so every adapter shares them.
let pool: ThreadPool | undefined;

export function createAdapter({ cache }: AdapterServices): Adapter {
  const compiler = new CCompiler(process.env.CC?.trim() || SYSTEM.defaultCompiler);
  pool ??= new ThreadPool(compiler, cache);
  return new CpuAdapter(compiler, pool);
}
