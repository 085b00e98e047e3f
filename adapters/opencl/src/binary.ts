import { cutShort, isElf, refuseCutElf } from '@tsycl/ur';

const ELF_64_BITS = 2;
const POCL = {
  magic: 'poclbin',
  version: 16,
  kernelCount: 20,
  flags: 24,
  fileCount: 32,
  headerBytes: 77,
};
/** The versions of its format whose layout is known. Any other is left to the driver. */
const POCL_VERSIONS = [9, 10, 11];
/** With this flag, the size of the program's variables follows the header. */
const POCL_HAS_VARIABLES = 2;

/** Goes before the driver's binary of generated code, whose kernels take their arguments differently. */
export const GENERATED_MARK = 'tsycl generated\n';

export function markAsGenerated(binary: Uint8Array): Uint8Array {
  return Buffer.concat([Buffer.from(GENERATED_MARK), binary]);
}

/** Gives the driver's part, once that is seen to be whole. */
export function openBinary(binary: Uint8Array): { code: Uint8Array; generated: boolean } {
  const bytes = Buffer.from(binary.buffer, binary.byteOffset, binary.length);
  const generated = bytes.toString('latin1', 0, GENERATED_MARK.length) === GENERATED_MARK;
  const code = bytes.subarray(generated ? GENERATED_MARK.length : 0);
  refuseCutBinary(code);
  return { code, generated };
}

/** Drivers trust the sizes inside a binary, and crash on one that is cut short. */
function refuseCutBinary(bytes: Buffer): void {
  if (isElf(bytes) && bytes[4] === ELF_64_BITS) refuseCutElf(bytes);
  if (bytes.toString('latin1', 0, POCL.magic.length) === POCL.magic) refuseCutPocl(bytes);
}

/** After the header, each file and then each kernel starts with its size. A kernel's counts itself. */
function refuseCutPocl(bytes: Buffer): void {
  let end = 0;
  const skip = (length: number): void => {
    end += length;
    if (end > bytes.length) throw cutShort(bytes.length, end);
  };
  const readSize = (): number => {
    skip(8);
    return Number(bytes.readBigUInt64LE(end - 8));
  };
  skip(POCL.headerBytes);
  if (!POCL_VERSIONS.includes(bytes.readUInt32LE(POCL.version))) return;
  if (bytes[POCL.flags] & POCL_HAS_VARIABLES) skip(8);
  for (let left = bytes.readUInt32LE(POCL.fileCount); left > 0; left--) skip(readSize());
  for (let left = bytes.readUInt32LE(POCL.kernelCount); left > 0; left--)
    skip(Math.max(readSize() - 8, 0));
}
