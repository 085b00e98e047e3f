import { inspect } from 'node:util';
import type { AnyFunction } from '../capture/inspector';
import { excerpt, locate } from '../capture/locate';
import { HostReader } from '../capture/reader';
import type { BoundKernel } from '../kernel-compiler';
import { CompileError } from '../refusal';
import { specialized } from '../specialization';

/** Throws if the host has changed something that a named kernel fixed at its first use. */
export function refuseChangedFreeVariables({ plan, values, request }: BoundKernel): void {
  if (!request.name) return;
  const change = specialized(request.constants, () => plan.firstChange(values, new HostReader()));
  if (!change) return;
  const { owner, path, was, now } = change;
  const fn = values[owner] as AnyFunction;
  const words = Function.prototype.toString.call(fn).matchAll(/[$\p{ID_Continue}]+/gu);
  const start = [...words].find(([word]) => word === path[0])?.index ?? 0;
  const location = locate(fn, start, start + path[0].length);
  const how = Object(was) === was ? '' : ` from ${show(was)} to ${show(now)}`;
  throw new CompileError(
    'kernel',
    `${location.file}:${location.line}: ${path.join('.')} has changed${how} since the first use of the named kernel ${request.name.text}, which still has the old value.\n` +
      `${excerpt(location)}\nPass it as an argument.`,
  );
}

function show(value: unknown): string {
  return inspect(value, { depth: 0, maxArrayLength: 4, maxStringLength: 40 });
}
