import { keepingSignalHandlers, UrError, UrResult, type PlatformInfo } from '@tsycl/ur';
import { OpenClDevice } from './device';
import type { Driver, DriverArgument } from './driver';
import { unless } from './errors';
import { Properties } from './properties';

const PLATFORM = { version: 0x901, name: 0x902, vendor: 0x903 };
const ALL_DEVICES = 0xffffffff;

/** One vendor's driver, and those of its devices that can run tsycl's kernels. */
export class OpenClPlatform {
  readonly info: PlatformInfo;
  readonly devices: OpenClDevice[];

  constructor(
    driver: Driver,
    readonly handle: bigint,
  ) {
    const properties = new Properties(PLATFORM, (...args) =>
      driver.clGetPlatformInfo(handle, ...args),
    );
    this.info = {
      name: properties.text('name'),
      vendor: properties.text('vendor'),
      version: properties.text('version'),
      native: { api: 'opencl', handle },
    };
    this.devices = list((...args) => driver.clGetDeviceIDs(handle, ALL_DEVICES, ...args))
      .map((device) => new OpenClDevice(driver, this, device))
      .filter((device) => device.isUsable());
  }
}

export function findPlatforms(driver: Driver): OpenClPlatform[] {
  const all = keepingSignalHandlers(
    () =>
      list(driver.clGetPlatformIDs).flatMap((handle) => {
        try {
          return new OpenClPlatform(driver, handle);
        } catch {
          // One vendor's broken driver must not hide the others.
          return [];
        }
      }),
    // PoCL's handler lets a kernel divide by zero, as OpenCL C allows.
    ['SIGFPE'],
  );
  const usable = all.filter(({ devices }) => devices.length > 0);
  if (usable.length > 0) return usable;
  throw new UrError(
    UrResult.ERROR_DEVICE_NOT_FOUND,
    all.length === 0
      ? "no OpenCL platform was found; install your device's OpenCL driver"
      : `${all.map(({ info }) => info.name).join(', ')}: the driver offers no device, or none with OpenCL 1.2, a compiler and 64-bit integers`,
  );
}

function list(enumerate: (...args: DriverArgument[]) => void): bigint[] {
  const count = new Uint32Array(1);
  unless(UrResult.ERROR_DEVICE_NOT_FOUND, () => enumerate(0, null, count));
  const handles = new BigUint64Array(count[0]);
  if (handles.length > 0) enumerate(handles.length, handles, null);
  return [...handles];
}
