import { withUserErrors } from '@tsycl/runtime';
import { checkOptions, ensure, show } from './checks';
import type { Context } from './context';
import type { Device } from './device';
import { ExecutableGraph } from './executable-graph';
import { Queue } from './queue';
import { Recording } from './recording';

/** How `CommandGraph.finalize` may optimise the recorded commands. */
export interface FinalizeOptions {
  /** With false, neighbouring element-wise kernels are not made into one. */
  fusion?: boolean;
}

/** Commands that are recorded once, to be run many times at little cost. */
export class CommandGraph {
  readonly device: Device;
  readonly context: Context;
  /** @internal */
  readonly recording = new Recording();
  readonly #queues = new Set<Queue>();

  /** A graph for the queue's device and context. */
  constructor(queue: Queue) {
    ensure(queue instanceof Queue, () => `A CommandGraph is made for a Queue, not ${show(queue)}.`);
    this.device = queue.device;
    this.context = queue.context;
  }

  /** How many commands it holds. */
  get size(): number {
    return this.recording.size;
  }

  /** Until `endRecording`, what is submitted to the queues is added to the graph and does not run. */
  beginRecording(...queues: [Queue, ...Queue[]]): void {
    ensure(queues.length > 0, 'beginRecording() takes the queue to record from.');
    for (const queue of queues) {
      ensure(queue instanceof Queue, () => `beginRecording() takes queues, not ${show(queue)}.`);
      ensure(
        queue.device === this.device && queue.context === this.context,
        'A graph records only from queues of its own device and context.',
      );
      ensure(!queue.recording, 'The queue is being recorded already.');
    }
    for (const queue of queues) {
      queue.recording = this.recording;
      this.#queues.add(queue);
    }
  }

  /** Lets these queues run commands again, or by default all that the graph records from. */
  endRecording(...queues: Queue[]): void {
    ensure(
      queues.every((queue) => this.#queues.has(queue)),
      'endRecording() takes queues that the graph is recording from.',
    );
    for (const queue of queues.length > 0 ? queues : this.#queues) {
      queue.recording = undefined;
      this.#queues.delete(queue);
    }
  }

  /** The commands recorded so far, in the form that `q.graph()` runs. */
  finalize(options: FinalizeOptions = {}): ExecutableGraph {
    checkOptions(options, { fusion: 'boolean' }, 'finalize()');
    return withUserErrors(() => new ExecutableGraph(this, options.fusion ?? true));
  }
}
