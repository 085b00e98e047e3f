import { ARRAY_VIEW, product, type Element } from '@tsycl/compiler';
import { REGION, type KernelFault, type Region } from '@tsycl/runtime';
import { denseView } from '@tsycl/sycl/internal';
import { resolve } from './address-space';
import { deviceOf } from './agent';
import type { KernelObject } from './kernel-objects';
import { MemoryFault } from './memory-fault';

/** Throws a MemoryFault unless the kernel's agent may use the address, which `what` holds. */
export function regionAt(address: bigint, what: string, kernel: KernelObject): Region {
  const region = resolve(address, deviceOf(kernel.agent));
  if (typeof region !== 'string') return region;
  throw MemoryFault.of(kernel, address, `${region} (${what})`);
}

export function localArray(element: Element, extents: readonly number[]): object {
  return { [ARRAY_VIEW]: denseView(element, extents, 'local') };
}

/** Turns the kernargs of one dispatch into what the runtime launches kernels with. */
export class DispatchArguments {
  /** The memory that they lead to. */
  readonly regions: Region[] = [];
  private readonly arrays: { name: string; address: bigint; stride: number }[] = [];

  constructor(
    private readonly kernel: KernelObject,
    /** One for each field. */
    readonly values: readonly (number | bigint)[],
    /** Of the packet, so with the kernel's own. */
    readonly groupSegmentSize: number,
  ) {}

  /** The array whose address is in that field. It has as many whole rows as its allocation holds. */
  arrayAt(field: number, element: Element, innerExtents: readonly number[] = []): object {
    const { name } = this.kernel.symbol.parameters[field];
    const address = this.values[field] as bigint;
    const { storage, start, end } = regionAt(address, `kernarg ${name}`, this.kernel);
    if (start % element.bytes !== 0) {
      const reason = `the address is not a multiple of ${element.bytes} (kernarg ${name})`;
      throw MemoryFault.of(this.kernel, address, reason);
    }
    const stride = product(innerExtents) * element.bytes;
    const rows = stride > 0 ? Math.floor((end - start) / stride) : 0;
    const region = { storage, start, end: start + rows * stride };
    this.regions.push(region);
    this.arrays.push({ name, address, stride });
    return { [ARRAY_VIEW]: denseView(element, [rows, ...innerExtents]), [REGION]: region };
  }

  /** For an index out of bounds. A fault's record has only the subscript that failed. */
  memoryFaultFor(fault: KernelFault): MemoryFault {
    const { array, index, length } = fault;
    const [only, ...namesakes] = this.arrays.filter(({ name }) => name === array);
    const known = only && namesakes.length === 0 && Number.isInteger(index);
    const address = known
      ? BigInt.asUintN(64, only.address + BigInt(index!) * BigInt(only.stride))
      : undefined;
    const problem = Number.isInteger(index) ? 'is out of bounds' : 'is not a whole number,';
    const reason = `index ${index} ${problem} for ${array} of length ${length}`;
    return MemoryFault.of(this.kernel, address, reason, fault);
  }
}
