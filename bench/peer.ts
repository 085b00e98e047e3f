import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

type Builder = (source: string, program: string) => Promise<unknown>;

function compilerFor(command: string): Builder {
  const [compiler, ...flags] = command.split(' ');
  return (source, program) => promisify(execFile)(compiler, [source, ...flags, '-o', program]);
}

/** A native program from bench/peers, built for this machine. */
export class Peer implements Disposable {
  private readonly directory = mkdtempSync(join(tmpdir(), 'tsycl-bench-'));
  program = join(this.directory, 'peer');

  private constructor() {}

  /**
   * `command` is the compiler and its flags, or a function. Where the folder that `TSYCL_BENCH_PEERS` names has
   * a program `<source>.bin`, that is run instead, for a machine with no compiler or little time.
   */
  static async build(command: string | Builder, source: string): Promise<Peer> {
    const peer = new Peer();
    const folder = process.env.TSYCL_BENCH_PEERS;
    const prebuilt = folder && join(folder, `${source}.bin`);
    if (prebuilt && existsSync(prebuilt)) {
      peer.program = prebuilt;
      return peer;
    }
    const path = join(__dirname, 'peers', source);
    const builder = typeof command === 'string' ? compilerFor(command) : command;
    await builder(path, peer.program).catch((error) => {
      peer[Symbol.dispose]();
      throw error;
    });
    return peer;
  }

  /** Runs it, and gives the `name value` lines that it prints. */
  run(...args: (number | string)[]): Record<string, number> {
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
