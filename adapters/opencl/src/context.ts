import { nativeAddress, UrError, UrResult, type NativeHandle } from '@tsycl/ur';
import type { OpenClDevice } from './device';
import { wordsOf, type Driver } from './driver';
import type { OpenClPlatform } from './platform';
import { Properties } from './properties';

const CONTEXT = { devices: 0x1081 };
const CONTEXT_PLATFORM = 0x1084;
const MIGRATE_CONTENT_UNDEFINED = 2;

export class OpenClContext {
  private readonly placementQueues = new Map<OpenClDevice, bigint>();

  private constructor(
    readonly driver: Driver,
    readonly handle: bigint,
    readonly devices: OpenClDevice[],
  ) {}

  static create(driver: Driver, devices: OpenClDevice[]): OpenClContext {
    const properties = wordsOf([CONTEXT_PLATFORM, devices[0].platform.handle, 0]);
    const handles = wordsOf(devices.map(({ handle }) => handle));
    const handle = driver.clCreateContext(properties, handles.length, handles, null, null);
    return new OpenClContext(driver, handle, devices);
  }

  static borrow(driver: Driver, platform: OpenClPlatform, native: NativeHandle): OpenClContext {
    const handle = nativeAddress(native);
    const members = new Properties(CONTEXT, (...args) =>
      driver.clGetContextInfo(handle, ...args),
    ).words('devices');
    const devices = platform.devices.filter((device) => members.includes(device.handle));
    if (devices.length === 0) {
      throw new UrError(
        UrResult.ERROR_INVALID_CONTEXT,
        `The cl_context has no device of ${platform.info.name}.`,
      );
    }
    driver.clRetainContext(handle);
    return new OpenClContext(driver, handle, devices);
  }

  /** `owner` is the context that the driver gives for a borrowed object. */
  checkOwns(type: string, owner: bigint): void {
    if (owner === this.handle) return;
    throw new UrError(UrResult.ERROR_INVALID_CONTEXT, `The ${type} belongs to another cl_context.`);
  }

  /** Drivers allocate a buffer at its first use, when it is too late to make room. This does it now. */
  place(buffer: bigint, device: OpenClDevice): void {
    const { driver, placementQueues } = this;
    let queue = placementQueues.get(device);
    if (!queue)
      placementQueues.set(
        device,
        (queue = driver.clCreateCommandQueue(this.handle, device.handle, 0)),
      );
    driver.clEnqueueMigrateMemObjects(
      queue,
      1,
      wordsOf([buffer]),
      MIGRATE_CONTENT_UNDEFINED,
      0,
      null,
      null,
    );
    driver.clFinish(queue);
  }

  release(): void {
    for (const queue of this.placementQueues.values()) this.driver.clReleaseCommandQueue(queue);
    this.driver.clReleaseContext(this.handle);
  }
}
