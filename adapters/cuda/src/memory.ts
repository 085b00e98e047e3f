import { view } from 'koffi';
import type { CudaDevice } from './device';
import { outWord } from './driver';

const HOST_ALLOC_PORTABLE_AND_MAPPED = 3;
const MEM_ATTACH_GLOBAL = 1;

export interface CudaMemory {
  readonly device: CudaDevice;
  readonly address: bigint;
  readonly kind: 'device' | 'pinned' | 'managed' | 'borrowed';
}

export function allocate(
  device: CudaDevice,
  kind: 'device' | 'pinned' | 'managed',
  size: number,
): CudaMemory {
  const driver = device.activate();
  const address = outWord((out) => {
    if (kind === 'device') driver.cuMemAlloc_v2(out, size);
    else if (kind === 'pinned') driver.cuMemHostAlloc(out, size, HOST_ALLOC_PORTABLE_AND_MAPPED);
    else driver.cuMemAllocManaged(out, size, MEM_ATTACH_GLOBAL);
  });
  return { device, address, kind };
}

export function release({ device, address, kind }: CudaMemory): void {
  if (kind === 'pinned') device.activate().cuMemFreeHost(address);
  else if (kind !== 'borrowed') device.activate().cuMemFree_v2(address);
}

export function fill(
  memory: CudaMemory,
  offset: number,
  size: number,
  pattern: Uint8Array,
  stream: bigint,
): void {
  const { driver } = memory.device;
  const to = memory.address + BigInt(offset);
  const bytes = Buffer.from(pattern);
  if (bytes.every((byte) => byte === bytes[0])) {
    driver.cuMemsetD8Async(to, bytes[0], size, stream);
  } else if (bytes.length === 2) {
    driver.cuMemsetD16Async(to, bytes.readUInt16LE(), size / 2, stream);
  } else {
    driver.cuMemsetD32Async(to, bytes.readUInt32LE(), size / 4, stream);
    // The driver has no 64-bit fill: the high words are a column one word wide.
    if (bytes.length === 8)
      driver.cuMemsetD2D32Async(to + 4n, 8, bytes.readUInt32LE(4), 1, size / 8, stream);
  }
}

/** Pinned blocks, into which a copy never blocks. They are kept, since freeing one waits for the device. */
export class PinnedBlocks {
  private readonly spare = new Map<number, Uint8Array[]>();

  take(device: CudaDevice, size: number): Uint8Array {
    return (
      this.spare.get(size)?.pop() ??
      new Uint8Array(view(allocate(device, 'pinned', size).address, size))
    );
  }

  giveBack(block: Uint8Array): void {
    if (!this.spare.has(block.length)) this.spare.set(block.length, []);
    this.spare.get(block.length)!.push(block);
  }
}
