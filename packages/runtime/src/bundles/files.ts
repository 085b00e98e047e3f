import { randomUUID } from 'node:crypto';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { SyclError } from '../errors';

export function readBundleFile(path: string | URL): Uint8Array {
  try {
    return readFileSync(path);
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const problem = code === 'ENOENT' ? 'does not exist' : `cannot be read: ${message}`;
    throw new SyclError('invalid', `The file ${path} ${problem}.`, { cause });
  }
}

/** The file appears whole or not at all. */
export function writeBundleFile(path: string | URL, bytes: Uint8Array): void {
  const temporary = `${typeof path === 'string' ? path : fileURLToPath(path)}.${randomUUID()}.tmp`;
  try {
    try {
      writeFileSync(temporary, bytes);
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch (cause) {
    const reason = (cause as Error).message.split(',')[0];
    throw new SyclError('invalid', `The bundle cannot be saved as ${path}: ${reason}.`, { cause });
  }
}
