import type { Config } from '../config/config';
import { SyclError } from '../errors';
import type { Device } from './device';
import { describeReport, type Discovery } from './discovery';

/** From the slowest kind to the fastest. */
const KINDS = ['custom', 'emulated', 'cpu', 'accelerator', 'gpu'];

let saidSlow = false;

/** Picks the device of a queue that names none. */
export class DeviceChooser {
  constructor(
    private readonly discovery: Discovery,
    private readonly config: Config,
  ) {}

  choose(among: readonly Device[] = this.discovery.devices): Device {
    const best = fastest(among);
    const { adapters, deviceSelector } = this.config;
    const askedFor =
      deviceSelector || adapters?.names.length === 1 || among !== this.discovery.devices;
    if (kindOf(best) === 'emulated' && !askedFor && !saidSlow) {
      saidSlow = true;
      const others = this.discovery.reports.filter(({ backend }) => backend !== best.backend);
      const notice = `tsycl: using the ${best.backend} device, which is slow, because no other is available.`;
      process.stderr.write(`${[notice, ...others.map(describeReport)].join('\n')}\n`);
    }
    return best;
  }

  explain(): string {
    const { devices, reports } = this.discovery;
    const { deviceSelector } = this.config;
    const { backend, info } = fastest(devices);
    const rank =
      devices.length > 1 ? `the fastest of the ${devices.length} devices` : 'the only device';
    const scope = deviceSelector
      ? `that "${deviceSelector.text}" (from ${deviceSelector.origin}) selects`
      : 'found';
    return [`${info.name} (${backend}): ${rank} ${scope}.`, ...reports.map(describeReport)].join(
      '\n',
    );
  }
}

function kindOf(device: Device): string {
  return (['custom', 'emulated'] as const).find((aspect) => device.has(aspect)) ?? device.info.type;
}

function fastest(devices: readonly Device[]): Device {
  if (devices.length === 0) throw new SyclError('runtime', 'There is no device.');
  const rank = (device: Device): number => KINDS.indexOf(kindOf(device));
  // Compute units are comparable only within one backend.
  const units = (a: Device, b: Device): number =>
    a.backend === b.backend ? a.info.maxComputeUnits - b.info.maxComputeUnits : 0;
  return devices.reduce((best, device) =>
    (rank(device) - rank(best) || units(device, best)) > 0 ? device : best,
  );
}
