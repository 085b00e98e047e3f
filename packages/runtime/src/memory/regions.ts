import type { TypedArray } from '@tsycl/compiler';
import type { Device } from '../devices/device';
import { SyclError } from '../errors';
import { Storage, type Region } from './storage';

/** The key under which a buffer, an accessor or device memory gives its bytes. */
export const REGION: unique symbol = Symbol('tsycl.region');

const borrowed = new WeakMap<ArrayBufferLike, Storage>();

/** All views of one ArrayBuffer share one storage, and so alias on a device as on the host. */
export function regionOf(value: object): Region {
  if (!ArrayBuffer.isView(value)) return (value as { [REGION]: Region })[REGION];
  const { buffer, byteOffset, byteLength } = value as TypedArray;
  let storage = borrowed.get(buffer);
  if (storage?.size !== buffer.byteLength) {
    if (storage && !storage.idle) {
      throw new SyclError(
        'invalid',
        'An ArrayBuffer was resized or detached while commands were using it.',
      );
    }
    borrowed.set(buffer, (storage = new Storage(buffer.byteLength, { borrowed: buffer })));
  }
  return { storage, start: byteOffset, end: byteOffset + byteLength };
}

export function adoptStorage(storage: Storage): void {
  borrowed.set(storage.host, storage);
}

export function overlap(a: Region, b: Region): boolean {
  return a.storage === b.storage && Math.max(a.start, b.start) < Math.min(a.end, b.end);
}

/** SYCL's rule, kept on every device so that a program that runs on one runs on its like. */
export function refuseIfMisaligned({ origin }: Region, { info }: Device): void {
  if (!origin || (origin * 8) % info.memBaseAddrAlign === 0) return;
  throw new SyclError(
    'invalid',
    `A sub-buffer that starts at byte ${origin} cannot be used on ${info.name}, which needs a multiple of ${info.memBaseAddrAlign / 8} bytes (its memBaseAddrAlign is ${info.memBaseAddrAlign} bits).`,
  );
}
