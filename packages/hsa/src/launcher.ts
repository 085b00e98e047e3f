/** Turns dispatch packets into commands of the runtime. */
import {
  CommandQueue,
  KernelFault,
  planCopy,
  regionOf,
  State,
  SyclError,
  withUserErrors,
  type Command,
  type Region,
} from '@tsycl/runtime';
import { UrResult, type UrError } from '@tsycl/ur';
import { deviceOf, type Agent } from './agent';
import { DispatchArguments, regionAt } from './dispatch-arguments';
import { shapeOf } from './dispatch-shape';
import { readKernargs } from './kernargs';
import { kernelObjectAt, type KernelObject } from './kernel-objects';
import { MemoryFault } from './memory-fault';
import type { Dispatch, FenceScope } from './packet';
import { Status, toHsaError, type HsaError } from './status';

export interface Launched {
  readonly command: Command;
  /** What the command's failure means to the queue. */
  explain(error: unknown): HsaError;
}

/** Work that yields each command that it must wait for. It may be resumed early. */
export type Steps<Result> = Generator<Command, Result, void>;

export class Launcher {
  private readonly commands: CommandQueue;

  constructor(private readonly agent: Agent) {
    const device = deviceOf(agent);
    // The packet processor decides what a failure does to the process.
    const policy = { onAssert: 'throw', onFault: 'throw' } as const;
    this.commands = withUserErrors(
      () => new CommandQueue(device, { inOrder: false, profiling: false, ...policy }),
    );
  }

  *launch(packet: Dispatch, acquire: FenceScope): Steps<Launched> {
    const { commands } = this;
    const kernel = kernelObjectAt(packet.kernelObject, this.agent);
    const { range, shape } = shapeOf(packet, kernel);
    const values = yield* this.kernargsOf(kernel, packet.kernargAddress);
    const args = new DispatchArguments(kernel, values, packet.groupSegmentSize);
    const plan = withUserErrors(() => kernel.code.plan(args, range, shape, commands));
    if (acquire === 'system') for (const region of args.regions) yield* this.acquire(region);
    const command = withUserErrors(() => commands.submit(plan, []));
    const explain = (error: unknown): HsaError => {
      // A kernel that did not run has failed of what an earlier command left in its memory.
      if (!command.ran) return toHsaError(error, Status.ERROR);
      if (error instanceof KernelFault) {
        return error.array ? args.memoryFaultFor(error) : toHsaError(error, Status.EXCEPTION);
      }
      const { cause, message } = error as Error;
      if ((cause as UrError | undefined)?.result !== UrResult.ERROR_DEVICE_LOST)
        return toHsaError(error, Status.ERROR);
      return MemoryFault.of(kernel, undefined, message);
    };
    return { command, explain };
  }

  release(): void {
    void this.commands.drain().then(() => this.commands.release());
  }

  private *kernargsOf(kernel: KernelObject, address: bigint): Steps<(number | bigint)[]> {
    const { symbol } = kernel;
    const size = symbol.kernargSegmentSize;
    if (size === 0) return [];
    const { storage, start, end } = regionAt(address, 'kernarg_address', kernel);
    if (end - start < size) {
      const reason = `the kernarg segment has ${size} bytes, and its allocation ends after ${end - start}`;
      throw MemoryFault.of(kernel, address, reason);
    }
    if (storage.borrowed && storage.idle)
      return readKernargs(symbol, new DataView(storage.host, start, size));
    const bytes = new Uint8Array(size);
    const piece = { source: { storage, start, end: start + size }, target: regionOf(bytes) };
    const copy = withUserErrors(() => this.commands.submit(planCopy([piece], this.commands), []));
    while (copy.state !== State.Settled) yield copy;
    if (copy.failure) throw copy.failure.deliver();
    return readKernargs(symbol, new DataView(bytes.buffer));
  }

  /**
   * A device keeps its copy of host memory while commands on it are pending. Waiting them out makes
   * the next command take what the host has written since.
   */
  private *acquire({ storage, start, end }: Region): Steps<void> {
    if (!storage.borrowed || storage.locationFor(this.commands.device) === 'host') return;
    const pending = (): Command | undefined =>
      storage.commandsOn(start, end).find(({ state }) => state !== State.Settled);
    for (let command; (command = pending());) yield command;
  }
}

/** The status for a launch that the runtime refused. */
export function refusalOf(error: unknown): HsaError {
  const code = error instanceof SyclError ? error.code : 'runtime';
  if (code === 'memory_allocation') return toHsaError(error, Status.OUT_OF_RESOURCES);
  return toHsaError(error, code === 'runtime' ? Status.ERROR : Status.INCOMPATIBLE_ARGUMENTS);
}
