import { load } from 'koffi';

const STANDARD_SIGNALS = Array.from({ length: 31 }, (_, k) => k + 1);
/** More than any system's `struct sigaction`, which is only ever copied whole. */
const ACTION_BYTES = 256;

let sigaction:
  ((signal: number, next: Uint8Array | null, old: Uint8Array | null) => number) | undefined;

/**
 * The LLVM inside PoCL takes over most signals when it first runs, after which Node's listeners
 * hear nothing and an abort no longer ends the process. This puts back whatever `action` replaces.
 */
export function keepingSignalHandlers<T>(action: () => T): T {
  if (process.platform === 'win32') return action();
  sigaction ??= load(null).func('int sigaction(int, void *, void *)');
  const before = STANDARD_SIGNALS.map(actionOf);
  try {
    return action();
  } finally {
    STANDARD_SIGNALS.forEach((signal, k) => {
      if (handlerOf(actionOf(signal)) !== handlerOf(before[k])) sigaction!(signal, before[k], null);
    });
  }
}

function actionOf(signal: number): Buffer {
  const action = Buffer.alloc(ACTION_BYTES);
  sigaction!(signal, null, action);
  return action;
}

function handlerOf(action: Buffer): bigint {
  return action.readBigUInt64LE();
}
