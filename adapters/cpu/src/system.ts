/** What differs between operating systems in building and loading native code. */
export interface System {
  readonly defaultCompiler: string;
  readonly libraryExtension: string;
  readonly codeFlags: readonly string[];
  /** For native/pool.c, whose threads are still in its code as they end. */
  readonly poolFlags: readonly string[];
  /** Completes "…, or set CC". */
  readonly advice: string;
}

const LINUX: System = {
  defaultCompiler: 'cc',
  libraryExtension: '.so',
  codeFlags: ['-fPIC'],
  poolFlags: ['-pthread', '-Wl,-z,nodelete'],
  advice: 'install gcc or clang',
};

// On these the pool pins its own library.
const OTHERS: Partial<Record<NodeJS.Platform, System>> = {
  darwin: {
    ...LINUX,
    libraryExtension: '.dylib',
    poolFlags: ['-pthread'],
    advice: 'run `xcode-select --install`',
  },
  win32: {
    defaultCompiler: 'gcc',
    libraryExtension: '.dll',
    // MinGW's own DLLs need not be on the path, and gcc cannot align the stack for wide vectors there.
    codeFlags: ['-static', '-Wa,-muse-unaligned-vector-move'],
    poolFlags: ['-pthread'],
    advice: "install MinGW-w64's gcc",
  },
};

export const SYSTEM = OTHERS[process.platform] ?? LINUX;
