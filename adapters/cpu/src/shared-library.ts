import { writeFileSync } from 'node:fs';
import { load, type LibraryHandle } from 'koffi';
import { UrError, UrResult } from '@tsycl/ur';
import { ScratchDirectory } from './scratch-directory';

export function loadSharedLibrary(binary: Uint8Array): LibraryHandle {
  using directory = new ScratchDirectory();
  const path = directory.file('library.so');
  writeFileSync(path, binary);
  try {
    return load(path);
  } catch (error) {
    throw new UrError(UrResult.ERROR_INVALID_BINARY, (error as Error).message);
  }
}
