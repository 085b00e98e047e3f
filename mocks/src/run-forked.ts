import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { clearTimeout, setTimeout } from 'node:timers';
import { fileURLToPath } from 'node:url';
import { checkKeys } from './checks';
import { nodeFlagsFor } from './loaders';

const DEFAULT_TIMEOUT_MS = 30_000;
/** The longest delay that a timer can hold. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
/** A process that is stuck inside a device's driver can outlast SIGKILL. */
const DEATH_GRACE_MS = 2000;

/** How `runForked` starts the child, and how long it may run. */
export interface ForkOptions {
  args?: readonly string[];
  /** Added to this process's environment. A key set to undefined is removed. */
  env?: Readonly<Record<string, string | undefined>>;
  cwd?: string;
  /** The child is killed after this long. The default is 30 seconds. */
  timeoutMs?: number;
  /** What runs a TypeScript file. By default, the first of these that is installed. */
  loader?: 'tsx' | 'ts-node';
}

/** How the child of `runForked` ended, and what it printed. */
export interface ForkResult {
  /** Null if a signal ended the child. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** The child ran past the time limit, and was ended with SIGKILL. */
  timedOut: boolean;
}

/**
 * Runs a script in a child process that leaves no core file, for tests of code that aborts. A
 * relative path is looked for beside the calling file, and then in the working directory.
 */
export async function runForked(
  file: string | URL,
  options: ForkOptions = {},
): Promise<ForkResult> {
  checkKeys(options, ['args', 'env', 'cwd', 'timeoutMs', 'loader'], 'runForked()');
  const { args = [], env, cwd, timeoutMs = DEFAULT_TIMEOUT_MS, loader } = options;
  if (!Array.isArray(args)) throw new TypeError('The option args is a list of strings.');
  // Node would say that the shell is missing.
  if (cwd && !existsSync(cwd)) throw new Error(`runForked() finds no directory ${cwd}.`);
  if (!(timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS)) {
    throw new RangeError(`timeoutMs must be from 1 to ${MAX_TIMEOUT_MS}, not ${timeoutMs}.`);
  }
  const script = findScript(typeof file === 'string' ? file : fileURLToPath(file), cwd);
  const flags = nodeFlagsFor(script, 'runForked()', loader);
  const [command, ...rest] = withoutCoreFile([process.execPath, ...flags, script, ...args]);
  const child = spawn(command, rest, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  return outcomeOf(child, timeoutMs);
}

function outcomeOf(
  child: ChildProcessByStdio<null, Readable, Readable>,
  timeoutMs: number,
): Promise<ForkResult> {
  const output = { stdout: '', stderr: '', timedOut: false };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => (output[name] += text));
  }
  let timer: NodeJS.Timeout;
  return new Promise<ForkResult>((done, fail) => {
    child.on('error', fail);
    child.on('close', (exitCode, signal) => done({ exitCode, signal, ...output }));
    timer = setTimeout(() => {
      output.timedOut = child.kill('SIGKILL');
      // The child's own children may still hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
      if (!output.timedOut) return;
      child.unref();
      timer = setTimeout(done, DEATH_GRACE_MS, { exitCode: null, signal: 'SIGKILL', ...output });
    }, timeoutMs);
  }).finally(() => clearTimeout(timer));
}

function findScript(file: string, cwd = '.'): string {
  const places = new Set([callerDirectory() ?? cwd, cwd].map((folder) => resolve(folder, file)));
  const script = [...places].find((path) => existsSync(path));
  if (!script) throw new Error(`runForked() finds no file ${[...places].join(' or ')}.`);
  return script;
}

function callerDirectory(): string | undefined {
  const { prepareStackTrace } = Error;
  const trace: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.prepareStackTrace = (_, sites) => sites;
    Error.captureStackTrace(trace, runForked);
    const name = trace.stack?.[0]?.getFileName?.() ?? '';
    const path = name.startsWith('file:') ? fileURLToPath(name) : name;
    return isAbsolute(path) ? dirname(path) : undefined;
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/** Node cannot set a resource limit, so a shell does and then becomes the child. */
function withoutCoreFile(command: string[]): string[] {
  if (process.platform === 'win32') return command;
  return ['/bin/sh', '-c', 'ulimit -c 0; exec "$@"', 'sh', ...command];
}
