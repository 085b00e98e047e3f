import { parseFunction } from '../parse/parse-function';
import { Refusal } from '../refusal';
import type { AnyFunction } from './inspector';
import { HostReader } from './reader';

/** The values of a host function's free variables, or none if its source cannot be read. */
export function capturedValues(fn: AnyFunction): unknown[] {
  try {
    const reader = new HostReader();
    return [...parseFunction(fn).bindings.freeNames].map((name) => reader.variable(fn, name));
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}
