import type { MemoryHandle, NativeHandle } from '@tsycl/ur';
import type { Device } from '../devices/device';
import { releaseOrWarn } from '../devices/releasing';
import { SyclError } from '../errors';
import { adoptStorage } from './regions';
import { Storage } from './storage';

/** Node cannot view more native memory than this. */
const MAX_HOST_VISIBLE_BYTES = 2 ** 32 - 1;

const KINDS = {
  host: { aspect: 'usmHostAllocations', entryPoint: 'usmHostAlloc' },
  shared: { aspect: 'usmSharedAllocations', entryPoint: 'usmSharedAlloc' },
} as const;

// A view of native memory cannot be detached, so the memory must outlive every view of it.
const collected = new FinalizationRegistry<{ device: Device; memory: MemoryHandle }>(
  ({ device, memory }) => releaseOrWarn(() => device.releaseHostVisible(memory)),
);

/** With `native`, the storage is that memory of the driver's, with the contents that it has. */
export function allocateOnDevice(device: Device, size: number, native?: NativeHandle): Storage {
  if (native !== undefined) {
    const adopt = device.require('memBufferCreateWithNativeHandle', 'adopt native memory');
    const adopted = adopt({ context: device.context, device: device.handle, native, size });
    return new Storage(size, { home: device, adopted });
  }
  requireAspect(device, 'usmDeviceAllocations');
  const storage = new Storage(size, { home: device });
  storage.memoryOn(device);
  return storage;
}

/** Zeroed memory that both the host and the device address. It is the storage's `host`. */
export function allocateHostVisible(
  device: Device,
  kind: keyof typeof KINDS,
  size: number,
): Storage {
  const { aspect, entryPoint } = KINDS[kind];
  requireAspect(device, aspect);
  if (size > MAX_HOST_VISIBLE_BYTES) {
    throw new SyclError(
      'memory_allocation',
      `Host and shared memory is limited to 4 GiB, and ${size} bytes were asked for.`,
    );
  }
  const { adapter, context, handle, platform } = device;
  const { memory, bytes } = device.pool.allocating(size, () =>
    adapter[entryPoint]({ context, device: handle, size: Math.max(size, 1) }),
  );
  new Uint8Array(bytes).fill(0);
  device.hostVisible.add(memory);
  collected.register(bytes, { device, memory });
  const storage = new Storage(bytes.byteLength, { borrowed: bytes, usm: { platform, memory } });
  adoptStorage(storage);
  return storage;
}

function requireAspect(device: Device, aspect: Parameters<Device['has']>[0]): void {
  if (device.has(aspect)) return;
  throw new SyclError('feature_not_supported', `${device.info.name} lacks the aspect ${aspect}.`);
}
