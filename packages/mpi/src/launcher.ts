function versioned(name: string, version: number): string {
  return process.platform === 'darwin' ? `${name}.${version}.dylib` : `${name}.so.${version}`;
}

/** The variable in which each launcher gives the number of ranks, and the names of its library. */
const LAUNCHERS = [
  { sizeVariable: 'OMPI_COMM_WORLD_SIZE', files: [versioned('libmpi', 40)] },
  { sizeVariable: 'PMI_SIZE', files: [versioned('libmpich', 12), versioned('libmpi', 12)] },
];

export interface Launcher {
  readonly files: readonly string[];
  readonly size?: number;
}

/** Undefined for a process that was started by itself, and has no library named for it. */
export function findLauncher(): Launcher | undefined {
  const { env } = process;
  const known = LAUNCHERS.find(({ sizeVariable }) => env[sizeVariable]);
  const files = env.TSYCL_MPI_LIBRARY ? [env.TSYCL_MPI_LIBRARY] : known?.files;
  return files && { files, size: known && Number(env[known.sizeVariable]) };
}
