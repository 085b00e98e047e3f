/** The constructs that run code. */
import type { AnyFunction } from '@tsycl/compiler';
import type { Event, Queue, Range, Reducer, Reduction } from '@tsycl/sycl';
import { ensure, isReduction, reductionRequestOf, show, type IdOf } from '@tsycl/sycl/internal';
import { readClauses, STRUCTURED, type MapClauses } from './clauses';
import { Construct } from './construct';
import { runOnHost } from './host-fallback';
import { TargetRegion } from './target-region';

/** The end of a call of `parallelFor`: its reductions, and a body with a reducer for each. */
export type LoopArguments<R, Rs extends readonly Reduction<never>[]> = [
  ...reductions: Rs,
  body: (
    id: IdOf<R>,
    ...reducers: { [K in keyof Rs]: Rs[K] extends Reduction<infer E> ? Reducer<E> : never }
  ) => unknown,
];

/** `target`: runs `body` once on a device. Arrays that it captures and nothing maps are `tofrom`. */
export function target(clauses: MapClauses, body: () => unknown): Promise<TargetRegion>;
export function target(body: () => unknown): Promise<TargetRegion>;
export async function target(...given: unknown[]): Promise<TargetRegion> {
  ensure(given.length <= 2, 'target() takes its clauses in one object, and then a function.');
  const body = given.pop() as () => unknown;
  return runRegion('target()', given[0], undefined, [], body, (queue) => queue.singleTask(body));
}

/** `target teams distribute parallel for`: runs `body` for each index of the range. */
export function parallelFor<R extends Range, Rs extends readonly Reduction<never>[]>(
  range: R,
  ...rest: LoopArguments<R, Rs>
): Promise<TargetRegion>;
export function parallelFor<R extends Range, Rs extends readonly Reduction<never>[]>(
  range: R,
  clauses: MapClauses,
  ...rest: LoopArguments<R, Rs>
): Promise<TargetRegion>;
export async function parallelFor(range: Range, ...rest: unknown[]): Promise<TargetRegion> {
  ensure(
    typeof range === 'number' || Array.isArray(range),
    () => `parallelFor() takes a count or a list of counts first, not ${show(range)}.`,
    'nd_range',
  );
  const body = rest.pop() as () => unknown;
  const clauses = isReduction(rest[0]) ? undefined : rest.shift();
  return runRegion('parallelFor()', clauses, range, rest, body, (queue) =>
    queue.parallelFor(range, ...(rest as []), body),
  );
}

async function runRegion(
  name: string,
  clauses: unknown = {},
  range: Range | undefined,
  reductions: readonly unknown[],
  body: AnyFunction,
  launch: (queue: Queue) => Event,
): Promise<TargetRegion> {
  ensure(
    typeof body === 'function',
    () => `The last argument of ${name} must be a function, not ${show(body)}.`,
  );
  const { queue, items } = readClauses(name, clauses as MapClauses, STRUCTURED);
  const region = new TargetRegion(queue?.device, body, range, reductions.length > 0);
  if (!queue) {
    await runOnHost(range, reductions.map(reductionRequestOf), body);
    return region;
  }
  const construct = new Construct(queue);
  construct.enter(items);
  let event: Event;
  try {
    event = launch(queue);
  } catch (error) {
    construct.abandon(items);
    // The copies in are still reading the user's arrays.
    await construct.finish().catch(() => {});
    throw error;
  }
  construct.end(items);
  await construct.finish(event);
  return region;
}
