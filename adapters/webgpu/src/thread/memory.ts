import { UrError, UrResult } from '@tsycl/ur';
import { Usage, type Gpu } from './gpu';

let allocations = 0;

export function roundUp(size: number, step: number): number {
  return Math.ceil(size / step) * step;
}

/** A buffer that kernels can bind whole. */
export class Allocation {
  readonly id = ++allocations;
  readonly buffer: GPUBuffer;
  readonly size: number;

  constructor({ device, facts }: Gpu, size: number, extraUsage = 0) {
    const { name, maxMemAllocSize } = facts.info;
    if (size > maxMemAllocSize) {
      throw new UrError(
        UrResult.ERROR_UNSUPPORTED_SIZE,
        `The command needs ${size} bytes in one binding, and ${name} allows ${maxMemAllocSize}. Use fewer or smaller arrays.`,
      );
    }
    this.size = roundUp(Math.max(size, 1), 4);
    const usage = Usage.STORAGE | Usage.COPY_SRC | Usage.COPY_DST | extraUsage;
    this.buffer = device.createBuffer({ size: this.size, usage });
  }
}

export interface Region {
  readonly allocation: Allocation;
  readonly offset: number;
  readonly size: number;
}

/** An argument of a launch. */
export type Operand = Region | number | bigint;

export function inWords({ offset, size }: Region): boolean {
  return offset % 4 === 0 && size % 4 === 0;
}
