import type { Adapter, BinaryCache } from '@tsycl/ur';
import { DiskCache } from './cache/disk-cache';
import { loadConfig, type Config, type Settings } from './config/config';
import { Container } from './container';
import type { Platform } from './devices/device';
import { DeviceChooser } from './devices/device-chooser';
import { discover, discoverOnly, type Discovery } from './devices/discovery';

export const SERVICES = {
  settings: Symbol('settings'),
  config: Symbol('config'),
  cache: Symbol('cache'),
  discovery: Symbol('discovery'),
  chooser: Symbol('chooser'),
};

/** What the frontend works with. */
export class Runtime {
  constructor(
    readonly config: Config,
    readonly discovery: Discovery,
    readonly chooser: DeviceChooser,
  ) {}

  releaseCompilers(): void {
    for (const platform of this.platforms) platform.releaseCompilers();
  }

  /** Gives back every handle that the runtime holds for itself. */
  release(): void {
    for (const platform of this.platforms) platform.release();
  }

  private get platforms(): Platform[] {
    return this.discovery.reports.flatMap(({ platforms }) => platforms);
  }
}

const NO_CACHE: BinaryCache = { get: () => undefined, put: () => {} };

/**
 * Wires a runtime that shares nothing with any other. Any binding can be replaced before `Runtime`
 * is resolved. With `only`, that adapter stands in for the configured ones, and nothing is cached.
 */
export function createContainer(settings: Settings, only?: Adapter): Container {
  const container = new Container({ defaultScope: 'Singleton' });
  const { config, cache, discovery, chooser } = SERVICES;
  container.bind(SERVICES.settings).toConstantValue(settings);
  container
    .bind(config)
    .toResolvedValue((given: Settings) => loadConfig(given), [SERVICES.settings]);
  container
    .bind(cache)
    .toResolvedValue(
      ({ cacheDir }: Config) => (only ? NO_CACHE : new DiskCache(cacheDir)),
      [config],
    );
  container
    .bind(discovery)
    .toResolvedValue(
      (loaded: Config, binaries: BinaryCache) =>
        only ? discoverOnly(only, loaded, binaries) : discover(loaded, binaries),
      [config, cache],
    );
  container
    .bind(chooser)
    .toResolvedValue(
      (found: Discovery, loaded: Config) => new DeviceChooser(found, loaded),
      [discovery, config],
    );
  container
    .bind(Runtime)
    .toResolvedValue(
      (loaded: Config, found: Discovery, picker: DeviceChooser) =>
        new Runtime(loaded, found, picker),
      [config, discovery, chooser],
    );
  return container;
}
