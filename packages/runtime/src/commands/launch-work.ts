import type { Geometry } from '@tsycl/compiler';
import type { EventHandle, KernelArgument, KernelHandle } from '@tsycl/ur';
import type { LaunchChecker } from '../checks/launch-checker';
import type { Device } from '../devices/device';
import { openFaultChannel, type FaultChannel, type FaultSource } from '../faults/fault-channel';
import { reportFault, type FaultPolicy } from '../faults/report';
import type { Command, Work } from '../graph/command';
import type { Block } from '../memory/pool';
import type { LaunchArgument } from './launch-arguments';
import type { Placement } from './plan';

export interface LaunchQueue extends Placement {
  readonly settings: FaultPolicy;
}

/** Where kernels come from. They exist once `build` is done. */
export interface KernelSource {
  readonly build?: Command;
  kernel(entry: string): KernelHandle;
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
    private readonly dispatch: Dispatch,
  ) {
    const { program, faults } = dispatch;
    this.device = queue.device;
    this.channel = faults && openFaultChannel(queue, faults);
    if (program.build) this.prerequisites.push(program.build);
    if (this.channel?.prerequisite) this.prerequisites.push(this.channel.prerequisite);
  }

  start(waitList: EventHandle[], events: EventHandle[]): void {
    const { program, steps, checker } = this.dispatch;
    const record = this.channel?.open(waitList, events);
    const args = this.dispatch.args.map((argument) => this.resolve(argument, record));
    for (const { entry, geometry } of steps) {
      const event = this.device.adapter.enqueueKernelLaunch({
        queue: this.queue.handle,
        waitList: events.length > 0 ? events.slice(-1) : waitList,
        kernel: program.kernel(entry),
        globalSize: geometry.globalSize,
        localSize: geometry.localSize,
        args,
        ...(checker && { observer: checker }),
      });
      events.push(event);
    }
    this.channel?.fetch?.(events.at(-1)!, this.epilogue);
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
