import { address } from 'koffi';
import { ArgumentBlock, UrError, UrResult, type KernelLaunch } from '@tsycl/ur';
import type { CudaHandles } from './handles';

const LAUNCH_PARAM = { end: 0n, bufferPointer: 1n, bufferSize: 2n };
/** Offsets in `CUlaunchConfig`. */
const CONFIG = { grid: 0, block: 12, sharedBytes: 24, stream: 32, size: 56 };
const MAX_BLOCKS = [2 ** 31 - 1, 65_535, 65_535];

/** A launch in the form that the driver takes. Each `pack` overwrites the last. */
export class LaunchParameters {
  /** The address of the `extra` list, or 0 for a kernel without arguments. */
  extra = 0;
  private readonly config = new DataView(new ArrayBuffer(CONFIG.size));
  private readonly configAddress = Number(address(this.config.buffer));
  /** The grid, the block and the bytes of dynamic shared memory, as a graph's node has them too. */
  readonly shape = new Uint8Array(this.config.buffer, 0, CONFIG.sharedBytes + 4);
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

  pack({ globalSize, localSize, args }: KernelLaunch<CudaHandles>): this {
    const { block, config } = this;
    for (let axis = 0; axis < 3; axis++) {
      const blocks = globalSize[axis] / localSize[axis];
      if (blocks > MAX_BLOCKS[axis]) {
        throw new UrError(
          UrResult.ERROR_INVALID_WORK_DIMENSION,
          `The range has ${blocks} work-groups along ${'xyz'[axis]}, where a CUDA grid may have ${MAX_BLOCKS[axis]}.`,
        );
      }
      config.setUint32(CONFIG.grid + 4 * axis, blocks, true);
      config.setUint32(CONFIG.block + 4 * axis, localSize[axis], true);
    }
    this.extra = (this.size[0] = block.pack(args)) > 0 ? this.listAddress : 0;
    if (this.listed !== block.bytes) this.list[1] = address((this.listed = block.bytes));
    let sharedBytes = 0;
    for (const each of args) if (each.kind === 'local') sharedBytes += each.value;
    config.setUint32(CONFIG.sharedBytes, sharedBytes, true);
    return this;
  }

  /** The address of its `CUlaunchConfig`, which costs less to pass than the same values one by one. */
  configOn(stream: bigint): number {
    this.config.setBigUint64(CONFIG.stream, stream, true);
    return this.configAddress;
  }
}
