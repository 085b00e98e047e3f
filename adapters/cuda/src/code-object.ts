import { cutShort, isElf, refuseCutElf, UrError, UrResult } from '@tsycl/ur';

const FATBIN_MAGIC = 0xba55ed50;
const FATBIN_HEADER_BYTES = 16;
const ELF_MACHINE_CUDA = 190;

export interface CodeObject {
  readonly format: 'cubin' | 'ptx' | 'fatbin';
  readonly bytes: Buffer;
}

/** The driver takes a pointer and no length, so a file must be seen to be whole before it gets it. */
export function checkCodeObject(binary: Uint8Array): CodeObject {
  // A copy is aligned, as the driver needs, and ends in the NUL that PTX needs.
  const padded = Buffer.alloc(binary.length + 1);
  padded.set(binary);
  const bytes = padded.subarray(0, -1);
  if (isElf(bytes)) {
    refuseCutElf(bytes);
    if (bytes.readUInt16LE(18) === ELF_MACHINE_CUDA) return { format: 'cubin', bytes };
  } else if (bytes.length >= FATBIN_HEADER_BYTES && bytes.readUInt32LE() === FATBIN_MAGIC) {
    const size = bytes.readUInt16LE(6) + Number(bytes.readBigUInt64LE(8));
    if (size > bytes.length) throw cutShort(bytes.length, size);
    return { format: 'fatbin', bytes };
  } else if (/^\s*\.version\s/m.test(bytes.toString('latin1'))) {
    return { format: 'ptx', bytes: padded };
  }
  throw new UrError(
    UrResult.ERROR_INVALID_BINARY,
    'The binary is corrupt, or is not a cubin, PTX or a fatbin.',
  );
}
