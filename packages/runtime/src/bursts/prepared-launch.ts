import type { Scalar } from '@tsycl/compiler';
import type { KernelArgument, Params } from '@tsycl/ur';
import {
  Launch,
  needsOwnMemory,
  type Dispatch,
  type LaunchQueue,
  type Origin,
} from '../commands/launch-work';
import type { Plan } from '../commands/plan';
import type { Command } from '../graph/command';
import type { Access } from '../memory/coherence';
import { regionOf } from '../memory/regions';
import { residenceOf } from '../memory/residence';

/** A launch that was submitted once, in the form that the adapter takes. */
export class PreparedLaunch {
  /** The command that its accesses were last added to. */
  trackedBy: Command;
  readonly accesses: readonly Access[];
  /** Its program keeps the kernel in `params` from being released. */
  readonly dispatch: Dispatch;
  params: Params<'enqueueKernelLaunch'>;
  /** Unset if the code fits only the scalars that it has. */
  private readonly serves?: (argument: number, value: Scalar) => boolean;
  /** For each of the kernel's own arguments, its place among the adapter's, or -1. */
  private readonly places: readonly number[];
  private readonly arrays: readonly object[];
  private readonly evictions: number;

  /** `command` is on the device. It must need nothing of the host, and its memory must stay put. */
  static of(command: Command, queue: LaunchQueue): PreparedLaunch | undefined {
    const { work } = command;
    if (!(work instanceof Launch) || !work.onlyLaunches || needsOwnMemory(work.dispatch)) return;
    const { origin, steps } = work.dispatch;
    const stays = origin?.accesses.every(
      ({ storage: { borrowed, options, spread } }) =>
        !spread && (!borrowed || options.usm?.platform === queue.device.platform),
    );
    if (!stays || steps.length > 1) return;
    return new PreparedLaunch(command, work, origin!, queue);
  }

  private constructor(
    command: Command,
    work: Launch,
    private readonly origin: Origin,
    private readonly queue: LaunchQueue,
  ) {
    const { kernel, image, uses } = origin;
    const [launch] = work.kernelLaunches([], []);
    this.params = { queue: queue.handle, waitList: [], ...launch };
    this.trackedBy = command;
    this.dispatch = work.dispatch;
    this.evictions = queue.device.pool.evictions;
    this.accesses = origin.accesses;
    this.serves = kernel.scalarsServedBy(image);
    this.places = kernel.argumentSlots.map((slot) =>
      image.parameters.findIndex((parameter) => {
        const input = parameter.kind === 'input' ? parameter.variable.input : undefined;
        return input?.kind === 'captured' && input.slot === slot;
      }),
    );
    this.arrays = uses.map(({ access }) => kernel.values[access.array.slot!] as object);
  }

  /** Whether its arrays still stand for the same memory. */
  get isCurrent(): boolean {
    const { arrays, origin } = this;
    if (this.evictions !== this.queue.device.pool.evictions) return false;
    for (let k = 0; k < arrays.length; k++) {
      const { region } = origin.uses[k];
      if (region.storage.retiredAs) return false;
      const moved = ArrayBuffer.isView(arrays[k])
        ? !region.storage.borrowed || residenceOf(region, this.queue.device)
        : regionOf(arrays[k]) !== region;
      if (moved) return false;
    }
    return true;
  }

  /** The launch as a command of its own, with its present scalars. */
  plan(): Plan {
    const { dispatch, params, accesses } = this;
    const args = dispatch.args.map((each, k) => (each.kind === 'value' ? params.args[k] : each));
    return { work: new Launch(this.queue, { ...dispatch, args }), accesses };
  }

  /** Gives one of the kernel's arguments another value, if the same code serves for that. */
  setScalar(argument: number, value: Scalar): boolean {
    if (!this.serves?.(argument, value)) return false;
    const place = this.places[argument];
    if (place < 0) return true;
    // An adapter's layers may keep what they were given.
    const { queue, waitList, kernel, globalSize, localSize } = this.params;
    const args = this.params.args.slice();
    const { type } = args[place] as KernelArgument & { kind: 'value' };
    args[place] = { kind: 'value', type, value: typeof value === 'boolean' ? +value : value };
    this.params = { queue, waitList, kernel, globalSize, localSize, args };
    return true;
  }
}
