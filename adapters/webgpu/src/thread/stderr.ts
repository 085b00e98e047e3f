import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const STDERR = 2;

/**
 * Gives what native code prints during `action` in place of showing it. Dawn remarks on every driver
 * that it looks at, in programs that will never use it. On Windows it has a C runtime of its own.
 */
export function withoutStderr<T>(action: () => T): [T, printed: string] {
  if (process.platform === 'win32') return [action(), ''];
  const libc = (require('koffi') as typeof import('koffi')).load(null);
  const [dup, dup2] = [libc.func('int dup(int)'), libc.func('int dup2(int, int)')];
  const directory = mkdtempSync(join(tmpdir(), 'tsycl-'));
  const path = join(directory, 'stderr');
  const [original, file] = [dup(STDERR), openSync(path, 'w')];
  try {
    dup2(file, STDERR);
    return [action(), readFileSync(path, 'utf8')];
  } finally {
    dup2(original, STDERR);
    libc.func('int close(int)')(original);
    closeSync(file);
    rmSync(directory, { recursive: true });
  }
}
