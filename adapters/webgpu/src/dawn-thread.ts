import { dirname, join } from 'node:path';
import { runInThisContext } from 'node:vm';
import { Worker } from 'node:worker_threads';
import { UrError, UrResult } from '@tsycl/ur';
import { Activity } from './activity';
import { exitCleanly } from './exit';
import type { ThreadData } from './protocol';

const SCRIPT = join(__dirname, 'thread', 'main.js');

export interface DawnThread {
  readonly worker: Worker;
  readonly activity: Activity;
}

/** Jest loads this module anew for each test file, and one Dawn serves them all. */
export function dawnThread(): DawnThread {
  const shared = runInThisContext('globalThis') as Record<symbol, DawnThread | undefined>;
  return (shared[Symbol.for(SCRIPT)] ??= start());
}

function start(): DawnThread {
  const activity = new Activity();
  const workerData: ThreadData = { addonPath: addonPath(), activity: activity.counter };
  const worker = new Worker(SCRIPT, { workerData, execArgv: [] });
  worker.unref();
  exitCleanly(runInThisContext('globalThis.process'), activity);
  return { worker, activity };
}

/** The package's own entry point is an ES module, which would load too late. */
function addonPath(): string {
  let manifest: string;
  try {
    manifest = require.resolve('webgpu/package.json');
  } catch {
    throw new UrError(
      UrResult.ERROR_UNINITIALIZED,
      'the optional package webgpu is missing: `npm install webgpu@0.6` enables this backend',
    );
  }
  const { platform, arch } = process;
  const build = `${platform}-${platform === 'darwin' ? 'universal' : arch}`;
  return join(dirname(manifest), 'dist', build, 'dawn.node');
}
