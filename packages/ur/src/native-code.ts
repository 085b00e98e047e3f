/** For adapters whose drivers take raw addresses, and binaries without a length. */
import type { NativeHandle } from './handles';
import { UrError, UrResult } from './result';

const ELF_HEADER_BYTES = 64;

export function nativeAddress(native: NativeHandle): bigint {
  if (typeof native === 'bigint' && native > 0n) return native;
  throw new UrError(
    UrResult.ERROR_INVALID_VALUE,
    'A native handle of this backend is a BigInt above zero.',
  );
}

export function cutShort(length: number, needed: number): UrError {
  return new UrError(
    UrResult.ERROR_INVALID_BINARY,
    `The binary is cut short: it has ${length} of at least ${needed} bytes.`,
  );
}

export function isElf(bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, 4) === '\x7fELF';
}

/** A 64-bit ELF file ends with its tables of sections and segments. */
export function refuseCutElf(bytes: Buffer): void {
  if (bytes.length < ELF_HEADER_BYTES) throw cutShort(bytes.length, ELF_HEADER_BYTES);
  const endOfTable = (offsetAt: number, entrySizeAt: number): number =>
    Number(bytes.readBigUInt64LE(offsetAt)) +
    bytes.readUInt16LE(entrySizeAt) * bytes.readUInt16LE(entrySizeAt + 2);
  const needed = Math.max(endOfTable(32, 54), endOfTable(40, 58));
  if (needed > bytes.length) throw cutShort(bytes.length, needed);
}
