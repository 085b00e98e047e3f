import { activeOverride, type AdapterOverride } from '@tsycl/ur';
import { createContainer, Runtime } from './composition-root';
import { checkSettings, type Settings } from './config/config';
import { withUserErrors } from './errors';

let settings: Settings = {};
let configured: Runtime | undefined;
const overridden = new WeakMap<AdapterOverride, Runtime>();

/** The runtime that new queues use. It is built at first use. */
export function currentRuntime(): Runtime {
  const override = activeOverride();
  const build = (): Runtime =>
    withUserErrors(() => createContainer(settings, override?.adapter).get(Runtime));
  if (!override) return (configured ??= build());
  if (!overridden.has(override)) {
    const runtime = build();
    overridden.set(override, runtime);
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
}
