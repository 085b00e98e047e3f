import type {
  CommandBufferHandle,
  EnqueueParams,
  EventHandle,
  KernelArgument,
  KernelLaunch,
} from '@tsycl/ur';
import type { Device } from '../devices/device';

/** An adapter's command buffer, and what it holds, so that only changes are sent to it. */
export class CommandBuffer {
  /** Whoever last set all its launches. */
  filledBy?: object;
  private readonly launches: KernelLaunch[] = [];
  private handle?: CommandBufferHandle;

  constructor(
    private readonly device: Device,
    readonly predecessors: readonly (readonly number[])[],
  ) {}

  /** A position always gets the same kernel. All are set before the first `enqueue`. */
  set(index: number, launch: KernelLaunch): void {
    const { handle: commandBuffer, launches } = this;
    if (commandBuffer && !sameLaunch(launches[index], launch)) {
      this.device.adapter.commandBufferUpdate!({ commandBuffer, index, launch });
    }
    launches[index] = launch;
  }

  enqueue({ queue, waitList }: EnqueueParams): EventHandle {
    const { device, launches } = this;
    this.handle ??= create(device, [...launches], this);
    return device.adapter.enqueueCommandBuffer!({ queue, waitList, commandBuffer: this.handle });
  }
}

/** A function of its own, so that the release does not keep `owner` from being collected. */
function create(
  device: Device,
  launches: KernelLaunch[],
  owner: CommandBuffer,
): CommandBufferHandle {
  const { adapter, context, handle } = device;
  const { predecessors } = owner;
  const commandBuffer = adapter.commandBufferCreate!({
    context,
    device: handle,
    launches,
    predecessors,
  });
  device.releaseWith(owner, () => adapter.commandBufferRelease!({ commandBuffer }));
  return commandBuffer;
}

function sameLaunch(a: KernelLaunch, b: KernelLaunch): boolean {
  return (
    a.globalSize.every((size, axis) => size === b.globalSize[axis]) &&
    a.localSize.every((size, axis) => size === b.localSize[axis]) &&
    a.args.every((argument, k) => sameArgument(argument, b.args[k]))
  );
}

function sameArgument(a: KernelArgument, b: KernelArgument): boolean {
  if (a.kind === 'memory' && b.kind === 'memory')
    return a.memory === b.memory && a.offset === b.offset;
  if (a.kind === 'value' && b.kind === 'value')
    return a.type === b.type && Object.is(a.value, b.value);
  return a.kind === 'local' && b.kind === 'local' && a.value === b.value;
}
