import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

export const ROOT = resolve(__dirname, '../..');

/** A user's project in a temporary folder. */
export class Project implements Disposable {
  readonly path = realpathSync(mkdtempSync(join(tmpdir(), 'tsycl project é-')));

  /** A project that has this checkout as its `tsycl`. */
  static linked(files: Record<string, string | Buffer> = {}) {
    const project = new Project().write(files);
    mkdirSync(project.file('node_modules'));
    symlinkSync(ROOT, project.file('node_modules/tsycl'));
    return project;
  }

  file(name: string) {
    return join(this.path, name);
  }

  write(files: Record<string, string | Buffer>) {
    for (const [name, contents] of Object.entries(files)) {
      mkdirSync(dirname(this.file(name)), { recursive: true });
      writeFileSync(this.file(name), contents);
    }
    return this;
  }

  run(program: string, args: string[], env: Record<string, string> = {}) {
    const options = {
      cwd: this.path,
      env: { ...process.env, ...env },
      timeout: 300_000,
      killSignal: 'SIGKILL' as const,
    };
    return spawnSync(program, args, { ...options, encoding: 'utf8' });
  }

  /** Runs the body of an async function, with `sycl` in scope, in a new process. */
  script(body: string, env: Record<string, string> = {}) {
    this.write({ 'main.js': `const sycl = require('tsycl');\n(async () => {\n${body}\n})();\n` });
    return this.run(process.execPath, ['main.js'], env);
  }

  [Symbol.dispose]() {
    rmSync(this.path, { recursive: true, force: true });
  }
}
