import { bytes, duration, printable } from '../format';
import type { Traced } from './read';

/** It keeps the text within memory, and is far more than Graphviz can lay out. */
const MAX_NODES = 100_000;

const SHAPES: Partial<Record<Traced['kind'], string>> = {
  kernel: 'box',
  build: 'note',
  hostTask: 'house',
  hostAccess: 'house',
};

/** The dependency graph, with an edge from each command to those that came after it. */
export async function toDot(commands: AsyncIterable<Traced>): Promise<string> {
  const nodes: string[] = [];
  for await (const command of commands) {
    const { id, after, kind, name, device, microseconds, error } = command;
    const amounts = [duration(microseconds), ...(command.bytes ? [bytes(command.bytes)] : [])];
    const label = [name, device ?? 'host', amounts.join(', ')].map(escaped).join('\\n');
    const style = `shape=${SHAPES[kind] ?? 'ellipse'}${error === undefined ? '' : ', color=red'}`;
    const edges = after.map((from) => `\n  ${from} -> ${id};`).join('');
    if (nodes.push(`  ${id} [label="${label}", ${style}];${edges}`) > MAX_NODES)
      throw new Error(`The trace has over ${MAX_NODES} commands to draw. Trace a shorter run.`);
  }
  return ['digraph commands {', ...nodes, '}'].join('\n');
}

function escaped(text: string): string {
  return printable(text).replace(/["\\]/g, '\\$&').replaceAll('&', '&amp;');
}
