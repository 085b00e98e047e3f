/** The kernels that a packet's `kernel_object` can name. */
import type { Shape } from '@tsycl/compiler';
import type { CommandQueue, Plan } from '@tsycl/runtime';
import { reserveAddresses } from './address-space';
import type { Agent } from './agent';
import type { DispatchArguments } from './dispatch-arguments';
import { layOut, type FieldDeclaration, type KernelSymbol } from './kernargs';
import { check, hex, Status } from './status';

const KERNARG_ALIGNMENT = 16;

export interface KernelCode {
  readonly name: string;
  readonly fields: readonly FieldDeclaration[];
  readonly groupSegmentSize?: number;
  readonly privateSegmentSize?: number;
  readonly maxWorkGroupSize?: number;
  /** The index space that generated code was made for. Foreign code takes any ND-range. */
  readonly shape?: Shape;
  /** `range` has the slowest dimension first, as the runtime does. */
  plan(args: DispatchArguments, range: number[], shape: Shape, queue: CommandQueue): Plan;
}

export interface KernelObject {
  readonly agent: Agent;
  readonly symbol: KernelSymbol;
  readonly code: KernelCode;
}

const kernelObjects = new Map<bigint, KernelObject>();

export function addKernelObject(agent: Agent, code: KernelCode): KernelSymbol {
  const parameters = Object.freeze(layOut(code.fields));
  const last = parameters.at(-1);
  const symbol = Object.freeze({
    name: code.name,
    kernelObject: reserveAddresses(0),
    kernargSegmentSize: last ? last.offset + last.size : 0,
    kernargSegmentAlignment: KERNARG_ALIGNMENT,
    groupSegmentSize: code.groupSegmentSize ?? 0,
    privateSegmentSize: code.privateSegmentSize ?? 0,
    parameters,
  });
  kernelObjects.set(symbol.kernelObject, { agent, symbol, code });
  return symbol;
}

export function removeKernelObject({ kernelObject }: KernelSymbol): void {
  kernelObjects.delete(kernelObject);
}

export function kernelObjectAt(address: bigint, agent: Agent): KernelObject {
  const kernel = kernelObjects.get(address);
  check(
    kernel,
    Status.INVALID_CODE_OBJECT,
    () =>
      `${hex(address)} is not a kernel object of the queue's thread, or its executable was destroyed.`,
  );
  check(
    kernel.agent === agent,
    Status.INVALID_CODE_OBJECT,
    () => `The kernel ${kernel.symbol.name} was loaded for another agent, ${kernel.agent.name}.`,
  );
  return kernel;
}
