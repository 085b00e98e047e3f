import { nativeAddress, UrError, UrResult } from '@tsycl/ur';
import type { CudaDevice } from './device';
import { outInt, outWord } from './driver';
import type { In } from './handles';
import { CudaKernel } from './kernel';
import type { CudaMemory } from './memory';
import { CudaQueue } from './queue';

/** Native handles are the driver API's CUdevice, CUcontext, CUstream, CUdeviceptr and CUfunction. */
export class CudaInterop {
  constructor(protected readonly devices: CudaDevice[]) {}

  deviceGetNativeHandle({ device }: In<'deviceGetNativeHandle'>): bigint {
    return BigInt(device.handle);
  }

  contextGetNativeHandle({ device }: In<'contextGetNativeHandle'>): bigint {
    return device.context;
  }

  queueGetNativeHandle({ queue }: In<'queueGetNativeHandle'>): bigint {
    return queue.firstStream;
  }

  memGetNativeHandle({ memory }: In<'memGetNativeHandle'>): bigint {
    return memory.address;
  }

  kernelGetNativeHandle({ kernel }: In<'kernelGetNativeHandle'>): bigint {
    return kernel.handle;
  }

  contextCreateWithNativeHandle({ native }: In<'contextCreateWithNativeHandle'>): {
    context: object;
    devices: CudaDevice[];
  } {
    const { driver } = this.devices[0];
    driver.cuCtxSetCurrent(nativeAddress(native));
    const handle = outInt(driver.cuCtxGetDevice);
    const devices = this.devices.filter(
      (device) => device.handle === handle && device.context === native,
    );
    if (devices.length > 0) return { context: {}, devices };
    throw new UrError(
      UrResult.ERROR_INVALID_VALUE,
      "Only a device's primary context can be shared.",
    );
  }

  queueCreateWithNativeHandle({ device, native }: In<'queueCreateWithNativeHandle'>): CudaQueue {
    // The null stream is a stream too.
    return new CudaQueue(device, true, false, native === 0n ? native : nativeAddress(native));
  }

  memBufferCreateWithNativeHandle({
    device,
    native,
    size,
  }: In<'memBufferCreateWithNativeHandle'>): CudaMemory {
    const address = nativeAddress(native);
    const length = new BigUint64Array(1);
    const base = outWord((out) => device.activate().cuMemGetAddressRange_v2(out, length, address));
    const room = base + length[0] - address;
    if (room >= size) return { device, address, kind: 'borrowed' };
    throw new UrError(
      UrResult.ERROR_INVALID_BUFFER_SIZE,
      `The allocation has ${room} bytes there, not ${size}.`,
    );
  }

  kernelCreateWithNativeHandle({ device, native }: In<'kernelCreateWithNativeHandle'>): CudaKernel {
    return new CudaKernel(device, nativeAddress(native));
  }
}
