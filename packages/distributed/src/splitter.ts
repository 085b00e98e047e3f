import {
  ARRAY_VIEW,
  arrayViewOf,
  kernelOfSlab,
  type BoundKernel,
  type KernelRequest,
} from '@tsycl/compiler';
import {
  accessOn,
  checkUse,
  NO_WORK,
  planBoundLaunch,
  REGION,
  regionOf,
  type Command,
  type CommandQueue,
  type Plan,
  type Requirement,
} from '@tsycl/runtime';
import { ndRange } from '@tsycl/sycl';
import { copyPlan, fillPlan, indexSpaceOf, type Distributor } from '@tsycl/sycl/internal';
import { SplitReduction, type TaskRunner } from './reduction';
import { submitStep, type PartWindow, type SharePlanner } from './step';
import type { Predecessors, Share, Team, Worker } from './team';
import { useOfRows, usesOfKernel } from './uses';

const SINGLE_TASK = {
  name: undefined,
  signature: undefined,
  args: [],
  reductions: [],
  shape: { dimensions: 0 },
  range: [],
  scalarId: false,
} as const;

/** Splits the commands of the queue `front` among a team. */
export class Splitter implements Distributor {
  constructor(
    private readonly team: Team,
    private readonly front: CommandQueue,
  ) {}

  launch(
    request: KernelRequest,
    requirements: readonly Requirement[],
    after: readonly Command[],
  ): Plan {
    return this.team.asOneCommand(() => this.submitChunks(request, requirements, after));
  }

  copy(source: object, target: object, after: readonly Command[]): Plan | undefined {
    const [from, to] = [source, target].map((each) => regionOf(each).storage);
    const [shape, targetShape] = [source, target].map((each) => String(arrayViewOf(each)!.extents));
    if (from.borrowed || from === to || shape !== targetShape) return undefined;
    return this.overwrite(target, [source], after, ({ worker }, windows) =>
      copyPlan(operandOf(windows.get(source)!), operandOf(windows.get(target)!), worker.queue),
    );
  }

  fill(target: object, value: unknown, after: readonly Command[]): Plan | undefined {
    return this.overwrite(target, [], after, ({ worker }, windows) =>
      fillPlan(operandOf(windows.get(target)!), value, worker.queue!),
    );
  }

  private submitChunks(
    request: KernelRequest,
    requirements: readonly Requirement[],
    after: readonly Command[],
  ): Command[] {
    const { team, front } = this;
    const reductions = request.reductions.map((each) => new SplitReduction(each, team));
    try {
      const binders = team.isDry ? team.own.slice(0, 1) : team.own;
      const kernels = new Map(
        binders.map((worker) => [worker, this.bind(request, reductions, worker)]),
      );
      const first = kernels.get(binders[0])!;
      const shares = this.sharesOf(request);
      const results = first.request.reductions.map(({ variable }) => variable);
      const uses = usesOfKernel(first, shares, results);
      for (const { name, region } of uses) checkUse(name, region, requirements, front.device);
      for (const { variable } of request.reductions)
        checkUse('the variable of a reduction', regionOf(variable), requirements, front.device);

      const planShare: SharePlanner = (share, windows) => {
        const windowOf = (array: object) =>
          windows.get(array) ?? { offset: [0], range: [1], standIn: array };
        const kernel = kernelOfSlab(kernels.get(share.worker)!, share, windowOf);
        const claimed = [...windows.values()].map(({ standIn }) => standIn[REGION]);
        return planBoundLaunch(kernel, claimed, share.worker.queue!);
      };
      const predecessors = this.predecessorsOf(after);
      const commands = submitStep(team, shares, uses, planShare, predecessors);
      for (const { array, mayLoseWrites } of uses)
        if (mayLoseWrites) commands.push(...this.failWith(commands, array));
      const { precision } = first.template;
      const runTask: TaskRunner = (fn) =>
        this.submitChunks({ ...request, ...SINGLE_TASK, fn, precision }, requirements, after);
      return commands.concat(
        ...reductions.map((each) => each.finish(shares, predecessors, runTask)),
      );
    } finally {
      for (const reduction of reductions) reduction.release();
    }
  }

  /** Splits a command by the rows of its target. Every rank has all of a plain array anyway. */
  private overwrite(
    target: object,
    sources: readonly object[],
    after: readonly Command[],
    planShare: SharePlanner,
  ): Plan | undefined {
    const { extents } = arrayViewOf(target)!;
    if (regionOf(target).storage.borrowed || extents.includes(0)) return undefined;
    const shares = this.team.split(extents[0]);
    const uses = [
      useOfRows(target, shares, 'overwrite'),
      ...sources.map((each) => useOfRows(each, shares, 'read')),
    ];
    return this.team.asOneCommand(() =>
      submitStep(this.team, shares, uses, planShare, this.predecessorsOf(after)),
    );
  }

  /** Writes the array without changing it, so that all of it fails if one of the commands does. */
  private failWith(events: readonly Command[], array: object): Command[] {
    const shares = this.team.split(arrayViewOf(array)!.extents[0]);
    const planShare: SharePlanner = ({ worker }, windows) => ({
      work: NO_WORK,
      accesses: [accessOn(worker.queue!.device, windows.get(array)!.standIn[REGION], true, false)],
    });
    const uses = [useOfRows(array, shares, 'readWrite')];
    return submitStep(this.team, shares, uses, planShare, { events });
  }

  private bind(
    request: KernelRequest,
    reductions: readonly SplitReduction[],
    worker: Worker,
  ): BoundKernel {
    const { device } = worker.queue ?? this.front;
    const { localRange } = request.shape;
    if (localRange) indexSpaceOf(ndRange(request.range as never, localRange as never), device.info);
    return device.compiler.bind({
      ...request,
      reductions: reductions.map((each) => each.requestFor(worker)),
    });
  }

  /** A single task is one item. Over an empty range, one worker still finishes the reductions. */
  private sharesOf({ range, shape }: KernelRequest): Share[] {
    if (range.includes(0)) return [{ ...this.team.split(1)[0], end: 0 }];
    return this.team.split(range[0] ?? 1, shape.localRange?.[0]);
  }

  private predecessorsOf(after: readonly Command[]): Predecessors {
    const [previous] = this.front.predecessors([]);
    return { previous, events: after.slice(previous ? 1 : 0) };
  }
}

/** Just the window, as an array of its own. */
function operandOf({ range, standIn }: PartWindow): object {
  return { ...standIn, [ARRAY_VIEW]: { ...standIn[ARRAY_VIEW], extents: range } };
}
