import { UrResult, type MemoryHandle, type UrError } from '@tsycl/ur';
import type { Device } from '../devices/device';
import { SyclError } from '../errors';
import type { Storage } from './storage';

const SMALLEST_BLOCK = 512;
const LARGE_BLOCK_STEP = 2 ** 21;
/** Idle blocks may hold this share of the device's memory. */
const IDLE_SHARE = 1 / 8;

const IN_USE =
  ' Buffers make room by moving to the host, but not while this or a pending command uses them.';

export interface Block {
  readonly memory: MemoryHandle;
  readonly size: number;
}

/** Reuses device memory, since a driver's allocation is slow and its release may wait for the device. */
export class MemoryPool {
  /** Those with a block here that may give it up while they are idle. */
  readonly movable = new Set<Storage>();
  /** Whoever keeps a storage's memory handle must look it up again once this changes. */
  evictions = 0;
  private readonly idle = new Map<number, Block[]>();
  private idleBytes = 0;

  constructor(private readonly device: Device) {}

  take(bytes: number): Block {
    // Rounding must not take a size that the device accepts past its limit.
    const { maxMemAllocSize = Infinity } = this.device.info;
    const size = Math.min(blockSize(bytes), Math.max(bytes, maxMemAllocSize));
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

  /** Runs an allocation, and again after each step that makes room. */
  allocating<T>(bytes: number, allocate: () => T): T {
    const { name, globalMemSize } = this.device.info;
    const exhausted = (advice = '', cause?: unknown): SyclError =>
      new SyclError(
        'memory_allocation',
        `${name} is out of memory: it cannot allocate ${bytes} bytes, and has ${globalMemSize} in all.${advice}`,
        { cause },
      );
    if (bytes > globalMemSize) throw exhausted();
    for (;;) {
      try {
        return allocate();
      } catch (error) {
        if ((error as UrError).result !== UrResult.ERROR_OUT_OF_DEVICE_MEMORY) throw error;
        if (this.idleBytes > 0) this.trim();
        else if (!this.evict(bytes)) throw exhausted(this.movable.size > 0 ? IN_USE : '', error);
      }
    }
  }

  /** Frees about `bytes` from the idle storages that were used longest ago. Returns whether it freed any. */
  private evict(bytes: number): boolean {
    const candidates = [...this.movable].filter(({ idle }) => idle);
    let freed = 0;
    for (const storage of candidates.sort((a, b) => a.lastUse - b.lastUse)) {
      const { memory, size } = storage.evict(this.device);
      this.evictions++;
      this.device.adapter.memRelease({ memory });
      if ((freed += size) >= bytes) break;
    }
    return freed > 0;
  }
}

/** Rounds up by at most an eighth, so that nearby sizes share blocks. */
function blockSize(bytes: number): number {
  const eighth = 2 ** (Math.floor(Math.log2(Math.max(bytes, 1))) - 3);
  const step = Math.min(Math.max(eighth, SMALLEST_BLOCK), LARGE_BLOCK_STEP);
  return Math.max(1, Math.ceil(bytes / step)) * step;
}
