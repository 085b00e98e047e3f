import { Replay, withUserErrors, type RecordedCommand } from '@tsycl/runtime';
import { ensure, show } from './checks';
import type { CommandGraph } from './command-graph';
import type { Context } from './context';
import type { Device } from './device';
import { Recording } from './recording';

/** A finalized graph, which `q.graph()` and `h.graph()` run. */
export class ExecutableGraph {
  readonly device: Device;
  readonly context: Context;
  /** @internal */
  readonly replay: Replay;
  /** @internal */
  commands: readonly RecordedCommand[] = [];
  #source: CommandGraph;

  /** @internal */
  constructor(source: CommandGraph, fusion: boolean) {
    this.device = source.device;
    this.context = source.context;
    this.replay = new Replay(source.device.native, fusion);
    this.#source = source;
    this.update();
  }

  /**
   * Takes the commands of `graph`, with the values that its dynamic parameters have now. By default
   * that is the graph it last took them from. Replays that were submitted already are not changed.
   */
  update(graph: CommandGraph = this.#source): void {
    ensure(
      graph?.recording instanceof Recording,
      () => `update() takes a CommandGraph, not ${show(graph)}.`,
    );
    ensure(
      graph.device === this.device && graph.context === this.context,
      'update() takes a graph of the same device and context.',
    );
    withUserErrors(() => {
      const commands = graph.recording.commands();
      this.replay.update(commands);
      this.commands = commands;
    });
    this.#source = graph;
  }
}
