import { existingFile, type Command } from '../command';
import { toDot } from '../trace/dot';
import { readTrace } from '../trace/read';
import { describeSummary } from '../trace/report';
import { summarize } from '../trace/summary';

export const trace: Command = {
  summary: 'Summarise a file that TSYCL_TRACE or run --trace wrote',
  operands: 'FILE',
  arity: [1, 1],
  options: { dot: { help: 'Print the dependency graph for Graphviz instead' } },
  async run({ operands: [file], switches }) {
    const commands = readTrace(existingFile(file));
    if (switches.has('dot')) {
      const dot = await toDot(commands);
      return { text: dot, data: { dot } };
    }
    const summary = await summarize(commands);
    return { text: describeSummary(summary), data: summary };
  },
};
