import { keepingSignalHandlers, UrError, UrResult, type PlatformInfo } from '@tsycl/ur';
import { OpenClDevice } from './device';
import type { Driver, DriverArgument } from './driver';
import { keepingLoaderLists } from './environment';
import { unless } from './errors';
import { Properties } from './properties';

const PLATFORM = { version: 0x901, name: 0x902, vendor: 0x903 };
const ALL_DEVICES = 0xffffffff;

const NO_DEVICE =
  'the driver offers no device, or none with OpenCL 1.2, a compiler and 64-bit integers';

/** One vendor's driver, and those of its devices that can run tsycl's kernels. */
export class OpenClPlatform {
  readonly info: PlatformInfo;
  readonly devices: OpenClDevice[] = [];

  /** Never throws, since one vendor's broken driver must not hide the others. */
  constructor(
    driver: Driver,
    readonly handle: bigint,
  ) {
    const properties = new Properties(PLATFORM, (...args) =>
      driver.clGetPlatformInfo(handle, ...args),
    );
    const names = { name: 'An unnamed platform', vendor: '', version: '' };
    let problem: string | undefined;
    try {
      for (const key of ['name', 'vendor', 'version'] as const) names[key] = properties.text(key);
      this.devices = list((...args) => driver.clGetDeviceIDs(handle, ALL_DEVICES, ...args))
        .map((device) => new OpenClDevice(driver, this, device))
        .filter((device) => device.isUsable());
      if (this.devices.length === 0) problem = NO_DEVICE;
    } catch (error) {
      problem = (error as Error).message;
    }
    this.info = { ...names, native: { api: 'opencl', handle }, problem };
  }
}

/** Throws unless one of them has a device. */
export function findPlatforms(driver: Driver): OpenClPlatform[] {
  const platforms = keepingSignalHandlers(
    () =>
      keepingLoaderLists(() => list(driver.clGetPlatformIDs)).map(
        (handle) => new OpenClPlatform(driver, handle),
      ),
    // PoCL's handler lets a kernel divide by zero, as OpenCL C allows.
    ['SIGFPE'],
  );
  if (platforms.some(({ devices }) => devices.length > 0)) return platforms;
  throw new UrError(
    UrResult.ERROR_DEVICE_NOT_FOUND,
    platforms.map(({ info }) => `${info.name}: ${info.problem}`).join('; ') ||
      "no OpenCL platform was found; install your device's OpenCL driver",
  );
}

function list(enumerate: (...args: DriverArgument[]) => void): bigint[] {
  const count = new Uint32Array(1);
  unless(UrResult.ERROR_DEVICE_NOT_FOUND, () => enumerate(0, null, count));
  const handles = new BigUint64Array(count[0]);
  if (handles.length > 0) enumerate(handles.length, handles, null);
  return [...handles];
}
