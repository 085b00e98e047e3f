/** Compares devices with plain JavaScript on random kernels. */
import { fork, type ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { TOOLS } from './tools';
import type { Outcome, Task } from './worker';

const USAGE = `Usage: npm run fuzz -- [options]
  --backend NAMES  backends, with commas between (reference,cpu)
  --seed N         the first kernel's seed; each next kernel has the next (1)
  --count N        kernels for each backend (1000)
  --jobs N         processes (one for each core)
  --shrink N       seconds to spend on making each failure smaller (10)
  --tool NAME      pass each kernel through one of: ${Object.keys(TOOLS).join(', ')}`;

const HANG_SECONDS = 60;
/** Later failures are listed by seed alone. */
const MAX_REPORTS = 8;

type Options = ReturnType<typeof readOptions>;

function readOptions() {
  const text = (value: string) => ({ type: 'string', default: value }) as const;
  const { values } = parseArgs({
    options: {
      backend: text('reference,cpu'),
      seed: text('1'),
      count: text('1000'),
      jobs: text(String(availableParallelism())),
      shrink: text('10'),
      tool: { type: 'string' },
    },
  });
  const whole = (name: 'seed' | 'count' | 'jobs' | 'shrink', least: number): number => {
    if (/^\d{1,9}$/.test(values[name]) && Number(values[name]) >= least)
      return Number(values[name]);
    throw new Error(`--${name} needs a whole number from ${least}, not "${values[name]}".`);
  };
  const { backend, tool } = values;
  if (tool !== undefined && !Object.hasOwn(TOOLS, tool))
    throw new Error(`No tool is named "${tool}".`);
  return {
    backends: backend.split(','),
    seed: whole('seed', 0),
    count: whole('count', 1),
    jobs: whole('jobs', 1),
    shrink: whole('shrink', 0),
    tool,
  };
}

/** The child's next message. A child that takes too long is killed. */
function nextMessage<Message>(child: ChildProcess, seconds: number): Promise<Message> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => child.kill('SIGKILL'), seconds * 1000);
    const onExit = (code: number | null, signal: string | null): void => {
      clearTimeout(timer);
      reject(
        new Error(
          child.killed ? `no answer in ${seconds} s` : `the process ended with ${signal ?? code}`,
        ),
      );
    };
    child.once('exit', onExit).once('message', (message) => {
      clearTimeout(timer);
      child.off('exit', onExit);
      resolve(message as Message);
    });
  });
}

/** Returns whether every kernel agreed. */
async function fuzz(backend: string, options: Options, cacheDir: string): Promise<boolean> {
  const started = Date.now();
  const totals = new Map<string, number>();
  const failed: number[] = [];
  const end = options.seed + options.count;
  let next = options.seed;
  let deviceName = '';

  async function work(): Promise<void> {
    const child = fork(join(__dirname, 'worker.ts'), {
      execArgv: ['-r', 'ts-node/register/transpile-only'],
      env: { ...process.env, TSYCL_DEVICE_SELECTOR: backend, TSYCL_CACHE_DIR: cacheDir },
    });
    deviceName = await nextMessage(child, HANG_SECONDS);
    let alive = true;
    while (alive && next < end) {
      const shrinkSeconds = failed.length < MAX_REPORTS ? options.shrink : 0;
      const task: Task = { seed: next++, tool: options.tool, shrinkSeconds };
      child.send(task);
      const { counts, report } = await nextMessage<Outcome>(
        child,
        HANG_SECONDS + shrinkSeconds,
      ).catch((error: Error): Outcome => ((alive = false), { counts: {}, report: error.message }));
      for (const [name, count] of Object.entries(counts))
        totals.set(name, (totals.get(name) ?? 0) + count);
      if (report && failed.push(task.seed) <= MAX_REPORTS) {
        console.log(`\nFailed: --backend ${backend} --seed ${task.seed} --count 1\n${report}`);
      }
    }
    if (alive) child.kill();
    else if (next < end) await work();
  }

  await Promise.all(Array.from({ length: Math.min(options.jobs, options.count) }, work));
  printCounts(totals);
  const seconds = ((Date.now() - started) / 1000).toFixed(0);
  console.log(
    `${backend} (${deviceName}): ${failed.length} of ${options.count} kernels failed, in ${seconds} s`,
  );
  if (failed.length > 0)
    console.log(
      `Seeds: ${failed
        .sort((a, b) => a - b)
        .slice(0, 100)
        .join(' ')}`,
    );
  return failed.length === 0;
}

function printCounts(totals: ReadonlyMap<string, number>): void {
  const cells = [...totals]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, count]) => `${String(count).padStart(7)} ${name.padEnd(30)}`);
  console.log();
  while (cells.length > 0) console.log(cells.splice(0, 3).join('').trimEnd());
}

async function main(): Promise<void> {
  let options: Options;
  try {
    options = readOptions();
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    process.exit(2);
  }
  // Kernels that run once would only push useful ones out of the user's cache.
  const cacheDir = mkdtempSync(join(tmpdir(), 'tsycl-fuzz-'));
  try {
    for (const backend of options.backends) {
      if (!(await fuzz(backend, options, cacheDir))) process.exitCode = 1;
    }
  } finally {
    rmSync(cacheDir, { recursive: true, force: true });
  }
}

void main();
