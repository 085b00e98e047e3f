/** Checks of what a test passes in. */
import { inspect } from 'node:util';

/** A misspelt option would otherwise be ignored in silence. */
export function checkKeys(options: object, known: readonly string[], owner: string): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new TypeError(`The options of ${owner} must be an object, not ${inspect(options)}.`);
  }
  refuseUnknown('option', Object.keys(options), known, owner);
}

export function isCount(value: unknown): boolean {
  return Number.isInteger(value) && (value as number) >= 0;
}

export function refuseUnknown(
  kind: string,
  names: string[],
  known: readonly string[],
  owner: string,
): void {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new TypeError(
    `Unknown ${kind} "${unknown}" for ${owner}. The ${kind}s are ${known.join(', ')}.`,
  );
}
