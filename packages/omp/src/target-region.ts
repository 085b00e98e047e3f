import type { AnyFunction } from '@tsycl/compiler';
import { compileKernel, getAgent, type KernelSymbol } from '@tsycl/hsa';
import type { Device, Range } from '@tsycl/sycl';
import { ensure } from '@tsycl/sycl/internal';

/** A region that has run. */
export class TargetRegion {
  /** Undefined if it ran on the host. */
  readonly device?: Device;
  readonly #body: AnyFunction;
  readonly #range?: Range;
  readonly #reduces: boolean;

  /** @internal */
  constructor(
    device: Device | undefined,
    body: AnyFunction,
    range: Range | undefined,
    reduces: boolean,
  ) {
    this.device = device;
    this.#body = body;
    this.#range = range;
    this.#reduces = reduces;
  }

  /**
   * Its kernel object, for a packet of `tsycl/hsa`. The kernargs are the arrays and numbers that the
   * body captures, as `parameters` lists them.
   */
  get kernel(): KernelSymbol {
    ensure(this.device, 'A region that ran on the host has no kernel object.');
    ensure(!this.#reduces, 'A loop with a reduction is two kernels, and has no kernel object.');
    const range = this.#range ?? [];
    const dimensions = [range].flat().length as 0 | 1 | 2 | 3;
    const body = dimensions === 1 && Array.isArray(range) ? takingNumber(this.#body) : this.#body;
    return compileKernel(getAgent(this.device), body, { dimensions });
  }
}

/** The range `[n]` gives its body a tuple, where a kernel object of one dimension gets a number. */
function takingNumber(body: AnyFunction): AnyFunction {
  return (id: number) => body([id] as never);
}
