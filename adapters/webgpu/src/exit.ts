/** At exit Node tears Dawn's thread down, and Dawn aborts the process if a promise is pending. */
import { writeSync } from 'node:fs';
import { inspect } from 'node:util';
import { isMainThread } from 'node:worker_threads';
import type { Activity } from './activity';

/** WebGPU cannot cancel work, and a kernel may never end. */
const GRACE_MS = 500;

export function exitCleanly(process: NodeJS.Process, activity: Activity): void {
  let fatal: { error: unknown } | undefined;
  process.on('uncaughtExceptionMonitor', (error) => {
    const isHandled =
      process.listenerCount('uncaughtException') > 0 ||
      process.hasUncaughtExceptionCaptureCallback();
    if (!isHandled) fatal = { error };
  });
  process.on('exit', function onExit(code) {
    activity.exiting = true;
    // A worker must not end the process, so it waits.
    if (activity.waitUntilIdle(isMainThread ? GRACE_MS : Infinity)) return;
    // This is what Node would have done before the teardown.
    const listeners = process.listeners('exit');
    for (const listener of listeners.slice(listeners.indexOf(onExit) + 1)) listener(code);
    if (fatal) writeSync(2, `${inspect(fatal.error)}\n`);
    exitWithoutTeardown(Number(process.exitCode ?? code));
  });
}

function exitWithoutTeardown(code: number): void {
  const { load } = require('koffi') as typeof import('koffi');
  load(process.platform === 'win32' ? 'ucrtbase.dll' : null).func('void _exit(int)')(code);
}
