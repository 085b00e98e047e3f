import { address } from 'koffi';
import { ArgumentBlock, type KernelArgument } from '@tsycl/ur';
import type { CudaHandles } from './handles';

const LAUNCH_PARAM = { end: 0n, bufferPointer: 1n, bufferSize: 2n };

/** A launch's arguments in the form of the driver's `extra` list. Each `pack` overwrites the last. */
export class LaunchParameters {
  /** The list's address, or 0 for a kernel without arguments. */
  extra = 0;
  /** Of dynamic shared memory. */
  sharedBytes = 0;
  private readonly block = new ArgumentBlock<CudaHandles>((memory) => memory.address);
  private listed?: Uint8Array;
  /** The low and high words of a `size_t`. */
  private readonly size = new Uint32Array(2);
  private readonly list = BigUint64Array.of(
    LAUNCH_PARAM.bufferPointer,
    0n,
    LAUNCH_PARAM.bufferSize,
    address(this.size),
    LAUNCH_PARAM.end,
  );
  private readonly listAddress = Number(address(this.list));

  pack(args: readonly KernelArgument<CudaHandles>[]): this {
    const { block } = this;
    this.extra = (this.size[0] = block.pack(args)) > 0 ? this.listAddress : 0;
    if (this.listed !== block.bytes) this.list[1] = address((this.listed = block.bytes));
    this.sharedBytes = 0;
    for (const each of args) if (each.kind === 'local') this.sharedBytes += each.value;
    return this;
  }
}
