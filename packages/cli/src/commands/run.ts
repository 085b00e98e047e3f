import { spawn } from 'node:child_process';
import { existsSync, rmSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, resolve } from 'node:path';
import { nodeFlagsFor } from '@tsycl/mock/loaders';
import { CHECKING_BACKEND } from '@tsycl/ur';
import { endOf } from '../children';
import { DEVICE_OPTION, existingFile, selecting, UsageError, type Command } from '../command';
import { readTrace } from '../trace/read';
import { describeSummary } from '../trace/report';
import { summarize } from '../trace/summary';

export const run: Command = {
  summary: 'Run a JavaScript or TypeScript program, and end with its status',
  operands: 'FILE [-- ARGUMENTS]',
  arity: [1, Infinity],
  options: {
    device: DEVICE_OPTION,
    check: { help: 'Use the checking device, which finds races and uninitialised reads' },
    trace: { value: 'OUTPUT', help: 'Write a timeline for Perfetto, and print its summary' },
  },
  async run({ operands: [file, ...args], switches, values }) {
    const checks = switches.has('check');
    if (checks && values.device)
      throw new UsageError('--check chooses the device, so it cannot go with --device.');
    const script = existingFile(file);
    const trace = values.trace && resolve(values.trace);
    if (trace) await startTrace(trace);
    const child = spawn(process.execPath, [...nodeFlagsFor(script, 'tsycl run'), script, ...args], {
      env: {
        ...process.env,
        ...selecting(checks ? CHECKING_BACKEND : values.device),
        // The user's own variable may still turn single checks off, or set the seed.
        ...(checks && { TSYCL_CHECKS: `on,${process.env.TSYCL_CHECKS ?? ''}` }),
        ...(trace && { TSYCL_TRACE: trace }),
      },
      stdio: ['inherit', switches.has('json') ? 2 : 'inherit', 'inherit'],
    });
    const { exitCode, signal } = await endOf(child);
    if (signal) console.error(`tsycl: ${file} was ended by ${signal}.`);
    const written = trace?.replaceAll('%p', String(child.pid));
    const summary =
      written && existsSync(written) ? await summarize(readTrace(written)) : undefined;
    if (trace && !switches.has('json')) {
      console.error(
        summary
          ? `\n${describeSummary(summary)}\n\nThe timeline is in ${written}.`
          : `tsycl: ${file} made no queue, so there is no trace.`,
      );
    }
    return {
      text: '',
      data: { exitCode, signal, trace: summary },
      status: exitCode ?? 128 + constants.signals[signal!],
    };
  },
};

/** Checks the place, and removes an earlier run's trace, which must not pass for this one's. */
async function startTrace(path: string): Promise<void> {
  const folder = dirname(path);
  if (!existsSync(folder)) throw new Error(`There is no folder ${folder} for the trace.`);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return;
  if (!stats.isFile()) throw new Error(`The trace ${path} must be an ordinary file.`);
  // It throws for any other file, such as the program's own after `--trace main.ts`.
  if (stats.size > 0) await readTrace(path).next();
  rmSync(path);
}
