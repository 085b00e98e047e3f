import {
  currentRuntime,
  type Device as RuntimeDevice,
  type Platform as RuntimePlatform,
} from '@tsycl/runtime';
import type { Aspect, DeviceInfo } from '@tsycl/ur';

const devices = new WeakMap<RuntimeDevice, Device>();
const platforms = new WeakMap<RuntimePlatform, Platform>();

/** Something that runs kernels. `getDevices` lists them. */
export class Device {
  readonly name: string;
  /** The adapter's name, as a device selector spells it. */
  readonly backend: string;
  readonly info: DeviceInfo;
  /** @internal */
  readonly native: RuntimeDevice;

  private constructor(native: RuntimeDevice) {
    this.name = native.info.name;
    this.backend = native.backend;
    this.info = native.info;
    this.native = native;
    Object.defineProperty(this, 'native', { enumerable: false });
  }

  /** @internal */
  static of(native: RuntimeDevice): Device {
    if (!devices.has(native)) devices.set(native, new Device(native));
    return devices.get(native)!;
  }

  get platform(): Platform {
    return Platform.of(this.native.platform);
  }

  has(aspect: Aspect): boolean {
    return this.native.has(aspect);
  }
}

/** The devices of one driver. */
export class Platform {
  readonly name: string;
  readonly vendor: string;
  readonly version: string;
  readonly backend: string;
  readonly #native: RuntimePlatform;

  private constructor(native: RuntimePlatform) {
    ({ name: this.name, vendor: this.vendor, version: this.version } = native.info);
    this.backend = native.adapter.backend;
    this.#native = native;
  }

  /** @internal */
  static of(native: RuntimePlatform): Platform {
    if (!platforms.has(native)) platforms.set(native, new Platform(native));
    return platforms.get(native)!;
  }

  /** @internal */
  get native(): RuntimePlatform {
    return this.#native;
  }

  /** Those that the device selector accepts. */
  getDevices(): Device[] {
    return this.#native.devices.filter(({ selected }) => selected).map(Device.of);
  }
}

/** The devices that the configuration selects. */
export function getDevices(): Device[] {
  return currentRuntime().discovery.devices.map(Device.of);
}

/** The platforms that have a selected device. */
export function getPlatforms(): Platform[] {
  return [...new Set(getDevices().map(({ platform }) => platform))];
}

/** Says, for people to read, which device a queue gets by default and what became of each adapter. */
export function explainDefaultDevice(): string {
  return currentRuntime().chooser.explain();
}
