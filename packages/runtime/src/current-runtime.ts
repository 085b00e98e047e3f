import { writeSync } from 'node:fs';
import { activeOverride, type AdapterOverride } from '@tsycl/ur';
import { createContainer, Runtime } from './composition-root';
import { checkSettings, type Settings } from './config/config';
import { withUserErrors } from './errors';
import { hasPendingCommands, settledSoFar } from './graph/scheduler';

let settings: Settings = {};
let configured: Runtime | undefined;
const toCheck: Runtime[] = [];
let overridden = new WeakMap<AdapterOverride, Runtime>();

/** The runtime that new queues use. It is built at first use. */
export function currentRuntime(): Runtime {
  const override = activeOverride();
  const build = (): Runtime =>
    withUserErrors(() => createContainer(settings, override?.adapter).get(Runtime));
  if (!override) return (configured ??= checkedAtExit(build()));
  if (!overridden.has(override)) {
    const runtime = build();
    overridden.set(override, runtime);
    override.progress = settledSoFar;
    override.onRemove.push(() => runtime.release());
  }
  return overridden.get(override)!;
}

/**
 * Overrides the config file and the environment, for queues and device lists made afterwards.
 * Calls add up, and a key set to undefined loses its override.
 */
export function configure(changes: Settings): void {
  settings = { ...settings, ...checkSettings(changes, 'configure()') };
  configured = undefined;
  overridden = new WeakMap();
}

/** Leak checking reports when a context is released, which otherwise never happens. */
function checkedAtExit(runtime: Runtime): Runtime {
  const checks = runtime.config.layers.includes('leakChecking');
  if (checks && toCheck.push(runtime) === 1) process.on('exit', reportLeaks);
  return runtime;
}

function reportLeaks(): void {
  if (hasPendingCommands()) return;
  for (const runtime of toCheck) {
    try {
      runtime.release();
    } catch (error) {
      process.exitCode ||= 1;
      writeSync(2, `tsycl: ${(error as Error).message}\n`);
    }
  }
}
