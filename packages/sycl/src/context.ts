import { currentRuntime, type AsyncHandler } from '@tsycl/runtime';
import { checkOptions, ensure, show } from './checks';
import { Device, type Platform } from './device';

const defaults = new WeakMap<Platform, Context>();

/** Devices of one platform that work together. */
export class Context {
  readonly devices: readonly Device[];
  readonly platform: Platform;
  /** @internal */
  readonly asyncHandler?: AsyncHandler;

  /** `asyncHandler` serves the context's queues that have none of their own. */
  constructor(devices?: Device | readonly Device[], options: { asyncHandler?: AsyncHandler } = {}) {
    checkOptions(options, { asyncHandler: 'function' }, 'a Context');
    const list = [devices ?? Device.of(currentRuntime().chooser.choose())].flat();
    ensure(
      list.length > 0 && list.every((device) => device instanceof Device),
      () => `A context needs one or more devices, not ${show(devices)}.`,
    );
    this.devices = [...new Set(list)];
    this.platform = list[0].platform;
    ensure(
      list.every(({ platform }) => platform === this.platform),
      'The devices of a context must belong to one platform.',
    );
    this.asyncHandler = options.asyncHandler;
  }
}

/** The context of a queue that is given none. */
export function defaultContext(platform: Platform): Context {
  if (!defaults.has(platform)) defaults.set(platform, new Context(platform.getDevices()));
  return defaults.get(platform)!;
}

export function checkContext(context: Context): void {
  ensure(
    context instanceof Context,
    () => `Expected a Context, such as a queue's, not ${show(context)}.`,
  );
}
