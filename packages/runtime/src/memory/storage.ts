import type { MemoryHandle } from '@tsycl/ur';
import type { Device, Platform } from '../devices/device';
import { releaseOrWarn } from '../devices/releasing';
import { SyclError } from '../errors';
import type { Command } from '../graph/command';
import { moveToHost } from './eviction';
import { IntervalMap } from './interval-map';
import type { Block } from './pool';

/** Where bytes can be. */
export type Location = Device | 'host';

/** The state of a run of bytes, as of the last submitted command. */
export interface Contents {
  writer?: Command;
  /** Those since `writer`. Settled ones are dropped from time to time. */
  readers: Command[];
  /** Where the bytes are, or will be once `producer` is done. None means that they are all zero. */
  copies: { location: Location; producer?: Command }[];
  /** Where the last command that really ran left them. */
  lastWritten?: Location;
  /** In the user's array: the last writer other than a host task. It settles with them on the host. */
  returnedBy?: Command;
}

/** A byte range of a storage. */
export interface Region {
  readonly storage: Storage;
  readonly start: number;
  readonly end: number;
  /** If it was reached through a sub-buffer, the byte at which that starts. */
  readonly origin?: number;
}

export interface StorageOptions {
  /** The user's own memory, which the host may change whenever no command is using it. */
  readonly borrowed?: ArrayBufferLike;
  /** The borrowed memory is USM, which the platform's devices address as `memory`. */
  readonly usm?: { readonly platform: Platform; readonly memory: MemoryHandle };
  /** The device on which the data lives, even if that device could work on host memory. */
  readonly home?: Device;
  /** Memory of `home` that the user made, and may change natively, so it is never copied. */
  readonly adopted?: MemoryHandle;
}

/** Parts of a storage that a distributed queue keeps in storages of their own. */
export interface Spread {
  /** Submits the commands that bring the storage's own bytes up to date. */
  bringHome(region: Region): void;
  /** The same for all bytes, except those whose failure the user has had. */
  salvage(): void;
  /** The storage's own bytes are about to be the only valid ones. */
  outdate(region: Region): void;
  /** The commands of this process that a read of the bytes, or a write, would come after. */
  commandsBefore(bytes: { start: number; end: number }, writes: boolean): Command[];
  /** Resolves once the parts are freed. */
  release(): Promise<void>;
}

let usesSoFar = 0;

/** The bytes behind a buffer, a USM allocation or an ArrayBuffer, and their copies on devices. */
export class Storage {
  readonly contents: IntervalMap<Contents>;
  /** What to call it in an error, once it may no longer be used. */
  retiredAs?: string;
  onRetire?: () => void;
  /** A buffer that shares it was disposed, so planning a command again may throw. */
  hasDisposedPart = false;
  /** How many writes to it have been submitted. */
  writes = 0;
  spread?: Spread = undefined;
  /** Greater for a storage that was used more recently. */
  lastUse = 0;

  private hostBuffer?: ArrayBufferLike;
  private readonly blocks = new Map<Device, Block>();
  /** Memory that is not the pool's: the host's own bytes, or what was adopted. */
  private readonly deviceHandles = new Map<Device, MemoryHandle>();
  private users = 0;
  private readonly idleListeners: (() => void)[] = [];

  constructor(
    readonly size: number,
    readonly options: StorageOptions = {},
  ) {
    this.hostBuffer = options.borrowed;
    const { home, adopted } = options;
    if (adopted) this.deviceHandles.set(home!, adopted);
    const copies = adopted ? [{ location: home! }] : [];
    this.contents = new IntervalMap<Contents>(size, { readers: [], copies }, (contents) => ({
      ...contents,
      readers: [...contents.readers],
      copies: [...contents.copies],
    }));
  }

  get borrowed(): boolean {
    return this.options.borrowed !== undefined;
  }

  get idle(): boolean {
    return this.users === 0;
  }

  get host(): ArrayBufferLike {
    try {
      return (this.hostBuffer ??= new Uint8Array(this.size).buffer);
    } catch (cause) {
      throw new SyclError('memory_allocation', `The host cannot allocate ${this.size} bytes.`, {
        cause,
      });
    }
  }

  hostBytes(start: number, end: number): Uint8Array {
    return new Uint8Array(this.host, start, end - start);
  }

  /** The latest commands to touch the bytes. Every earlier one is done once they are. */
  commandsOn(start: number, end: number): Command[] {
    if (this.spread) return this.spread.commandsBefore({ start, end }, true);
    return this.contents
      .slice(start, end)
      .flatMap(({ value: { writer, readers } }) => (writer ? [writer, ...readers] : readers));
  }

  /** Where the device's kernels find the bytes. */
  locationFor(device: Device): Location {
    const { usm, home, adopted } = this.options;
    if (home === device) return device;
    if (adopted) {
      throw new SyclError(
        'invalid',
        `Memory made from a native handle can be used only on its own device, ${home!.info.name}.`,
      );
    }
    return device.info.hostUnifiedMemory || usm?.platform === device.platform ? 'host' : device;
  }

  /** The memory at `locationFor(device)`, allocated at first use. */
  memoryOn(device: Device): MemoryHandle {
    const { usm } = this.options;
    if (usm?.platform === device.platform) return usm.memory;
    if (this.locationFor(device) === device && !this.options.adopted) {
      if (!this.blocks.has(device)) this.blocks.set(device, this.takeBlock(device));
      return this.blocks.get(device)!.memory;
    }
    if (!this.deviceHandles.has(device)) {
      const { adapter, context, handle } = device;
      const host = this.size > 0 ? this.hostBytes(0, this.size) : new Uint8Array(8);
      this.deviceHandles.set(
        device,
        adapter.memBufferCreate({ context, device: handle, size: host.length, host }),
      );
    }
    return this.deviceHandles.get(device)!;
  }

  /** Keeps its memory until the matching `unuse`. */
  use(): void {
    this.users++;
    this.lastUse = ++usesSoFar;
  }

  /** Keeps the memory that it has on the device from being evicted. */
  pin(device: Device): void {
    device.pool.movable.delete(this);
  }

  /** Only while it is idle. Returns the block that it had on the device. */
  evict(device: Device): Block {
    moveToHost(this, device);
    const block = this.blocks.get(device)!;
    this.blocks.delete(device);
    device.pool.movable.delete(this);
    return block;
  }

  unuse(): void {
    if (--this.users > 0) return;
    if (this.borrowed) this.releaseDeviceMemory();
    if (this.idleListeners.length === 0) return;
    for (const listener of this.idleListeners.splice(0)) listener();
  }

  /** Refuses further use, and frees the memory once pending commands are done with it. */
  retire(as: string): Promise<void> {
    if (!this.retiredAs) this.onRetire?.();
    this.retiredAs = as;
    return new Promise((resolve) => {
      this.use();
      this.idleListeners.push(() => {
        this.releaseDeviceMemory();
        if (!this.borrowed) this.hostBuffer = undefined;
        resolve(this.spread?.release());
      });
      this.unuse();
    });
  }

  private takeBlock(device: Device): Block {
    try {
      const block = device.pool.take(this.size);
      if (!this.borrowed && !this.options.home) device.pool.movable.add(this);
      return block;
    } catch (error) {
      if (this.borrowed && error instanceof SyclError) {
        error.message +=
          ' A view takes room for its whole ArrayBuffer, so send parts of a large one with slice().';
      }
      throw error;
    }
  }

  private releaseDeviceMemory(): void {
    for (const [{ pool }, block] of this.blocks) {
      pool.movable.delete(this);
      releaseOrWarn(() => pool.giveBack(block));
    }
    for (const [{ adapter }, memory] of this.deviceHandles) {
      releaseOrWarn(() => adapter.memRelease({ memory }));
    }
    this.blocks.clear();
    this.deviceHandles.clear();
  }
}
