import {
  applyLayers,
  BUILT_IN_BACKENDS,
  DEFAULT_BACKENDS,
  DeviceSelector,
  loadAdapter,
  UrError,
  type Adapter,
  type BinaryCache,
} from '@tsycl/ur';
import { Checks } from '../checks/settings';
import type { Config } from '../config/config';
import { SyclError } from '../errors';
import { Platform, type Device } from './device';

/** What became of one adapter. */
export interface AdapterReport {
  readonly backend: string;
  readonly platforms: readonly Platform[];
  /** Why it has no device. */
  readonly problem?: string;
}

export interface Discovery {
  readonly reports: readonly AdapterReport[];
  /** The devices that the selector accepts. */
  readonly devices: readonly Device[];
}

export function discover(config: Config, cache: BinaryCache): Discovery {
  const { adapters, deviceSelector } = config;
  const selector = parseSelector(deviceSelector);
  const requested = selector.requestedBackends.filter((name) => BUILT_IN_BACKENDS.includes(name));
  const names = new Set(adapters?.names.map(canonicalName) ?? [...DEFAULT_BACKENDS, ...requested]);
  const report = (name: string): AdapterReport => reportOn(name, config, cache);
  const skipped = [...names].filter(
    (name) => BUILT_IN_BACKENDS.includes(name) && !selector.mayMatch(name),
  );
  const reports = [...names].filter((name) => !skipped.includes(name)).map(report);

  const known = [...BUILT_IN_BACKENDS, ...reports.map(({ backend }) => backend)];
  const unknown = [...selector.requestedBackends, ...selector.discardedBackends].find(
    (backend) => !known.includes(backend),
  );
  if (unknown) {
    const available = [...new Set(known)].join(', ');
    const message = `${deviceSelector!.origin}: no adapter is named "${unknown}". The backends are ${available}.`;
    throw new SyclError('invalid', [message, ...reports.map(describeReport)].join('\n'));
  }

  const devices = reports.flatMap(({ backend, platforms }) =>
    platforms
      .flatMap((platform) => platform.devices)
      .filter(
        (device, index) =>
          (device.selected = selector.matches({ backend, index, type: device.info.type })),
      ),
  );
  // It is the last resort if other adapters were tried, and none had a device to offer.
  adoptChecks(devices, config, reports.length === 1 || !devices.every(canCheck));
  if (devices.length > 0) return { reports, devices };
  const unlisted = requested
    .filter((backend) => !names.has(backend))
    .map((backend) => ({ backend, platforms: [], problem: 'not in the "adapters" setting' }));
  const headline = deviceSelector
    ? `No device matches "${deviceSelector.text}" (from ${deviceSelector.origin}).`
    : 'No adapter has a device.';
  const found = [...reports, ...unlisted, ...skipped.map(report)].map(describeReport);
  throw new SyclError('runtime', [headline, ...found].join('\n'));
}

/** For an adapter that stands in for all the configured ones. */
export function discoverOnly(adapter: Adapter, config: Config, cache: BinaryCache): Discovery {
  const platforms = platformsOf(adapter, config, cache);
  const devices = platforms.flatMap((platform) => platform.devices);
  adoptChecks(devices, config, true);
  return { reports: [{ backend: adapter.backend, platforms }], devices };
}

function canCheck(device: Device): boolean {
  return device.has('kernelChecks');
}

function adoptChecks(devices: readonly Device[], { checks }: Config, askedFor: boolean): void {
  for (const device of devices.filter(canCheck)) device.adoptChecks(new Checks(checks, askedFor));
}

export function describeReport({ backend, platforms, problem }: AdapterReport): string {
  const devices = platforms.flatMap((platform) => platform.devices);
  const lines = [
    ...devices.map(({ info }, index) => `  ${backend}:${index} ${info.name}`),
    ...problemsOf(platforms).map((each) => `  ${backend}: ${each}`),
  ];
  return lines.join('\n') || `  ${backend}: ${problem ?? 'no devices'}`;
}

/** One line for each platform that says why it has no device. */
export function problemsOf(platforms: readonly Platform[]): string[] {
  return platforms.flatMap(({ info }) => (info.problem ? `${info.name}: ${info.problem}` : []));
}

function parseSelector(setting: Config['deviceSelector']): DeviceSelector {
  try {
    return new DeviceSelector(setting?.text ?? '');
  } catch (error) {
    throw new SyclError('invalid', `${setting!.origin}: ${(error as Error).message}`);
  }
}

function canonicalName(name: string): string {
  return BUILT_IN_BACKENDS.includes(name.toLowerCase()) ? name.toLowerCase() : name;
}

function reportOn(name: string, config: Config, cache: BinaryCache): AdapterReport {
  try {
    const adapter = loadAdapter(name, config.adapters?.directory ?? process.cwd(), { cache });
    return { backend: adapter.backend, platforms: platformsOf(adapter, config, cache) };
  } catch (error) {
    const problem = String((error as Error).message).split('\nRequire stack')[0];
    // An adapter may find no hardware, but a module that does not load is a mistake in the settings.
    if (BUILT_IN_BACKENDS.includes(name) || (error as Error).name === UrError.name) {
      return { backend: name, platforms: [], problem };
    }
    throw new SyclError(
      'invalid',
      `The adapter "${name}" did not load: ${problem}. The built-in ones are ${BUILT_IN_BACKENDS.join(', ')}.`,
      { cause: error },
    );
  }
}

function platformsOf(bare: Adapter, { layers }: Config, cache: BinaryCache): Platform[] {
  const adapter = applyLayers(bare, layers);
  return adapter.platformGet({}).map((platform) => new Platform(adapter, platform, cache));
}
