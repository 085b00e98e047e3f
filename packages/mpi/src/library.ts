/** The system's MPI. Open MPI and MPICH have the same functions, but not the same handles. */
import { load, type LibraryHandle } from 'koffi';
import { SyclError } from '@tsycl/runtime';

export type Handle = number | bigint;

/** `handle` stands for the type of the library's handles. Results come through `void *`. */
const SIGNATURES = {
  MPI_Init_thread: 'void *, void *, int, void *',
  MPI_Finalize: '',
  MPI_Comm_rank: 'handle, void *',
  MPI_Comm_size: 'handle, void *',
  MPI_Comm_dup: 'handle, void *',
  MPI_Comm_split_type: 'handle, int, int, handle, void *',
  MPI_Comm_get_attr: 'handle, int, void *, void *',
  MPI_Comm_set_errhandler: 'handle, handle',
  MPI_Isend: 'void *, int, handle, int, int, handle, void *',
  MPI_Irecv: 'void *, int, handle, int, int, handle, void *',
  MPI_Ibcast: 'void *, int, handle, int, handle, void *',
  MPI_Iallgather: 'void *, int, handle, void *, int, handle, handle, void *',
  MPI_Ialltoall: 'void *, int, handle, void *, int, handle, handle, void *',
  MPI_Test: 'void *, void *, void *',
};

export type Functions = Record<keyof typeof SIGNATURES, (...args: unknown[]) => void>;

export interface Abi {
  readonly handleType: 'int' | 'uint64';
  readonly COMM_WORLD: Handle;
  readonly BYTE: Handle;
  readonly ERRORS_RETURN: Handle;
  readonly INFO_NULL: Handle;
  readonly COMM_TYPE_SHARED: number;
  readonly ANY_SOURCE: number;
  readonly TAG_UB: number;
}

export type Library = Functions & Abi;

const MPICH: Abi = {
  handleType: 'int',
  COMM_WORLD: 0x44000000,
  BYTE: 0x4c00010d,
  ERRORS_RETURN: 0x54000001,
  INFO_NULL: 0x1c000000,
  COMM_TYPE_SHARED: 1,
  ANY_SOURCE: -2,
  TAG_UB: 0x64400001,
};

function openMpi(library: LibraryHandle): Abi {
  const addressOf = (name: string): bigint => library.symbol(name);
  return {
    handleType: 'uint64',
    COMM_WORLD: addressOf('ompi_mpi_comm_world'),
    BYTE: addressOf('ompi_mpi_byte'),
    ERRORS_RETURN: addressOf('ompi_mpi_errors_return'),
    INFO_NULL: addressOf('ompi_mpi_info_null'),
    COMM_TYPE_SHARED: 0,
    ANY_SOURCE: -1,
    TAG_UB: 0,
  };
}

/** The greater of the two libraries' limits on the length of a text. */
const TEXT_BYTES = 8192;

/** Loads the first of the files that exists. Its functions throw where MPI returns an error. */
export function loadLibrary(files: readonly string[]): Library {
  // UCX (seen with 1.13) tests its memory hooks by growing the C heap a page and shrinking it again.
  // When V8's code lies right after that heap, only the shrinking succeeds, and unmaps live data.
  process.env.UCX_MEM_EVENTS ??= 'no';
  const library = open(files);
  const version = textFrom(library.func('int MPI_Get_library_version(void *, void *)'));
  const abi = version.includes('Open MPI') ? openMpi(library) : MPICH;
  const describe = library.func('int MPI_Error_string(int, void *, void *)');
  const functions = Object.entries(SIGNATURES).map(([name, parameters]) => {
    const native = library.func(`int ${name}(${parameters.replaceAll('handle', abi.handleType)})`);
    const checked = (...args: unknown[]): void => {
      const code: number = native(...args);
      if (code === 0) return;
      const reason = textFrom((text, length) => describe(code, text, length));
      throw new SyclError('runtime', `${name} failed: ${reason}`);
    };
    return [name, checked];
  });
  return { ...(Object.fromEntries(functions) as Functions), ...abi };
}

function open(files: readonly string[]): LibraryHandle {
  const reasons: string[] = [];
  for (const file of files) {
    try {
      // Open MPI's plug-ins look for its symbols among the process's own.
      return load(file, { global: true });
    } catch (error) {
      reasons.push((error as Error).message);
    }
  }
  throw new SyclError(
    'platform',
    `This process was started by mpirun, but its MPI library did not load. Set TSYCL_MPI_LIBRARY to the library's path.\n${reasons.join('\n')}`,
  );
}

function textFrom(write: (text: Uint8Array, length: Int32Array) => unknown): string {
  const text = Buffer.alloc(TEXT_BYTES);
  write(text, new Int32Array(1));
  return text.toString('utf8', 0, text.indexOf(0));
}
