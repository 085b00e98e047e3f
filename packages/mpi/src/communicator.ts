import { decode } from 'koffi';
import type { Handle, Library } from './library';
import { Request, type Progress } from './requests';
import type { Transport } from './transport';

/** A private copy of `MPI_COMM_WORLD`. Making one is collective. */
export class Communicator implements Transport {
  readonly rank: number;
  readonly size: number;
  readonly greatestTag: number;
  private readonly handle: Handle;

  constructor(
    private readonly mpi: Library,
    private readonly progress: Progress,
  ) {
    this.handle = handleFrom(mpi, (out) => mpi.MPI_Comm_dup(mpi.COMM_WORLD, out));
    mpi.MPI_Comm_set_errhandler(this.handle, mpi.ERRORS_RETURN);
    this.rank = intFrom((out) => mpi.MPI_Comm_rank(this.handle, out));
    this.size = intFrom((out) => mpi.MPI_Comm_size(this.handle, out));
    const greatestTag = new BigUint64Array(1);
    intFrom((found) => mpi.MPI_Comm_get_attr(mpi.COMM_WORLD, mpi.TAG_UB, greatestTag, found));
    this.greatestTag = decode(greatestTag[0], 'int');
  }

  /** This rank's number among those of its machine. It is collective. */
  findLocalRank(): number {
    const { mpi } = this;
    const machine = handleFrom(mpi, (out) =>
      mpi.MPI_Comm_split_type(this.handle, mpi.COMM_TYPE_SHARED, 0, mpi.INFO_NULL, out),
    );
    return intFrom((out) => mpi.MPI_Comm_rank(machine, out));
  }

  start(call: 'MPI_Isend' | 'MPI_Irecv', bytes: Uint8Array, peer: number, tag: number): Request {
    const { mpi, handle } = this;
    return new Request(mpi, [bytes], (out) =>
      mpi[call](bytes, bytes.length, mpi.BYTE, peer, tag, handle, out),
    );
  }

  async send(bytes: Uint8Array, peer: number, tag: number): Promise<void> {
    return this.progress.completionOf(this.start('MPI_Isend', bytes, peer, tag));
  }

  async receive(bytes: Uint8Array, peer: number, tag: number): Promise<void> {
    return this.progress.completionOf(this.start('MPI_Irecv', bytes, peer, tag));
  }

  async broadcast(bytes: Uint8Array, root: number): Promise<void> {
    const { mpi, handle } = this;
    return this.progress.completionOf(
      new Request(mpi, [bytes], (out) =>
        mpi.MPI_Ibcast(bytes, bytes.length, mpi.BYTE, root, handle, out),
      ),
    );
  }

  allgather(own: Uint8Array, all: Uint8Array): Promise<void> {
    return this.exchange('MPI_Iallgather', own, all);
  }

  alltoall(pieces: Uint8Array, received: Uint8Array): Promise<void> {
    return this.exchange('MPI_Ialltoall', pieces, received);
  }

  private async exchange(
    call: 'MPI_Iallgather' | 'MPI_Ialltoall',
    given: Uint8Array,
    taken: Uint8Array,
  ): Promise<void> {
    const { mpi, handle } = this;
    const count = taken.length / this.size;
    return this.progress.completionOf(
      new Request(mpi, [taken, given], (out) =>
        mpi[call](given, count, mpi.BYTE, taken, count, mpi.BYTE, handle, out),
      ),
    );
  }
}

function intFrom(write: (out: Int32Array) => void): number {
  const out = new Int32Array(1);
  write(out);
  return out[0];
}

function handleFrom({ handleType }: Library, write: (out: ArrayBufferView) => void): Handle {
  const out = handleType === 'int' ? new Int32Array(1) : new BigUint64Array(1);
  write(out);
  return out[0];
}
