import { inspect } from 'node:util';
import { ASPECTS, type Aspect, type DeviceInfo, type PlatformInfo } from '@tsycl/ur';
import { checkKeys, isCount, refuseUnknown } from './checks';
import type { HandleTable } from './handle-table';
import type { MockPlatform } from './handles';

/** Any of a device's facts and limits. What is left out has the default. */
export interface MockDeviceOptions extends Partial<Omit<DeviceInfo, 'aspects'>> {
  /** A whole list, or changes to the default one, such as `{ fp64: false }`. */
  aspects?: readonly Aspect[] | Partial<Record<Aspect, boolean>>;
}

/** Describes one of the mock's platforms and its devices. */
export interface MockPlatformOptions extends Partial<
  Pick<PlatformInfo, 'name' | 'vendor' | 'version'>
> {
  /** A description of each device, or how many default ones there are. */
  devices?: number | readonly MockDeviceOptions[];
}

/** The devices that the mock offers, and how it runs their commands. */
export interface MockOptions {
  platforms?: readonly MockPlatformOptions[];
  /** Short for one platform with these devices. */
  devices?: MockPlatformOptions['devices'];
  /** Launches compute real results, through the reference adapter. */
  execute?: boolean;
  /** With `'manual'`, an event stays pending until the test completes it. */
  events?: 'automatic' | 'manual';
}

const DEVICE_TYPES: DeviceInfo['type'][] = ['gpu', 'cpu', 'accelerator'];
const IMAGE_FORMATS: DeviceInfo['imageFormat'][] = ['javascript', 'cuda', 'opencl', 'wgsl', 'c'];

const DEFAULT_PLATFORM: PlatformInfo = { name: 'Mock Platform', vendor: 'tsycl', version: '1' };

const DEFAULT_DEVICE: Required<DeviceInfo> = {
  name: 'Mock Device',
  vendor: 'tsycl',
  driverVersion: '1',
  type: 'gpu',
  aspects: [
    'custom',
    'fp64',
    'atomic64',
    'onlineCompiler',
    'onlineLinker',
    'queueProfiling',
    'usmDeviceAllocations',
    'usmHostAllocations',
    'usmSharedAllocations',
  ],
  maxComputeUnits: 1,
  maxWorkGroupSize: 1024,
  maxWorkItemSizes: [1024, 1024, 64],
  subGroupSize: 32,
  globalMemSize: 2 ** 33,
  maxMemAllocSize: Number.MAX_SAFE_INTEGER,
  localMemSize: 48 * 1024,
  memBaseAddrAlign: 1024,
  hostUnifiedMemory: false,
  mishandlesSkippedBarriers: false,
  imageFormat: 'javascript',
  buildIdentity: 'mock',
  architecture: 'mock',
  instructionSets: [],
};

export function createPlatforms(options: MockOptions, handles: HandleTable): MockPlatform[] {
  checkKeys(options, ['platforms', 'devices', 'execute', 'events'], 'a UrMock');
  if (options.platforms && options.devices !== undefined) {
    throw new TypeError('A UrMock takes platforms or devices, not both.');
  }
  if (!['automatic', 'manual', undefined].includes(options.events)) {
    throw new TypeError(`The option events is 'automatic' or 'manual', not ${options.events}.`);
  }
  if (![true, false, undefined].includes(options.execute)) {
    throw new TypeError(`The option execute is true or false, not ${options.execute}.`);
  }
  const platforms = options.platforms ?? [{ devices: options.devices }];
  return platforms.map(({ devices = 1, ...info }) => {
    checkKeys(info, [...Object.keys(DEFAULT_PLATFORM), 'devices'], 'a mock platform');
    if (!isCount(devices) && !Array.isArray(devices)) {
      throw new TypeError(`The option devices is a count or a list, not ${inspect(devices)}.`);
    }
    const list = typeof devices === 'number' ? Array<MockDeviceOptions>(devices).fill({}) : devices;
    return handles.create('platform', {
      info: withDefaults(DEFAULT_PLATFORM, info),
      devices: list.map((each) => handles.create('device', { info: deviceInfo(each, options) })),
    });
  });
}

function deviceInfo(device: MockDeviceOptions, { execute }: MockOptions): DeviceInfo {
  checkKeys(device, Object.keys(DEFAULT_DEVICE), 'a mock device');
  const { aspects = {}, ...facts } = device;
  const info = withDefaults(DEFAULT_DEVICE, facts);
  checkFacts(info);
  if (execute && info.imageFormat !== 'javascript') {
    throw new TypeError("A mock that executes needs the imageFormat 'javascript'.");
  }
  const names: string[] = Array.isArray(aspects) ? aspects : Object.keys(aspects);
  refuseUnknown('aspect', names, ASPECTS, 'a mock device');
  if (Array.isArray(aspects)) return { ...info, aspects };
  const defaults = Object.fromEntries([info.type, ...info.aspects].map((name) => [name, true]));
  const present = Object.entries({ ...defaults, ...aspects }).filter(([, has]) => has);
  return { ...info, aspects: present.map(([name]) => name as Aspect) };
}

function checkFacts(info: DeviceInfo): void {
  for (const [name, usual] of Object.entries(DEFAULT_DEVICE)) {
    const given = info[name as keyof DeviceInfo];
    const fits = typeof usual === 'number' ? isCount(given) : typeof given === typeof usual;
    if (fits) continue;
    throw new TypeError(
      `The ${name} of a mock device is a value such as ${inspect(usual)}, not ${inspect(given)}.`,
    );
  }
  refuseUnknown('type', [info.type], DEVICE_TYPES, 'a mock device');
  refuseUnknown('imageFormat', [info.imageFormat], IMAGE_FORMATS, 'a mock device');
}

function withDefaults<T extends object>(defaults: T, given: Partial<T>): T {
  const defined = Object.entries(given).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(defined) };
}
