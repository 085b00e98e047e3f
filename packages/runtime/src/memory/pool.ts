import { UrResult, type MemoryHandle, type UrError } from '@tsycl/ur';
import type { Device } from '../devices/device';
import { SyclError } from '../errors';

const SMALLEST_BLOCK = 512;
const LARGE_BLOCK_STEP = 2 ** 21;
/** Idle blocks may hold this share of the device's memory. */
const IDLE_SHARE = 1 / 8;

export interface Block {
  readonly memory: MemoryHandle;
  readonly size: number;
}

/** Reuses device memory, since a driver's allocation is slow and its release may wait for the device. */
export class MemoryPool {
  private readonly idle = new Map<number, Block[]>();
  private idleBytes = 0;

  constructor(private readonly device: Device) {}

  take(bytes: number): Block {
    const size = blockSize(bytes);
    const block = this.idle.get(size)?.pop();
    if (block) {
      this.idleBytes -= size;
      return block;
    }
    const { adapter, context, handle: device } = this.device;
    return {
      size,
      memory: this.allocating(bytes, () => adapter.memBufferCreate({ context, device, size })),
    };
  }

  /** No pending command may be using the block. */
  giveBack(block: Block): void {
    if (this.idleBytes + block.size > this.device.info.globalMemSize * IDLE_SHARE) {
      return this.device.adapter.memRelease({ memory: block.memory });
    }
    if (!this.idle.has(block.size)) this.idle.set(block.size, []);
    this.idle.get(block.size)!.push(block);
    this.idleBytes += block.size;
  }

  trim(): void {
    const blocks = [...this.idle.values()].flat();
    this.idle.clear();
    this.idleBytes = 0;
    for (const { memory } of blocks) this.device.adapter.memRelease({ memory });
  }

  /** Runs an allocation, and again after a trim if memory ran out. */
  allocating<T>(bytes: number, allocate: () => T): T {
    const { name, globalMemSize } = this.device.info;
    const exhausted = (cause?: unknown): SyclError =>
      new SyclError(
        'memory_allocation',
        `${name} is out of memory: it cannot allocate ${bytes} bytes, and has ${globalMemSize} in all.`,
        { cause },
      );
    if (bytes > globalMemSize) throw exhausted();
    try {
      return allocate();
    } catch (error) {
      if ((error as UrError).result !== UrResult.ERROR_OUT_OF_DEVICE_MEMORY) throw error;
      if (this.idleBytes === 0) throw exhausted(error);
      this.trim();
      return this.allocating(bytes, allocate);
    }
  }
}

/** Rounds up by at most an eighth, so that nearby sizes share blocks. */
function blockSize(bytes: number): number {
  const eighth = 2 ** (Math.floor(Math.log2(Math.max(bytes, 1))) - 3);
  const step = Math.min(Math.max(eighth, SMALLEST_BLOCK), LARGE_BLOCK_STEP);
  return Math.max(1, Math.ceil(bytes / step)) * step;
}
