import { inspect } from 'node:util';
import {
  activeOverride,
  intercept,
  overrideAdapters,
  UrError,
  UrResult,
  type Adapter,
  type EnqueueParams,
  type Params,
} from '@tsycl/ur';
import { checkKeys, isCount } from './checks';
import { createDummy, type Dummy, type MockAdapter } from './dummy-adapter';
import type { AnyMockHandle, MockEvent, MockHandles } from './handles';
import { toDeviceImages, type MockImage } from './images';
import type { MockOptions } from './options';

/** The name of an entry point that the mock logs and takes callbacks for. */
export type MockEntryPoint = Exclude<keyof MockAdapter, 'backend'>;

type Output<Name extends MockEntryPoint> = ReturnType<MockAdapter[Name]>;

/** An entry point's inputs, and its output as `result`. A callback may change any of them. */
export type CallParams<Name extends MockEntryPoint> = (Name extends 'platformGet'
  ? object
  : Params<Name, MockHandles>) & { result?: Output<Name> };

/** The parameters of a call that has its output. */
export type FinishedParams<Name extends MockEntryPoint> = CallParams<Name> & {
  result: Output<Name>;
};

/** Returning a result other than success, or throwing a UrError, fails the call. */
export type Callback<P> = (params: P) => UrResult | void;

/** One entry of the call log. A call that failed has `error`. */
export type Call = {
  [Name in MockEntryPoint]: { name: Name; params: CallParams<Name>; error?: unknown };
}[MockEntryPoint];

/** Which calls `injectFailure` fails, and with what result. */
export interface InjectionOptions {
  /** The default is `ERROR_OUT_OF_RESOURCES`. */
  result?: UrResult;
  /** How many calls succeed first. */
  skip?: number;
  /** How many calls then fail. The default is one. */
  times?: number;
}

type AnyParams = { result?: unknown };
type Slot = 'before' | 'replace' | 'after';

/** The entry points that return nothing, or may. */
const WITHOUT_OUTPUT =
  /Release$|^(eventWait|eventSetCallback|programBuild|programCompile|platformUnloadCompiler|deviceSelectBinary)$/;

function isResult(value: unknown): boolean {
  return typeof value === 'number' && value in UrResult;
}

/** An adapter that a test observes and steers. It is the only one until it is disposed. */
export class UrMock implements Disposable {
  readonly #dummy: Dummy;
  readonly #callbacks = new Map<MockEntryPoint, Partial<Record<Slot, Callback<AnyParams>>>>();
  readonly #uninstall: () => void;
  #injections: (Required<InjectionOptions> & { name: MockEntryPoint | '*' })[] = [];
  #log: Call[] = [];
  /** What callbacks threw, kept since the code under test may catch it. */
  readonly #testFailures: unknown[] = [];

  constructor(options: MockOptions = {}) {
    this.#dummy = createDummy(options);
    this.#uninstall = overrideAdapters(
      intercept(this.#dummy.adapter as Adapter, (name, params, proceed) =>
        this.#call(name as MockEntryPoint, { ...params }, proceed),
      ),
    );
  }

  /** Runs first. If it fails, the call goes no further. */
  before<Name extends MockEntryPoint>(name: Name, callback: Callback<CallParams<Name>>): this {
    return this.#register(name, 'before', callback);
  }

  /** Runs in place of the default behaviour. If it sets no `result`, the call gets a dummy one. */
  replace<Name extends MockEntryPoint>(name: Name, callback: Callback<CallParams<Name>>): this {
    return this.#register(name, 'replace', callback);
  }

  /** Runs once the call has succeeded. If it fails, the call's effect is not undone. */
  after<Name extends MockEntryPoint>(name: Name, callback: Callback<FinishedParams<Name>>): this {
    return this.#register(name, 'after', callback);
  }

  /** Makes a coming call fail before any callback sees it. `'*'` counts every entry point. */
  injectFailure(name: MockEntryPoint | '*', options: InjectionOptions = {}): this {
    if (name !== '*') this.#checkName(name);
    checkKeys(options, ['result', 'skip', 'times'], 'injectFailure()');
    const { result = UrResult.ERROR_OUT_OF_RESOURCES, skip = 0, times = 1 } = options;
    if (!result || !isResult(result) || !isCount(skip) || !(isCount(times) || times === Infinity)) {
      throw new TypeError('injectFailure() needs a result that is an error, and whole counts.');
    }
    this.#injections.push({ name, result, skip, times });
    return this;
  }

  /** Removes every callback and injected failure. */
  resetCallbacks(): void {
    this.#callbacks.clear();
    this.#injections = [];
  }

  /** The image stands in for the named kernels that it lists, which are then not compiled. */
  registerImage(image: MockImage): this {
    for (const each of toDeviceImages(image)) this.#dummy.images.set(each.entry, each);
    return this;
  }

  /** Every call so far, in order. */
  get log(): readonly Call[] {
    return [...this.#log];
  }

  /** The calls of one entry point so far. */
  calls<Name extends MockEntryPoint>(name: Name): CallParams<Name>[] {
    this.#checkName(name);
    return this.#log
      .filter((call) => call.name === name)
      .map(({ params }) => params as CallParams<Name>);
  }

  clearLog(): void {
    this.#log = [];
  }

  /** The events that are not complete, in the order in which they were enqueued. */
  pendingEvents(): MockEvent[] {
    return this.#dummy.timeline.pending;
  }

  /** The pending events that wait for no other. */
  readyEvents(): MockEvent[] {
    return this.#dummy.timeline.ready;
  }

  /**
   * Completes the event, after any that it waits for, or fails it with `result`. Resolves once
   * the runtime has heard of it.
   */
  async complete(event: MockEvent | undefined, result = UrResult.SUCCESS): Promise<void> {
    if (event?.status !== 'submitted') {
      throw new TypeError('complete() takes one of the events that pendingEvents() lists.');
    }
    if (!isResult(result))
      throw new TypeError(`complete() takes a UrResult, not ${inspect(result)}.`);
    const error = result ? new UrError(result, `The test failed ${event.command}.`) : undefined;
    this.#dummy.timeline.complete(event, error);
    await this.#dummy.timeline.nextTurn();
  }

  /**
   * Completes events in order until none is pending, those enqueued meanwhile included. It goes on
   * past host tasks, except those that wait for something else.
   */
  async completeAll(): Promise<void> {
    const { timeline } = this.#dummy;
    const progress = (): number | undefined => activeOverride()?.progress?.();
    let before: number | undefined;
    do {
      before = progress();
      for (const event of timeline.pending) timeline.complete(event);
      await timeline.nextTurn();
    } while (timeline.pending.length > 0 || progress() !== before);
  }

  /** The handles not yet released. The runtime keeps some for reuse until the mock is disposed. */
  liveHandles(): AnyMockHandle[] {
    return [...this.#dummy.handles.live] as AnyMockHandle[];
  }

  /** Disposes the mock, and returns the handles that nothing released. */
  leaks(): AnyMockHandle[] {
    this.dispose();
    return this.liveHandles();
  }

  /** Completes what is pending and restores the real adapters. Throws what a callback threw. */
  dispose(): void {
    this.resetCallbacks();
    try {
      this.#dummy.timeline.drain();
    } finally {
      this.#uninstall();
    }
    const failures = this.#testFailures.splice(0);
    if (failures.length > 0) throw failures[0];
  }

  [Symbol.dispose](): void {
    // If the scope is ending with an error too, `using` hides both inside a SuppressedError.
    if (this.#testFailures.length > 0) console.error(this.#testFailures[0]);
    this.dispose();
  }

  #checkName(name: string): void {
    if (name !== 'backend' && Object.hasOwn(this.#dummy.adapter, name)) return;
    throw new TypeError(`The mock has no entry point named ${name}.`);
  }

  #register(name: MockEntryPoint, slot: Slot, callback: unknown): this {
    this.#checkName(name);
    if (typeof callback !== 'function') throw new TypeError(`${slot}() takes a function.`);
    this.#callbacks.set(name, { ...this.#callbacks.get(name), [slot]: callback });
    return this;
  }

  #call(name: MockEntryPoint, params: AnyParams, byDefault: (params: object) => unknown): unknown {
    const call = { name, params } as Call;
    this.#log.push(call);
    try {
      this.#failIfInjected(name);
      this.#run(name, 'before', params);
      if (!this.#run(name, 'replace', params)) params.result = byDefault(params);
      else if (!WITHOUT_OUTPUT.test(name)) params.result ??= this.#standIn(name, params, byDefault);
      this.#run(name, 'after', params);
      return params.result;
    } catch (error) {
      throw (call.error = error);
    }
  }

  /** A command that does nothing. Other defaults have no effect but their output. */
  #standIn(name: string, params: object, byDefault: (params: object) => unknown): unknown {
    if (!name.startsWith('enqueue') || name === 'enqueueMemBufferMap') return byDefault(params);
    return this.#dummy.timeline.enqueue(name, params as EnqueueParams<MockHandles>);
  }

  #failIfInjected(name: MockEntryPoint): void {
    const matching = this.#injections.filter((each) => each.name === name || each.name === '*');
    const [due] = matching.filter((each) => each.skip-- <= 0 && each.times-- > 0);
    if (due) throw new UrError(due.result, `The mock injected a failure into ${name}.`);
  }

  /** Returns whether there is such a callback. */
  #run(name: MockEntryPoint, slot: Slot, params: AnyParams): boolean {
    const callback = this.#callbacks.get(name)?.[slot];
    if (!callback) return false;
    try {
      const result: unknown = callback(params);
      if (typeof (result as Promise<void> | undefined)?.then === 'function') {
        (result as Promise<void>).then(undefined, () => {});
        throw new TypeError(`The ${slot} callback of ${name} cannot be async.`);
      }
      if (typeof result !== 'number' || result === UrResult.SUCCESS) return true;
      throw new UrError(result, `The ${slot} callback of ${name} returned ${result}.`);
    } catch (error) {
      if (!(error instanceof UrError)) this.#testFailures.push(error);
      throw error;
    }
  }
}
