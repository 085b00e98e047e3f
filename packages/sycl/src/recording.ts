import {
  RecordedCommand,
  refusedCommand,
  SyclError,
  type Command,
  type CommandQueue,
  type Planner,
} from '@tsycl/runtime';
import { ensure } from './checks';
import { DynamicParameter } from './dynamic-parameter';

interface Node {
  command: RecordedCommand;
  /** Set if the command has dynamic parameters. */
  readonly dynamic?: {
    readonly args: readonly unknown[];
    values: readonly unknown[];
    record(): RecordedCommand;
  };
}

/** The commands of a graph, in the order in which they were recorded. */
export class Recording {
  private readonly nodes: Node[] = [];
  private readonly events = new WeakSet<Command>();

  get size(): number {
    return this.nodes.length;
  }

  /**
   * Adds a command, whose kernel has `args`, or those of another graph. They run in the order of
   * recording, so an event of this graph needs no edge. The result stands for them in an event.
   */
  add(
    command: Planner | readonly RecordedCommand[],
    queue: CommandQueue,
    events: readonly Command[],
    args: readonly unknown[],
  ): Command {
    ensure(
      events.every((event) => this.events.has(event)),
      'A recorded command can depend only on commands of its own graph. Give other events to dependsOn() when the graph is submitted.',
    );
    if (typeof command === 'function') {
      const record = (): RecordedCommand => new RecordedCommand(command, queue);
      const dynamic = args.some((each) => each instanceof DynamicParameter)
        ? { args, values: args.map(DynamicParameter.resolve), record }
        : undefined;
      this.nodes.push({ command: record(), dynamic });
    } else {
      for (const each of command) this.nodes.push({ command: each });
    }
    const placeholder = refusedCommand(
      new SyclError(
        'invalid',
        'The event is that of a recorded command, which runs only when its graph is submitted. Wait for the event of q.graph().',
      ),
    );
    this.events.add(placeholder);
    return placeholder;
  }

  /** The commands, with the values that their dynamic parameters have now. */
  commands(): RecordedCommand[] {
    return this.nodes.map((node) => {
      const { dynamic } = node;
      const values = dynamic?.args.map(DynamicParameter.resolve);
      if (dynamic && !values!.every((value, k) => Object.is(value, dynamic.values[k]))) {
        node.command = dynamic.record();
        dynamic.values = values!;
      }
      return node.command;
    });
  }
}
