import type { CommandQueue } from '../command-queue';
import { planBoundLaunch } from '../commands/launch';
import { Launch } from '../commands/launch-work';
import type { Plan } from '../commands/plan';
import { NO_WORK } from '../commands/transfers';
import type { Command } from '../graph/command';

/** Plans a command that is to come `after` others on a queue. */
export type Planner = (after: readonly Command[], queue: CommandQueue) => Plan;

/** A command that can be submitted again and again. A kernel keeps the values that it had at first. */
export class RecordedCommand {
  /** It is never submitted itself. */
  readonly plan: Plan;
  /** Only its data ties it to other commands. A foreign kernel may have effects that are not seen. */
  readonly mayOverlap: boolean;

  constructor(
    private readonly planner: Planner,
    queue: CommandQueue,
  ) {
    this.plan = planner([], queue);
    const { work } = this.plan;
    this.mayOverlap = !queue.settings.inOrder && work instanceof Launch && !!work.dispatch.origin;
  }

  planAgain(queue: CommandQueue, after: readonly Command[]): Plan {
    const { work, accesses } = this.plan;
    if (work === NO_WORK) return this.plan;
    if (!(work instanceof Launch)) return this.planner(after, queue);
    const { origin } = work.dispatch;
    if (origin) return planBoundLaunch(origin.kernel, origin.requirements, queue);
    const launch = new Launch(queue, work.dispatch);
    return { work: launch, accesses, prerequisites: launch.prerequisites };
  }
}
