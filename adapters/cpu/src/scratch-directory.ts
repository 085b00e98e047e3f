import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PREFIX = 'tsycl-build-';
const STALE_MS = 60 * 60 * 1000;

let swept = false;

/** A temporary folder that only this user can enter. */
export class ScratchDirectory implements Disposable {
  private readonly path = mkdtempSync(join(tmpdir(), PREFIX));

  file(name: string): string {
    return join(this.path, name);
  }

  [Symbol.dispose](): void {
    if (process.platform !== 'win32') return rmSync(this.path, { recursive: true, force: true });
    // Windows keeps a loaded library from being deleted, so a later process does that.
    const leftovers = swept ? [] : readdirSync(tmpdir()).filter((name) => name.startsWith(PREFIX));
    swept = true;
    for (const path of [this.path, ...leftovers.map((name) => join(tmpdir(), name))]) {
      try {
        if (path === this.path || Date.now() - statSync(path).mtimeMs > STALE_MS)
          rmSync(path, { recursive: true });
      } catch {
        continue;
      }
    }
  }
}
