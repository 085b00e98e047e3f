import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { TRACE_MARK, type ActivityKind, type TracedArguments } from '@tsycl/runtime';

/** A command that ran. It follows all that it came after. */
export interface Traced extends TracedArguments {
  readonly kind: ActivityKind;
  readonly name: string;
  readonly microseconds: number;
}

/** Reads line by line, as a trace can be larger than a string. A last line that was cut is left out. */
export async function* readTrace(path: string): AsyncGenerator<Traced> {
  const input = createReadStream(path);
  const refusal = (problem: string): Error => new Error(`${path} ${problem}.`);
  let number = 0;
  let cut: number | undefined;
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      if (++number === 1 && !(line.startsWith('[{') && line.includes(TRACE_MARK)))
        throw refusal('is not a trace that tsycl wrote');
      if (cut) throw refusal(`is damaged at line ${cut}`);
      if (number === 1 || line === ']') continue;
      let event;
      try {
        event = JSON.parse(line.replace(/,$/, ''));
      } catch {
        cut = number;
      }
      if (event?.ph === 'X' && event.args?.after)
        yield { ...event.args, kind: event.cat, name: event.name, microseconds: event.dur };
    }
    if (number === 0) throw refusal('is empty');
  } finally {
    input.destroy();
  }
}
