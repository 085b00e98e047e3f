import { constants } from 'node:os';
import { aloneInProcess } from './process-lock';

const STANDARD_SIGNALS = Array.from({ length: 31 }, (_, k) => k + 1);
/** More than any system's `struct sigaction`, which is only ever copied whole. */
const ACTION_BYTES = 256;

let sigaction: (signal: number, next: Uint8Array | null, old: Uint8Array | null) => number;

/**
 * Puts back the signal handlers that `action` changes, as the LLVM inside drivers does. After PoCL,
 * Node's listeners hear nothing and an abort no longer ends the process. NVRTC restores the
 * handlers without their flags, after which Ctrl-C makes Node spin for ever.
 *
 * Threads take turns at this, or one could put back what another's driver had set. A driver's start
 * needs the same: PoCL crashes if two threads list its devices at once.
 */
export function keepingSignalHandlers<T>(
  action: () => T,
  except: readonly NodeJS.Signals[] = [],
): T {
  if (process.platform === 'win32') return action();
  sigaction ??= (require('koffi') as typeof import('koffi'))
    .load(null)
    .func('int sigaction(int, void *, void *)');
  return aloneInProcess(() => {
    const before = STANDARD_SIGNALS.map(actionOf);
    try {
      return action();
    } finally {
      STANDARD_SIGNALS.forEach((signal, k) => {
        if (except.some((name) => constants.signals[name] === signal)) return;
        if (!actionOf(signal).equals(before[k])) sigaction(signal, before[k], null);
      });
    }
  });
}

function actionOf(signal: number): Buffer {
  const action = Buffer.alloc(ACTION_BYTES);
  sigaction(signal, null, action);
  return action;
}
