import { isDeepStrictEqual } from 'node:util';
import type { EventHandle, MemoryHandle } from '@tsycl/ur';
import {
  Launch,
  needsOwnMemory,
  tracedUses,
  type Dispatch,
  type LaunchQueue,
} from '../commands/launch-work';
import type { Plan } from '../commands/plan';
import type { Device } from '../devices/device';
import type { Command, Work } from '../graph/command';
import type { Access } from '../memory/coherence';
import type { Storage } from '../memory/storage';
import type { Activity } from '../trace/activity';
import { CommandBuffer } from './command-buffer';
import { fuseNeighbours } from './fusion';
import { predecessorsOf } from './hazards';
import { mergeAccesses } from './merge-accesses';
import type { RecordedCommand } from './recorded-command';

/** Whether the plan is a launch that leaves the host nothing to do but read a fault record. */
export function joinsSequences({ work, onSettled }: Plan): boolean {
  return work instanceof Launch && work.onlyLaunches && !onSettled;
}

/** Launches that run as one command, with their hazards worked out once. */
export class KernelSequence {
  readonly dispatches: readonly Dispatch[];
  private readonly accesses: readonly Access[];
  private readonly prerequisites: readonly Command[];
  private readonly buffer?: CommandBuffer;
  /** Each dispatch with the position of its first step, and those that differ at each replay. */
  private readonly placed: { dispatch: Dispatch; position: number }[] = [];
  private readonly varying: KernelSequence['placed'];
  /** Where the plain arrays were at the last replay. Other memory moves only by eviction. */
  private readonly borrowed = new Map<Storage, MemoryHandle | undefined>();
  private evictions = 0;

  /** It takes over the command buffer of the sequence that it `replaces`, if that has its kernels. */
  constructor(
    commands: readonly RecordedCommand[],
    private readonly device: Device,
    fusion: boolean,
    replaces?: KernelSequence,
  ) {
    const plans = commands.map(({ plan }) => plan);
    const recorded = plans.map(({ work }) => (work as Launch).dispatch);
    this.dispatches = fusion ? fuseNeighbours(recorded, device) : recorded;
    this.accesses = mergeAccesses(plans.map(({ accesses }) => accesses));
    const builds = [...recorded, ...this.dispatches].flatMap(({ program }) => program.build ?? []);
    this.prerequisites = [...new Set(builds)];
    let steps = 0;
    for (const dispatch of this.dispatches) {
      this.placed.push({ dispatch, position: steps });
      steps += dispatch.steps.length;
    }
    this.varying = this.placed.filter(({ dispatch }) => needsOwnMemory(dispatch));
    for (const { storage } of this.accesses) {
      if (storage.borrowed) this.borrowed.set(storage, undefined);
    }
    if (steps === 1 || !device.adapter.commandBufferCreate) return;
    const predecessors = this.predecessorsOfSteps(commands.every(({ mayOverlap }) => mayOverlap));
    const reusable =
      replaces?.buffer &&
      sameKernels(replaces.dispatches, this.dispatches) &&
      isDeepStrictEqual(replaces.buffer.predecessors, predecessors);
    this.buffer = reusable ? replaces.buffer : new CommandBuffer(device, predecessors);
  }

  planAgain(queue: LaunchQueue): Plan {
    const { accesses, prerequisites } = this;
    return { work: new SequenceWork(this, queue), accesses, prerequisites };
  }

  /** `open` makes the work of one launch, which the caller concludes. */
  enqueue(
    queue: LaunchQueue,
    open: (dispatch: Dispatch) => Launch,
    waitList: EventHandle[],
    events: EventHandle[],
  ): void {
    const { buffer } = this;
    if (!buffer) {
      for (const dispatch of this.dispatches) open(dispatch).start(waitList, events);
      return;
    }
    const isFilled = !this.followMemory() && buffer.filledBy === this;
    buffer.filledBy = undefined;
    for (const { dispatch, position } of isFilled ? this.varying : this.placed) {
      const launches = open(dispatch).kernelLaunches(waitList, events);
      launches.forEach((launch, step) => buffer.set(position + step, launch));
    }
    buffer.filledBy = this;
    events.push(buffer.enqueue({ queue: queue.handle, waitList }));
  }

  private predecessorsOfSteps(mayOverlap: boolean): number[][] {
    const { placed, dispatches } = this;
    const after = mayOverlap
      ? predecessorsOf(dispatches.map(({ origin, native }) => (origin ?? native)!.accesses))
      : dispatches.map((_, k) => (k > 0 ? [k - 1] : []));
    const lastStepOf = (k: number): number => placed[k + 1].position - 1;
    return placed.flatMap(({ dispatch, position }, k) =>
      dispatch.steps.map((_, step) =>
        step > 0 ? [position + step - 1] : after[k].map(lastStepOf),
      ),
    );
  }

  /** Returns whether any has moved. */
  private followMemory(): boolean {
    const { evictions } = this.device.pool;
    let moved = evictions !== this.evictions;
    this.evictions = evictions;
    for (const [storage, before] of this.borrowed) {
      const now = storage.memoryOn(this.device);
      moved ||= now !== before;
      this.borrowed.set(storage, now);
    }
    return moved;
  }
}

function sameKernels(a: readonly Dispatch[], b: readonly Dispatch[]): boolean {
  const same = ({ program, steps }: Dispatch, k: number): boolean =>
    program === b[k].program &&
    steps.length === b[k].steps.length &&
    steps.every(({ entry }, step) => entry === b[k].steps[step].entry);
  return a.length === b.length && a.every(same);
}

class SequenceWork implements Work {
  readonly device: Device;
  private readonly launches: Launch[] = [];

  constructor(
    private readonly sequence: KernelSequence,
    private readonly queue: LaunchQueue,
  ) {
    this.device = queue.device;
  }

  start(waitList: EventHandle[], events: EventHandle[]): void {
    const open = (dispatch: Dispatch): Launch => {
      const launch = new Launch(this.queue, dispatch);
      this.launches.push(launch);
      return launch;
    };
    this.sequence.enqueue(this.queue, open, waitList, events);
  }

  /** The first fault is the cause of any later one. */
  conclude(failed: boolean): void {
    const errors: unknown[] = [];
    for (const launch of this.launches) {
      try {
        launch.conclude(failed || errors.length > 0);
      } catch (error) {
        errors.push(error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }

  cleanUp(): void {
    for (const launch of this.launches) launch.cleanUp();
  }

  describe(): Activity {
    const { dispatches } = this.sequence;
    const name = `graph of ${dispatches.length} kernel${dispatches.length === 1 ? '' : 's'}`;
    return { kind: 'kernel', name, queue: this.queue.handle, uses: dispatches.flatMap(tracedUses) };
  }
}
