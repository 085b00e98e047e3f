import { writeFileSync } from 'node:fs';
import { load, type LibraryHandle } from 'koffi';
import { isElf, refuseCutElf, UrError, UrResult } from '@tsycl/ur';
import { ScratchDirectory } from './scratch-directory';
import { SYSTEM } from './system';

export function loadSharedLibrary(binary: Uint8Array): LibraryHandle {
  const bytes = Buffer.from(binary);
  // The loader maps what the headers promise, and touching a missing page kills the process.
  if (isElf(bytes)) refuseCutElf(bytes);
  using directory = new ScratchDirectory();
  const path = directory.file(`library${SYSTEM.libraryExtension}`);
  writeFileSync(path, binary);
  try {
    return load(path);
  } catch (error) {
    throw new UrError(UrResult.ERROR_INVALID_BINARY, (error as Error).message);
  }
}
