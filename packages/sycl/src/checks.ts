/** Checks of what users pass in, for callers that TypeScript does not protect. */
import { inspect } from 'node:util';
import { elementOfConstructor, type Element } from '@tsycl/compiler';
import { SyclError, type ErrorCode } from '@tsycl/runtime';

export function show(value: unknown): string {
  return inspect(value, {
    depth: isInstance(value) ? -1 : 0,
    maxArrayLength: 4,
    maxStringLength: 40,
    breakLength: Infinity,
  });
}

/** Its class says what it is, and its fields may be private ones. */
function isInstance(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  return !isList && value.constructor?.name !== 'Object';
}

export function ensure(
  condition: unknown,
  message: string | (() => string),
  code: ErrorCode = 'invalid',
): asserts condition {
  if (!condition) throw new SyclError(code, typeof message === 'string' ? message : message());
}

/** SYCL's commands take a count or events there, which must not be ignored. */
export function refuseExtraArguments(method: string, given: number, taken: number): void {
  ensure(
    given <= taken,
    () =>
      `${method}() takes ${taken} argument${taken === 1 ? '' : 's'}, not ${given}. Use subarray() or subBuffer() for a part, and dependsOn() in a command group to wait for an event.`,
  );
}

type Allowed = 'any' | 'boolean' | 'string' | 'function' | readonly string[];

/** A misspelt option would otherwise be ignored in silence. */
export function checkOptions<T extends object>(
  options: T,
  allowed: Record<keyof T, Allowed>,
  owner: string,
): void {
  ensure(
    typeof options === 'object' && options !== null,
    () => `The options of ${owner} must be an object, not ${show(options)}.`,
  );
  for (const [key, value] of Object.entries(options)) {
    ensure(
      Object.hasOwn(allowed, key),
      () =>
        `Unknown option "${key}" for ${owner}. The options are ${Object.keys(allowed).join(', ')}.`,
    );
    const kind = allowed[key as keyof T];
    if (value === undefined || kind === 'any') continue;
    ensure(
      typeof kind === 'string' ? typeof value === kind : kind.includes(value),
      () =>
        `The option ${key} of ${owner} must be ${typeof kind === 'string' ? `a ${kind}` : kind.join(' or ')}, not ${show(value)}.`,
    );
  }
}

export const PRECISIONS = ['f32', 'f64'];

export function elementOfType(type: unknown): Element {
  const element = elementOfConstructor(type);
  ensure(element, () => `Expected a typed array class such as Float32Array, not ${show(type)}.`);
  return element;
}

/** The option's value as an element holds it. A float is rounded, and an integer must fit. */
export function asElement(element: Element, value: unknown, option: string): number {
  const cell = new element.Array(1) as Float64Array;
  ensure(
    typeof value === typeof cell[0],
    () => `The option ${option} must be a ${typeof cell[0]}, not ${show(value)}.`,
  );
  cell[0] = value as number;
  ensure(
    element.name.startsWith('f') || cell[0] === value,
    () => `The option ${option} is ${show(value)}, which does not fit a ${element.Array.name}.`,
  );
  return cell[0];
}
