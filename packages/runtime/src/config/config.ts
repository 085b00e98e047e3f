import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Precision } from '@tsycl/compiler';
import type { LayerName } from '@tsycl/ur';
import { expand, parseChecks, type CheckSettings } from '../checks/settings';
import type { FaultPolicy } from '../faults/report';
import { findConfigFile } from './config-file';

/** The settings of `tsycl.config.json` and `configure`. */
export interface Settings {
  /** Backend names, or names of modules that export `createAdapter`. */
  adapters?: readonly string[];
  /** In the grammar of `ONEAPI_DEVICE_SELECTOR`. */
  deviceSelector?: string;
  /** What wraps every adapter. */
  layers?: readonly LayerName[];
  cacheDir?: string;
  /** Of real arithmetic, in kernels whose queue and options do not say. */
  precision?: Precision;
  /** What a failed assert does. By default it prints and aborts; `off` compiles asserts out. */
  onAssert?: 'abort' | 'throw' | 'off';
  /** What any other failure of a work-item does. By default the wait rejects with a KernelFault. */
  onFault?: 'throw' | 'abort';
  /** What the checking device looks for. `true` and `false` stand for everything. */
  checks?: boolean | CheckSettings;
}

export interface Config extends FaultPolicy {
  readonly adapters?: { readonly names: readonly string[]; readonly directory: string };
  readonly deviceSelector?: { readonly text: string; readonly origin: string };
  readonly layers: readonly LayerName[];
  readonly cacheDir: string;
  readonly checks: CheckSettings;
  readonly precision?: Precision;
}

interface Source {
  readonly settings: Settings;
  readonly origin: string;
  /** Where its relative paths start. */
  readonly directory: string;
}

/** The config file, overridden by the environment, overridden by `overrides`. */
export function loadConfig(overrides: Settings, directory = process.cwd()): Config {
  const { TSYCL_DEVICE_SELECTOR, TSYCL_CACHE_DIR, TSYCL_CHECKS } = process.env;
  const sources: Source[] = [
    { settings: overrides, origin: 'configure()', directory },
    {
      settings: {
        deviceSelector: TSYCL_DEVICE_SELECTOR?.trim() || undefined,
        cacheDir: TSYCL_CACHE_DIR || undefined,
        ...(TSYCL_CHECKS && checkSettings({ checks: parseChecks(TSYCL_CHECKS) }, 'TSYCL_CHECKS')),
      },
      origin: 'TSYCL_DEVICE_SELECTOR',
      directory,
    },
  ];
  const file = findConfigFile(directory);
  if (file) {
    const settings = checkSettings(file.contents, file.path);
    sources.push({ settings, origin: file.path, directory: dirname(file.path) });
  }
  const pick = <Key extends keyof Settings, T>(
    key: Key,
    use: (value: NonNullable<Settings[Key]>, source: Source) => T,
  ): T | undefined => {
    const source = sources.find(({ settings }) => settings[key] !== undefined);
    return source && use(source.settings[key]!, source);
  };
  return {
    adapters: pick('adapters', (names, source) => ({ names, directory: source.directory })),
    deviceSelector: pick('deviceSelector', (text, { origin }) => ({ text, origin })),
    layers: pick('layers', (names) => names) ?? [],
    cacheDir:
      pick('cacheDir', (path, source) =>
        resolve(source.directory, path.replace(/^~(?=$|[\\/])/, homedir())),
      ) ?? join(userCacheDirectory(), 'tsycl'),
    precision: pick('precision', (precision) => precision),
    checks: sources.reduce((above, { settings }) => ({ ...expand(settings.checks), ...above }), {}),
    onAssert: pick('onAssert', (action) => action) ?? 'abort',
    onFault: pick('onFault', (action) => action) ?? 'throw',
  };
}

/** Loads the schema only now: importing it takes 40 ms, and most runs have no settings. */
export function checkSettings(value: unknown, origin: string): Settings {
  return (require('./schema') as typeof import('./schema')).parseSettings(value, origin);
}

function userCacheDirectory(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME) return XDG_CACHE_HOME;
  if (process.platform === 'win32') return LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  return join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
}
