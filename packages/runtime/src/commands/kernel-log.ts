import { LOG_BYTES, readLog, type Image } from '@tsycl/compiler';
import { regionOf } from '../memory/regions';
import type { Region } from '../memory/storage';

/** A launch's `console.log` buffer. It travels as any plain array does. */
export interface KernelLog {
  readonly region: Region;
  print(): void;
}

export function openLog({ parameters }: Image): KernelLog | undefined {
  const view = parameters.find((each) => each.kind === 'array' && each.array.space === 'log');
  if (view?.kind !== 'array') return undefined;
  const bytes = new Uint8Array(LOG_BYTES);
  return {
    region: regionOf(bytes),
    print() {
      const { lines, dropped } = readLog(bytes.buffer, view.array.formats!);
      for (const line of lines) console.log(...line);
      if (dropped === 0) return;
      console.warn(
        `tsycl: ${dropped} more lines did not fit in the ${LOG_BYTES} bytes that one launch may print.`,
      );
    },
  };
}
