import type { AnyFunction } from './capture/inspector';
import { excerpt, firstArgument, spanLocator } from './capture/locate';
import type { FaultSite } from './ir/nodes';

/** The f64s of a fault record after its first: two details, three global ids and three local ids. */
export const FAULT_FIELDS = ['detail', 'limit', 'g0', 'g1', 'g2', 'l0', 'l1', 'l2'];
/** In f64s. The first holds an i32: 0, or 1 more than the position of the site that failed. */
export const FAULT_RECORD_LENGTH = 1 + FAULT_FIELDS.length;

/** A fault site in the user's own source. It is plain data, which saved bundles hold. */
export interface LocatedSite {
  readonly reason: string;
  readonly subject: string;
  readonly file: string;
  readonly line: number;
  readonly excerpt: string;
  readonly assertion?: Assertion;
}

export interface Assertion {
  readonly function: string;
  /** An assert's condition, or the message of a `throw`. */
  readonly expression: string;
}

export interface Fault {
  readonly message: string;
  readonly file: string;
  readonly line: number;
  readonly globalId: readonly number[];
  readonly localId: readonly number[];
  /** For an index out of bounds. */
  readonly access?: { readonly array: string; readonly index: number; readonly length: number };
  readonly assertion?: Assertion;
}

export function isAssertion({ reason }: { reason: string }): boolean {
  return reason === 'assert' || reason === 'throw';
}

/** `values` are the launch's captured values. */
export function locateSites(
  sites: readonly FaultSite[],
  values: readonly unknown[],
): LocatedSite[] {
  const locateSpan = spanLocator(values);
  return sites.map((site) => {
    const { reason, subject, span, condition } = site;
    const fn = values[span.slot] as AnyFunction;
    const location = locateSpan(span);
    const { file, line } = location;
    const located = { reason, subject, file, line, excerpt: excerpt(location) };
    if (!isAssertion(site)) return located;
    const text = condition
      ? ((location.mapped ? firstArgument(location) : undefined) ??
        Function.prototype.toString.call(fn).slice(condition.start, condition.end))
      : subject;
    const expression = text.replace(/\s*[\r\n]\s*/g, ' ');
    return { ...located, assertion: { function: site.functionName ?? '', expression } };
  });
}

/** The position of the site that failed, if one did. */
export function failedSiteOf(record: Float64Array): number | undefined {
  const [siteNumber] = new Int32Array(record.buffer, record.byteOffset, 1);
  return siteNumber === 0 ? undefined : siteNumber - 1;
}

/** `dimensions` are those of the launch's range. */
export function readFault(
  record: Float64Array,
  siteAt: (position: number) => LocatedSite,
  dimensions: number,
): Fault | undefined {
  const position = failedSiteOf(record);
  if (position === undefined) return undefined;
  const { reason, subject, file, line, excerpt, assertion } = siteAt(position);
  const [, index, length] = record;
  const [globalId, localId] = [3, 6].map((at) => [...record.subarray(at, at + dimensions)]);
  const place = { file, line, globalId, localId };
  if (assertion) return failedAssert(place, assertion);
  const problem =
    {
      index: `index ${index} ${index % 1 === 0 ? 'is out of bounds' : 'is not a whole number,'} for ${subject} of length ${length}`,
      divergentBarrier: 'only some work-items of a group reached this barrier',
    }[reason] ?? subject;
  const who = reason === 'divergentBarrier' ? 'in the group of' : 'in';
  const where = dimensions > 0 ? `, ${who} work-item [${globalId.join(',')}]` : '';
  return {
    ...place,
    message: `${file}:${line}: ${problem}${where}\n${excerpt}`,
    access: reason === 'index' ? { array: subject, index, length } : undefined,
  };
}

export function failedAssert(
  { file, line, globalId, localId }: Pick<Fault, 'file' | 'line' | 'globalId' | 'localId'>,
  assertion: Assertion,
): Fault {
  const three = (id: readonly number[]): string => [0, 1, 2].map((d) => id[d] ?? 0).join(',');
  const message =
    `${file || '<unknown file>'}:${line}: ${assertion.function || '<unknown func>'}: ` +
    `global id: [${three(globalId)}], local id: [${three(localId)}] ` +
    `Assertion \`${assertion.expression || '<unknown expr>'}\` failed.`;
  return { message, file, line, globalId, localId, assertion };
}
