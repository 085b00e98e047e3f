import { writeSync } from 'node:fs';
import type { Adapter } from '../adapter';
import { UrResult, type UrError } from '../result';
import { intercept } from './intercept';
import { Ledger } from './ledger';

const LONGEST_TEXT = 60;
const DEEPEST_LEVEL = 3;

/** Writes a line to stderr as each call returns, unbuffered, so that an abort loses none. */
export function tracing(adapter: Adapter): Adapter {
  const ledger = new Ledger();
  return intercept(adapter, (name, params, proceed) => {
    const call = `tsycl: ${adapter.backend}.${name}(${show(params, ledger)})`;
    try {
      const result = proceed(params);
      ledger.record(name, params, result);
      writeLine(result === undefined ? call : `${call} -> ${show(result, ledger)}`);
      return result;
    } catch (error) {
      const { result, message } = error as UrError;
      writeLine(`${call} -> ${UrResult[result] ?? 'error'} ${JSON.stringify(message)}`);
      throw error;
    }
  });
}

function show(value: unknown, ledger: Ledger, level = 0): string {
  const entry = ledger.find(value);
  if (entry) return entry.label;
  if (typeof value === 'function') return 'function';
  if (typeof value === 'string') {
    return JSON.stringify(value.slice(0, LONGEST_TEXT)) + (value.length > LONGEST_TEXT ? '…' : '');
  }
  if (typeof value !== 'object' || value === null) return String(value);
  if ('byteLength' in value) return `${value.byteLength} bytes`;
  if (level === DEEPEST_LEVEL) return '…';
  const inner = (each: unknown): string => show(each, ledger, level + 1);
  if (Array.isArray(value)) return `[${value.map(inner).join(', ')}]`;
  if (value.constructor?.name !== 'Object') return value.constructor?.name ?? 'object';
  const fields = Object.entries(value).filter(([, each]) => each !== undefined);
  return `{${fields.map(([key, each]) => `${key}: ${inner(each)}`).join(', ')}}`;
}

function writeLine(text: string): void {
  for (let rest = Buffer.from(`${text}\n`); rest.length > 0;) {
    try {
      rest = rest.subarray(writeSync(2, rest));
    } catch (error) {
      // A full pipe drains. Nobody reads a closed one, and the traced call must not fail of it.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
    }
  }
}
