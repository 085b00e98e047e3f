import type { Adapter } from '../adapter';
import { ENTRY_POINTS, OPTIONAL_ENTRY_POINTS } from '../entry-points';

export type AnyEntryPoint = Exclude<keyof Adapter, 'backend'>;

/** `proceed` makes the call on the wrapped adapter. */
export type Interceptor = (
  name: AnyEntryPoint,
  params: Record<string, unknown>,
  proceed: (params: object) => unknown,
) => unknown;

/** An adapter with the same entry points as `inner`, each of which goes through `around`. */
export function intercept(inner: Adapter, around: Interceptor): Adapter {
  const outer: Record<string, unknown> = { backend: inner.backend };
  for (const name of [...ENTRY_POINTS, ...OPTIONAL_ENTRY_POINTS]) {
    if (!inner[name]) continue;
    const proceed = (params: object): unknown => inner[name]!(params as never);
    outer[name] = (params: Record<string, unknown>) => around(name, params, proceed);
  }
  return outer as unknown as Adapter;
}
