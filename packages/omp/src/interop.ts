/** OpenMP's interop objects. */
import type { NativeHandle, Queue } from '@tsycl/sycl';
import { checkOptions, commandsOf, ensure, show } from '@tsycl/sycl/internal';
import { numberIfSelected, queueFor, type DeviceId } from './devices';
import { foreignRuntimeFor, type Targetsync } from './foreign-runtimes';
import {
  FOREIGN_RUNTIMES,
  InteropCode,
  InteropProperty,
  vendorCalled,
  type ForeignRuntime,
} from './interop-constants';

/** The `init` and `device` clauses of an `interop` construct. */
export interface InteropOptions {
  /** Asks for the handles of the device. */
  target?: boolean;
  /** Asks for those, and for a queue of the foreign runtime. */
  targetsync?: boolean;
  /** Names or numbers, the most wanted first. Those that the device lacks are passed over. */
  preferType?: readonly (ForeignRuntime | number)[];
  device?: DeviceId;
}

/** Unless `code` is `Success`, `value` is 0 or null. */
export interface InteropResult<T> {
  readonly value: T;
  readonly code: InteropCode;
}

type Properties = Record<InteropProperty, number | string | NativeHandle | undefined>;

interface State {
  readonly queue: Queue;
  readonly properties: Properties;
  readonly targetsync?: Targetsync;
}

/** A foreign runtime's handles for a device. */
export class Interop implements AsyncDisposable {
  #state?: State;

  /** @internal */
  constructor(state?: State) {
    this.#state = state;
  }

  /** It is `omp_interop_none`: it was destroyed, or made for the host. */
  get isNone(): boolean {
    return !this.#state;
  }

  getInt(property: InteropProperty): InteropResult<number> {
    return this.#get(property, InteropCode.TypeInt, 0);
  }

  /** A driver's handle is a BigInt. Those of hsa are its Agent and Queue objects. */
  getPtr(property: InteropProperty): InteropResult<NativeHandle | null> {
    return this.#get(property, InteropCode.TypePtr, null);
  }

  getStr(property: InteropProperty): InteropResult<string | null> {
    return this.#get(property, InteropCode.TypeStr, null);
  }

  /** Waits for the device's constructs so far, and for all that was put on the targetsync queue. */
  async use(): Promise<void> {
    ensure(this.#state, 'use() needs an interop object that is not none.');
    await settle(this.#state);
  }

  /** Waits as `use` does, releases the targetsync queue, and makes the object none. */
  async destroy(): Promise<void> {
    const state = this.#state;
    this.#state = undefined;
    if (!state) return;
    try {
      await settle(state);
    } finally {
      await state.targetsync?.release();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.destroy();
  }

  #get<T>(property: InteropProperty, wanted: InteropCode, otherwise: T): InteropResult<T> {
    const known = typeof property === 'number' && property in InteropProperty;
    if (!known) return { value: otherwise, code: InteropCode.OutOfRange };
    if (!this.#state) return { value: otherwise, code: InteropCode.Empty };
    const value = this.#state.properties[property];
    const type = typeCodeOf(value);
    return type === wanted
      ? { value: value as T, code: InteropCode.Success }
      : { value: otherwise, code: type };
  }
}

/** `interop init`. The result is none if the device is the host. */
export function initInterop(options: InteropOptions): Interop {
  const allowed = {
    target: 'boolean',
    targetsync: 'boolean',
    preferType: 'any',
    device: 'any',
  } as const;
  checkOptions(options, allowed, 'initInterop()');
  ensure(options.target || options.targetsync, 'initInterop() needs target, targetsync or both.');
  const preferences = namesOf(options.preferType);
  const queue = queueFor(options.device);
  if (!queue) return new Interop();
  const foreign = foreignRuntimeFor(queue, preferences);
  const vendor = vendorCalled(queue.device.info.vendor);
  const targetsync = options.targetsync ? foreign.createTargetsync() : undefined;
  const properties: Properties = {
    [InteropProperty.FrId]: FOREIGN_RUNTIMES[foreign.name],
    [InteropProperty.FrName]: foreign.name,
    [InteropProperty.Vendor]: vendor.id,
    [InteropProperty.VendorName]: vendor.name,
    [InteropProperty.DeviceNum]: numberIfSelected(queue.device),
    [InteropProperty.Platform]: foreign.platform,
    [InteropProperty.Device]: foreign.device,
    [InteropProperty.DeviceContext]: foreign.context,
    [InteropProperty.Targetsync]: targetsync?.handle,
  };
  return new Interop({ queue, properties, targetsync });
}

async function settle({ queue, targetsync }: State): Promise<void> {
  await commandsOf(queue).drain();
  await targetsync?.drain();
}

function namesOf(preferences: InteropOptions['preferType'] = []): ForeignRuntime[] {
  ensure(Array.isArray(preferences), () => `preferType takes a list, not ${show(preferences)}.`);
  const known = Object.entries(FOREIGN_RUNTIMES) as [ForeignRuntime, number][];
  return preferences.map((preference) => {
    const found = known.find((entry) => entry.includes(preference));
    ensure(
      found,
      () =>
        `preferType has ${show(preference)}. The foreign runtimes are ${Object.keys(FOREIGN_RUNTIMES).join(', ')}.`,
    );
    return found[0];
  });
}

function typeCodeOf(value: Properties[InteropProperty]): InteropCode {
  if (value === undefined) return InteropCode.NoValue;
  if (typeof value === 'number') return InteropCode.TypeInt;
  return typeof value === 'string' ? InteropCode.TypeStr : InteropCode.TypePtr;
}
