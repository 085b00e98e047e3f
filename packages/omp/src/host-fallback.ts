/** Regions on the initial device, where they are plain JavaScript. */
import { types } from 'node:util';
import { capturedValues, type AnyFunction, type ReductionRequest } from '@tsycl/compiler';
import { planHostTask, regionOf, submitPlan, type Requirement } from '@tsycl/runtime';
import type { Range } from '@tsycl/sycl';
import { ensure, toSizes } from '@tsycl/sycl/internal';
import { HostReduction } from './host-reduction';

/** Runs `body` over the range, or once if there is none, in order with commands on its arrays. */
export function runOnHost(
  range: Range | undefined,
  reductions: readonly ReductionRequest[],
  body: AnyFunction,
): Promise<void> {
  ensure(!types.isAsyncFunction(body), 'The body of a region cannot be async.');
  const sizes = range === undefined ? [] : toSizes(range, 'A range', 'nd_range');
  const totals = reductions.map((request) => new HostReduction(request));
  const call = body as (...args: unknown[]) => unknown;
  const visit = (outer: number[]): void => {
    if (outer.length === sizes.length) return void call(outer, ...totals);
    for (let i = 0; i < sizes[outer.length]; i++) visit([...outer, i]);
  };
  const run = async (): Promise<void> => {
    if (range === undefined) call();
    else if (typeof range === 'number') for (let i = 0; i < range; i++) call(i, ...totals);
    else visit([]);
    for (const total of totals) total.store();
  };
  const variables = reductions.map(({ variable }): Requirement => ({
    ...regionOf(variable),
    writes: true,
    discards: false,
  }));
  const given = capturedScalars(body);
  const runLater = async (): Promise<void> => {
    ensure(
      capturedScalars(body).every((value, k) => Object.is(value, given[k])),
      'A number that a region captures changed while the region waited for its arrays. On the host, the body would see the new value. Await the region first, or capture a const.',
    );
    await run();
  };
  const plan = planHostTask(body, runLater, variables, []);
  // Only now do captured numbers surely have the values that a device would be given.
  if (plan.accesses.every(({ storage }) => storage.borrowed && storage.idle)) return run();
  return submitPlan(plan, []).outcome();
}

function capturedScalars(body: AnyFunction): unknown[] {
  return capturedValues(body).filter((value) =>
    ['number', 'bigint', 'boolean'].includes(typeof value),
  );
}
