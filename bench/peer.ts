import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A native program from bench/peers, built for this machine. */
export class Peer implements Disposable {
  private readonly directory = mkdtempSync(join(tmpdir(), 'tsycl-bench-'));
  private readonly program = join(this.directory, 'peer');

  constructor(command: string, source: string) {
    const [compiler, ...flags] = command.split(' ');
    execFileSync(compiler, [...flags, join(__dirname, 'peers', source), '-o', this.program], {
      stdio: 'inherit',
    });
  }

  /** Runs it, and gives the `name value` lines that it prints. */
  run(...args: number[]): Record<string, number> {
    const lines = execFileSync(this.program, args.map(String), { encoding: 'utf8' })
      .trim()
      .split('\n');
    return Object.fromEntries(
      lines.map((line) => line.split(' ')).map(([name, value]) => [name, Number(value)]),
    );
  }

  [Symbol.dispose](): void {
    rmSync(this.directory, { recursive: true, force: true });
  }
}
