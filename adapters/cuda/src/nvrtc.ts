import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { load, type LibraryHandle } from 'koffi';
import { keepingSignalHandlers, UrError, UrResult } from '@tsycl/ur';
import { outInt, outWord } from './driver';

const OWN_OPTIONS = ['--std=c++17', '--disable-warnings'];

type Call = (...args: unknown[]) => number;

/** NVIDIA's run-time compiler. It works without a GPU. */
export class Nvrtc {
  /** As the driver numbers its own: 12090 is 12.9. */
  readonly version: number;
  private library?: LibraryHandle;

  /** A driver loads only binaries from its own major version or an older one. */
  constructor(private readonly newestMajorVersion = 13) {
    const minor = new Int32Array(1);
    const major = outInt((out) => this.bind('nvrtcVersion(void *, void *)')(out, minor));
    this.version = major * 1000 + minor[0] * 10;
  }

  get identity(): string {
    return `nvrtc ${this.version} ${OWN_OPTIONS.join(' ')}`;
  }

  /**
   * Compiles for a compute capability such as 90. The result is a cubin, or PTX for the driver to
   * finish if the GPU is newer than this compiler. `options` replace those for generated code.
   */
  compile(
    source: string,
    capability: number,
    options: readonly string[] = OWN_OPTIONS,
  ): Uint8Array {
    return this.withProgram(source, (program) => {
      const architecture = this.run(program, capability, options);
      return this.output(program, architecture.startsWith('sm_') ? 'CUBIN' : 'PTX');
    });
  }

  /** The symbol of the kernel that a C++ expression names. */
  symbolOf(
    expression: string,
    source: string,
    capability: number,
    options: readonly string[],
  ): string {
    return this.withProgram(source, (program) => {
      this.bind('nvrtcAddNameExpression(uint64, str)')(program, expression);
      this.run(program, capability, options);
      const symbol = [''];
      this.bind('nvrtcGetLoweredName(uint64, str, _Out_ const char **)')(
        program,
        expression,
        symbol,
      );
      return symbol[0];
    });
  }

  unload(): void {
    this.library?.unload();
    this.library = undefined;
  }

  private withProgram<T>(source: string, use: (program: bigint) => T): T {
    const create = this.bind('nvrtcCreateProgram(void *, str, str, int, void *, void *)');
    const program = outWord((out) => create(out, source, 'kernel.cu', 0, null, null));
    try {
      return use(program);
    } finally {
      this.bind('nvrtcDestroyProgram(void *)')(BigUint64Array.of(program));
    }
  }

  /** Returns the architecture that it compiled for. */
  private run(program: bigint, capability: number, given: readonly string[]): string {
    const known = this.capabilities();
    const nearest = known.findLast((candidate) => candidate < capability) ?? capability;
    const fitting = known.includes(capability) ? `sm_${capability}` : `compute_${nearest}`;
    const chosen = /(?:-arch|--gpu-architecture)[= ](\w+)/.exec(given.join(' '))?.[1];
    const options = chosen ? given : [...given, `-arch=${fitting}`];
    const compile = this.bind('nvrtcCompileProgram(uint64, int, const char **)');
    const status = keepingSignalHandlers(() => compile(program, options.length, options));
    if (status === 0) return chosen ?? fitting;
    const log = Buffer.from(this.output(program, 'ProgramLog').subarray(0, -1)).toString();
    throw new UrError(UrResult.ERROR_PROGRAM_BUILD_FAILURE, log);
  }

  private capabilities(): Int32Array {
    const list = new Int32Array(outInt(this.bind('nvrtcGetNumSupportedArchs(void *)')));
    this.bind('nvrtcGetSupportedArchs(void *)')(list);
    return list;
  }

  private output(program: bigint, what: 'ProgramLog' | 'CUBIN' | 'PTX'): Uint8Array {
    const size = outWord((out) => this.bind(`nvrtcGet${what}Size(uint64, void *)`)(program, out));
    const bytes = new Uint8Array(Number(size));
    this.bind(`nvrtcGet${what}(uint64, void *)`)(program, bytes);
    return bytes;
  }

  private bind(prototype: string): Call {
    this.library ??= findLibrary(this.newestMajorVersion);
    return this.library.func(`int ${prototype}`);
  }
}

function findLibrary(newestMajorVersion: number): LibraryHandle {
  const windows = process.platform === 'win32';
  const names = [13, 12]
    .filter((major) => major <= newestMajorVersion)
    .map((major) => (windows ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`));
  const { CUDA_PATH, CUDA_HOME, CONDA_PREFIX } = process.env;
  const roots = [CUDA_PATH, CUDA_HOME, CONDA_PREFIX, '/usr/local/cuda'].filter((root) => !!root);
  // On Windows: CUDA 13, CUDA 12, and conda's builds of each.
  const places = windows ? ['bin/x64', 'bin', 'Library/bin/x64', 'Library/bin'] : ['lib64', 'lib'];
  const folders = roots.flatMap((root) => places.map((place) => join(root!, place)));
  for (const path of [...folders, ''].flatMap((folder) =>
    names.map((name) => join(folder, name)),
  )) {
    try {
      const library = load(path);
      // There NVRTC looks for its nvrtc-builtins DLL on the path, and not beside itself.
      if (windows && isAbsolute(path)) process.env.PATH += delimiter + dirname(path);
      return library;
    } catch {
      continue;
    }
  }
  throw new UrError(
    UrResult.ERROR_UNINITIALIZED,
    `NVRTC 12 or 13, no newer than the driver, was not found; install the CUDA toolkit or ` +
      `conda-forge's cuda-nvrtc, and set CUDA_PATH to its folder`,
  );
}
