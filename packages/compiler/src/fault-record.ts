import type { AnyFunction } from './capture/inspector';
import { excerpt, locate } from './capture/locate';
import type { Image } from './image';

/**
 * A fault record is this many f64s. The first holds an i32: 0, or 1 more than the position of the
 * site that failed. Then come two details, three global ids and three local ids.
 */
export const FAULT_RECORD_LENGTH = 9;

export interface Fault {
  readonly message: string;
  readonly file: string;
  readonly line: number;
  readonly globalId: number[];
  readonly localId: number[];
  /** For an index out of bounds. */
  readonly access?: { readonly array: string; readonly index: number; readonly length: number };
}

/** `values` are the launch's captured values, and `dimensions` those of its range. */
export function readFault(
  record: Float64Array,
  image: Image,
  values: readonly unknown[],
  dimensions: number,
): Fault | undefined {
  if (record[0] === 0) return undefined;
  const { reason, subject, span } =
    image.sites[new Int32Array(record.buffer, record.byteOffset)[0] - 1];
  const [, index, length] = record;
  const [globalId, localId] = [3, 6].map((at) => [...record.subarray(at, at + dimensions)]);
  const location = locate(values[span.slot] as AnyFunction, span.start, span.end);
  const problem = {
    index: `index ${index} ${index % 1 === 0 ? 'is out of bounds' : 'is not a whole number,'} for ${subject} of length ${length}`,
    divergentBarrier: 'only some work-items of a group reached this barrier',
    arithmetic: subject,
    assert: `an assert failed ${subject}`,
    throw: subject,
  }[reason];
  const who = reason === 'divergentBarrier' ? 'in the group of' : 'in';
  const where = dimensions > 0 ? `, ${who} work-item [${globalId.join(',')}]` : '';
  const { file, line } = location;
  return {
    message: `${file}:${line}: ${problem}${where}\n${excerpt(location)}`,
    file,
    line,
    globalId,
    localId,
    access: reason === 'index' ? { array: subject, index, length } : undefined,
  };
}
