/**
 * The buffer behind `console.log`, in cells of 8 bytes. Cell 0 holds two u32s: how many cells have
 * been claimed, and how many lines found no room. A line is a cell whose u32 is 1 more than the
 * position of its format, and then a cell for each scalar. A zero in place of a line ends the log.
 */
import { CARRIERS } from './ir/elements';
import type { LogArgument, MachineType } from './ir/nodes';

export const LOG_CELL_BYTES = 8;
export const LOG_BYTES = 2 ** 20;

export interface Log {
  /** The arguments of each call. */
  readonly lines: unknown[][];
  readonly dropped: number;
}

/** `bytes` were zero before the launch. */
export function readLog(bytes: ArrayBufferLike, formats: readonly (readonly LogArgument[])[]): Log {
  const words = new Uint32Array(bytes, 0, LOG_BYTES / 4);
  let cell = 1;

  function take(argument: LogArgument): unknown {
    if (argument.kind === 'fixed') return argument.value;
    if (argument.kind !== 'scalar') {
      const entries = argument.fields.map(([key, field]) => [key, take(field)]);
      if (argument.kind === 'object') return Object.fromEntries(entries);
      const values = entries.map(([, value]) => value);
      if (argument.kind === 'split') return (values[0] as bigint) - (values[1] ? 2n ** 64n : 0n);
      return argument.kind === 'list' ? values : values.map(String).join('');
    }
    const { type } = argument;
    const [value] = new CARRIERS[type as MachineType].Array(bytes, cell++ * LOG_CELL_BYTES, 1);
    return type === 'bool' ? Boolean(value) : type === 'i64' ? Number(value) : value;
  }

  const lines: unknown[][] = [];
  while (words[cell * 2]) lines.push(formats[words[cell++ * 2] - 1].map(take));
  return { lines, dropped: words[1] };
}
