/**
 * The bytes of a saved bundle, little-endian:
 *
 * | Offset | Contents |
 * |---|---|
 * | 0 | `TSYCLBND` |
 * | 8 | u32: the format's version |
 * | 12 | u32: the length of the manifest |
 * | 16 | u64: the length of the whole |
 * | 24 | SHA-256 of all the other bytes |
 * | 56 | the manifest as JSON, and then each program's code |
 */
import { createHash } from 'node:crypto';
import type { Linkage } from '@tsycl/compiler';
import type { KernelInfo } from '@tsycl/ur';
import { SyclError } from '../errors';

const MAGIC = Buffer.from('TSYCLBND');
const VERSION = 1;
const [VERSION_AT, MANIFEST_LENGTH_AT, LENGTH_AT, CHECKSUM_AT, HEADER_BYTES] = [8, 12, 16, 24, 56];

export interface SavedKernel {
  readonly name: string;
  readonly entry: string;
  readonly linkage?: Linkage;
  readonly info?: KernelInfo;
}

export interface SavedProgram {
  readonly backend: string;
  readonly architecture: string;
  readonly instructionSets?: readonly string[];
  /** A device that has no binaries keeps generated source. */
  readonly form: 'binary' | 'source';
  /** Unset if the adapter could not list them. */
  readonly kernels?: readonly SavedKernel[];
  readonly code: Uint8Array;
}

interface Manifest {
  readonly programs: readonly (Omit<SavedProgram, 'code'> & { readonly size: number })[];
}

export function encodeBundle(programs: readonly SavedProgram[]): Uint8Array {
  const manifest: Manifest = {
    programs: programs.map(({ code, ...rest }) => ({ ...rest, size: code.length })),
  };
  const json = Buffer.from(JSON.stringify(manifest));
  const bytes = Buffer.concat([
    Buffer.alloc(HEADER_BYTES),
    json,
    ...programs.map(({ code }) => code),
  ]);
  bytes.set(MAGIC);
  bytes.writeUInt32LE(VERSION, VERSION_AT);
  bytes.writeUInt32LE(json.length, MANIFEST_LENGTH_AT);
  bytes.writeBigUInt64LE(BigInt(bytes.length), LENGTH_AT);
  bytes.set(checksumOf(bytes), CHECKSUM_AT);
  return new Uint8Array(bytes);
}

/** Whether the bytes start as a saved bundle does, as far as they go. */
export function looksSaved(bytes: Uint8Array): boolean {
  return bytes.subarray(0, MAGIC.length).every((byte, k) => byte === MAGIC[k]);
}

/** `origin` names the bytes in errors. */
export function decodeBundle(
  { buffer, byteOffset, length }: Uint8Array,
  origin: string,
): SavedProgram[] {
  const bytes = Buffer.from(buffer, byteOffset, length);
  const refuse = (problem: string): never => {
    throw new SyclError('invalid', `${origin} ${problem}.`);
  };
  if (length < HEADER_BYTES) refuse(`is cut short: it has only ${length} bytes`);
  const version = bytes.readUInt32LE(VERSION_AT);
  if (version > VERSION) {
    refuse(
      `has format version ${version}, and this release of tsycl reads up to version ${VERSION}`,
    );
  }
  const expected = Number(bytes.readBigUInt64LE(LENGTH_AT));
  if (length < expected) refuse(`is cut short: it has ${length} of ${expected} bytes`);
  if (!checksumOf(bytes).equals(bytes.subarray(CHECKSUM_AT, HEADER_BYTES))) {
    refuse('is corrupt: its checksum does not match');
  }
  let at = HEADER_BYTES + bytes.readUInt32LE(MANIFEST_LENGTH_AT);
  const { programs } = JSON.parse(bytes.toString('utf8', HEADER_BYTES, at)) as Manifest;
  return programs.map(({ size, ...rest }) => ({
    ...rest,
    code: new Uint8Array(bytes.subarray(at, (at += size))),
  }));
}

function checksumOf(bytes: Uint8Array): Buffer {
  return createHash('sha256')
    .update(bytes.subarray(0, CHECKSUM_AT))
    .update(bytes.subarray(HEADER_BYTES))
    .digest();
}
