import type { ArrayAccess, BoundKernel, Geometry, Image } from '@tsycl/compiler';
import type { EventHandle, KernelArgument, KernelHandle, KernelLaunch, Params } from '@tsycl/ur';
import type { LaunchChecker } from '../checks/launch-checker';
import type { Device } from '../devices/device';
import { openFaultChannel, type FaultChannel, type FaultSource } from '../faults/fault-channel';
import { reportFault, type FaultPolicy } from '../faults/report';
import type { Command, Work } from '../graph/command';
import type { Access } from '../memory/coherence';
import type { Block } from '../memory/pool';
import type { Region } from '../memory/storage';
import type { Activity, TracedUse } from '../trace/activity';
import type { LaunchArgument } from './launch-arguments';
import type { Placement, Requirement } from './plan';

export interface LaunchQueue extends Placement {
  readonly settings: FaultPolicy;
}

/** Where kernels come from. They exist once `build` is done. */
export interface KernelSource {
  readonly build?: Command;
  kernel(entry: string): KernelHandle;
}

export interface ArrayUse {
  readonly access: ArrayAccess;
  readonly region: Region | Requirement;
}

/** What the launch of a compiled function was made from. */
export interface Origin {
  readonly kernel: BoundKernel;
  readonly requirements: readonly Requirement[];
  readonly image: Image;
  readonly uses: readonly ArrayUse[];
  readonly accesses: readonly Access[];
}

/** Everything about a launch, whoever compiled the kernel. */
export interface Dispatch {
  readonly program: KernelSource;
  /** Kernels that run one after another, with the same arguments. */
  readonly steps: readonly { readonly entry: string; readonly geometry: Geometry }[];
  readonly args: readonly LaunchArgument[];
  /** Set if `args` has a fault record. */
  readonly faults?: FaultSource;
  readonly checker?: LaunchChecker;
  readonly origin?: Origin;
  /** Of a kernel that has no function. */
  readonly native?: {
    readonly name: string;
    readonly accesses: readonly Access[];
    readonly workDim?: number;
  };
}

export function tracedUses({ origin, native }: Dispatch): TracedUse[] {
  if (!origin) {
    return (native?.accesses ?? []).map((region) => ({
      region,
      reads: region.needsContents,
      writes: region.writes,
    }));
  }
  return origin.uses.map(({ access: { array, reads, writes }, region }) => ({
    name: array.name,
    region,
    reads,
    writes,
  }));
}

/** Whether each launch of it gets memory that no other pending launch has. */
export function needsOwnMemory({ args }: Dispatch): boolean {
  return args.some(({ kind }) => kind === 'scratch' || kind === 'faultRecord');
}

let launches = 0;

export class Launch implements Work {
  readonly device: Device;
  readonly prerequisites: Command[] = [];
  readonly epilogue: EventHandle[] = [];
  private readonly scratch: Block[] = [];
  private readonly channel?: FaultChannel;

  constructor(
    private readonly queue: LaunchQueue,
    readonly dispatch: Dispatch,
  ) {
    const { program, faults } = dispatch;
    this.device = queue.device;
    this.channel = faults && openFaultChannel(queue, faults);
    if (program.build) this.prerequisites.push(program.build);
    if (this.channel?.prerequisite) this.prerequisites.push(this.channel.prerequisite);
  }

  /** Whether it enqueues nothing but its kernels, which nothing on the host watches. */
  get onlyLaunches(): boolean {
    return !this.channel?.fetch && !this.dispatch.checker;
  }

  start(waitList: EventHandle[], events: EventHandle[]): void {
    const { checker, native } = this.dispatch;
    for (const { kernel, globalSize, localSize, args } of this.kernelLaunches(waitList, events)) {
      const params: Params<'enqueueKernelLaunch'> = {
        queue: this.queue.handle,
        waitList: events.length > 0 ? events.slice(-1) : waitList,
        kernel,
        globalSize,
        localSize,
        args,
      };
      if (checker) params.observer = checker;
      if (native) params.workDim = native.workDim;
      events.push(this.device.adapter.enqueueKernelLaunch(params));
    }
    this.channel?.fetch?.(events.at(-1)!, this.epilogue);
  }

  /** Finds the memory. For work that `onlyLaunches`, a caller that enqueues the result needs no `start`. */
  kernelLaunches(waitList: EventHandle[], events: EventHandle[]): KernelLaunch[] {
    const { program, steps } = this.dispatch;
    const record = this.channel?.open(waitList, events);
    const args = this.dispatch.args.map((argument) => this.resolve(argument, record));
    return steps.map(({ entry, geometry: { globalSize, localSize } }) => ({
      kernel: program.kernel(entry),
      globalSize,
      localSize,
      args,
    }));
  }

  conclude(failed: boolean): void {
    for (const block of this.scratch) this.device.pool.giveBack(block);
    // After an earlier failure the kernel ran on bad data, if at all, so its own fault is no news.
    const fault = failed ? undefined : (this.dispatch.checker?.conclude() ?? this.channel?.read());
    if (fault) reportFault(fault, this.queue.settings);
  }

  cleanUp(): Work | void {
    return this.channel?.close();
  }

  describe(): Activity {
    const { dispatch, queue } = this;
    const request = dispatch.origin?.kernel.request;
    const name = request?.name?.text ?? request?.fn ?? dispatch.native?.name;
    return { kind: 'kernel', name, queue: queue.handle, uses: tracedUses(dispatch) };
  }

  private resolve(argument: LaunchArgument, record?: KernelArgument): KernelArgument {
    const { device } = this;
    switch (argument.kind) {
      case 'region': {
        const { storage, start, end } = argument.region;
        return {
          kind: 'memory',
          memory: storage.memoryOn(device),
          offset: start,
          size: end - start,
        };
      }
      case 'scratch':
        this.scratch.push(device.pool.take(argument.bytes));
        return { kind: 'memory', memory: this.scratch.at(-1)!.memory, offset: 0 };
      case 'faultRecord':
        return record!;
      case 'launchNumber':
        return { kind: 'value', type: 'u32', value: (launches++ % 0xffffffff) + 1 };
      default:
        return argument;
    }
  }
}
