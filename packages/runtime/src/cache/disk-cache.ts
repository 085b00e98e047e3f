import { createHash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import type { BinaryCache } from '@tsycl/ur';

const DIGEST_BYTES = 32;
const ENTRY_NAME = /^[0-9a-f]{64}\./;

/**
 * Built code on disk. Each entry is a digest of its key and binary, then the binary. Trouble with
 * the folder or an entry is only a miss, since the binary can always be built again.
 */
export class DiskCache implements BinaryCache {
  readonly directory: string;

  constructor(
    cacheDir: string,
    readonly limits = { bytes: 256 * 2 ** 20, entries: 4096 },
  ) {
    this.directory = join(cacheDir, 'kernels');
  }

  get(key: string): Uint8Array | undefined {
    let file: number | undefined;
    try {
      file = fs.openSync(this.pathOf(key), 'r');
      if (!isPrivate(fs.fstatSync(file)) || !isPrivate(fs.statSync(this.directory)))
        return undefined;
      const entry = fs.readFileSync(file);
      const binary = entry.subarray(DIGEST_BYTES);
      if (!digest(key, binary).equals(entry.subarray(0, DIGEST_BYTES))) return undefined;
      touch(file);
      return binary;
    } catch {
      return undefined;
    } finally {
      if (file !== undefined) fs.closeSync(file);
    }
  }

  put(key: string, binary: Uint8Array): void {
    const path = this.pathOf(key);
    const temporary = `${path}.${randomUUID()}`;
    try {
      fs.mkdirSync(this.directory, { recursive: true, mode: 0o700 });
      if (!isPrivate(fs.statSync(this.directory))) return;
      const entry = Buffer.concat([digest(key, binary), binary]);
      fs.writeFileSync(temporary, entry, { mode: 0o600, flag: 'wx' });
      fs.renameSync(temporary, path);
      this.evict();
    } catch {
      fs.rm(temporary, { force: true }, () => {});
    }
  }

  /** Nothing is loaded from a folder that is not `trusted`. */
  usage(): { entries: number; bytes: number; trusted: boolean } {
    const entries = this.entries();
    const folder = fs.statSync(this.directory, { throwIfNoEntry: false });
    const bytes = entries.reduce((sum, { stats }) => sum + stats.size, 0);
    return { entries: entries.length, bytes, trusted: !folder || isPrivate(folder) };
  }

  /** Deletes the entries and nothing else. Returns how many there were. */
  clear(): number {
    const entries = this.entries();
    for (const { path } of entries) fs.rmSync(path, { force: true });
    return entries.length;
  }

  private pathOf(key: string): string {
    return join(this.directory, `${digest(key).toString('hex')}.bin`);
  }

  private entries(): { path: string; stats: fs.Stats }[] {
    if (!fs.existsSync(this.directory)) return [];
    return fs
      .readdirSync(this.directory)
      .filter((name) => ENTRY_NAME.test(name))
      .map((name) => join(this.directory, name))
      .flatMap((path) => {
        const stats = fs.statSync(path, { throwIfNoEntry: false });
        return stats ? [{ path, stats }] : [];
      });
  }

  /** Keeps the most recently used entries that fit the limits. */
  private evict(): void {
    const entries = this.entries().sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    let bytes = 0;
    entries.forEach(({ path, stats }, rank) => {
      bytes += stats.size;
      if (bytes > this.limits.bytes || rank >= this.limits.entries)
        fs.rmSync(path, { force: true });
    });
  }
}

function digest(key: string, binary: Uint8Array = new Uint8Array()): Buffer {
  return createHash('sha256').update(key).update(binary).digest();
}

/** Entries are loaded as code, so no other user may have been able to write them. */
function isPrivate({ uid, mode }: fs.Stats): boolean {
  return !process.getuid || (uid === process.getuid() && (mode & 0o022) === 0);
}

function touch(file: number): void {
  try {
    fs.futimesSync(file, new Date(), new Date());
  } catch {
    // A read-only cache still serves its entries.
  }
}
