import { execFile, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { UrError, UrResult } from '@tsycl/ur';
import { ScratchDirectory } from './scratch-directory';
import { SYSTEM } from './system';

const CODE_FLAGS = [
  '-std=gnu11',
  '-O3',
  // Compilers stop at 256 bits unless asked. 512 streams 5% faster on an Emerald Rapids Xeon.
  ...(process.arch === 'x64' ? ['-march=native', '-mprefer-vector-width=512'] : ['-mcpu=native']),
  '-fopenmp-simd',
  // JavaScript never fuses a multiply and an add, and lets typed arrays of any type alias.
  '-ffp-contract=off',
  '-fno-strict-aliasing',
  '-fno-math-errno',
  '-fno-trapping-math',
  ...SYSTEM.codeFlags,
  '-w',
];

const OUTPUT = `kernel${SYSTEM.libraryExtension}`;

const INSTRUCTION_SET_MACROS =
  /^#define __((?:S?SSE|AVX|APX|FMA|F16C|BMI|LZCNT|POPCNT|MOVBE|GFNI|XOP|TBM|ARM_FEATURE_)\w*?)_* /gm;

/** The system's C compiler. */
export class CCompiler {
  /** Changes with the compiler, its flags and the instructions this processor has. */
  readonly identity: string;
  readonly version: string;
  /** Those that built code may use. */
  readonly instructionSets: readonly string[];
  private readonly program: string;
  private readonly flags: string[];

  /** `command` may carry its own flags, as `CC` does for make, or be a path with spaces. */
  constructor(command: string) {
    const [program, ...flags] = existsSync(command) ? [command] : command.split(/\s+/);
    this.program = program;
    this.flags = [...flags, ...CODE_FLAGS];
    const macros = this.predefinedMacros();
    // Without traps, gcc 12 turns (double)(int)x into trunc(x), which keeps a negative zero.
    if (/^#define __GNUC__ 12$/m.test(macros)) this.flags.push('-ftrapping-math');
    this.version = /__VERSION__ "(.*)"/.exec(macros)?.[1] ?? 'unknown';
    this.instructionSets = [...macros.matchAll(INSTRUCTION_SET_MACROS)]
      .map(([, name]) => name)
      .sort();
    this.identity = createHash('sha256').update(this.flags.join(' ')).update(macros).digest('hex');
  }

  /** Builds a shared library. */
  compile(source: string, extraFlags: readonly string[] = []): Uint8Array {
    try {
      using directory = new ScratchDirectory();
      const args = [...this.stage(directory, source), ...extraFlags];
      execFileSync(this.program, args, { stdio: 'pipe' });
      return readFileSync(directory.file(OUTPUT));
    } catch (error) {
      throw buildFailure(error);
    }
  }

  async compileAsync(source: string): Promise<Uint8Array> {
    try {
      using directory = new ScratchDirectory();
      await promisify(execFile)(this.program, this.stage(directory, source));
      return readFileSync(directory.file(OUTPUT));
    } catch (error) {
      throw buildFailure(error);
    }
  }

  private stage(directory: ScratchDirectory, source: string): string[] {
    const input = directory.file('kernel.c');
    writeFileSync(input, source);
    return [...this.flags, '-shared', input, '-o', directory.file(OUTPUT), '-lm'];
  }

  private predefinedMacros(): string {
    try {
      // Without the developer tools, macOS's cc opens a window that offers them.
      if (process.platform === 'darwin' && this.program === 'cc')
        execFileSync('xcode-select', ['--print-path'], { stdio: 'pipe', encoding: 'utf8' });
      return execFileSync(this.program, [...this.flags, '-dM', '-E', '-x', 'c', '-'], {
        input: '',
        stdio: 'pipe',
        encoding: 'utf8',
      });
    } catch (error) {
      const { code, stderr } = error as { code?: string; stderr?: string };
      const reason =
        code === 'ENOENT' ? 'was not found' : `does not work (${stderr?.trim() || code})`;
      throw new UrError(
        UrResult.ERROR_UNINITIALIZED,
        `the C compiler "${this.program}" ${reason}; ${SYSTEM.advice}, or set CC`,
      );
    }
  }
}

function buildFailure(error: unknown): UrError {
  return new UrError(UrResult.ERROR_PROGRAM_BUILD_FAILURE, (error as Error).message);
}
