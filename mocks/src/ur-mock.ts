import {
  ENTRY_POINTS,
  overrideAdapters,
  UrError,
  UrResult,
  type Adapter,
  type EntryPoint,
  type Params,
} from '@tsycl/ur';
import { DummyAdapter } from './dummy-adapter';

/** An entry point's inputs, and its output as `result`. A callback may change any of them. */
export type CallParams<Name extends EntryPoint> = Params<Name> & {
  result?: ReturnType<Adapter[Name]>;
};

/** Returning anything but success or nothing fails the call with that result. */
export type Callback<Name extends EntryPoint> = (params: CallParams<Name>) => UrResult | void;

type AnyParams = { result?: unknown };
type Callbacks = Partial<
  Record<'before' | 'replace' | 'after', (params: AnyParams) => UrResult | void>
>;

/** An adapter that a test observes and steers. It is the only platform until it is disposed. */
export class UrMock implements Disposable {
  private readonly defaults: Adapter = new DummyAdapter();
  private readonly callbacks = new Map<EntryPoint, Callbacks>();
  private readonly log: { name: EntryPoint; params: AnyParams }[] = [];
  private readonly uninstall: () => void;

  constructor() {
    const entryPoints = ENTRY_POINTS.map((name) => [
      name,
      (params: object) => this.call(name, { ...params }),
    ]);
    this.uninstall = overrideAdapters({ backend: 'mock', ...Object.fromEntries(entryPoints) });
  }

  /** Runs first. If it fails, the call goes no further. */
  before<Name extends EntryPoint>(name: Name, callback: Callback<Name>): this {
    return this.register(name, 'before', callback);
  }

  /** Runs in place of the default behaviour, and sets `result`. */
  replace<Name extends EntryPoint>(name: Name, callback: Callback<Name>): this {
    return this.register(name, 'replace', callback);
  }

  /** Runs once the call has succeeded. If it fails, the call's effect is not undone. */
  after<Name extends EntryPoint>(name: Name, callback: Callback<Name>): this {
    return this.register(name, 'after', callback);
  }

  /** The calls of one entry point so far. */
  calls<Name extends EntryPoint>(name: Name): CallParams<Name>[] {
    return this.log
      .filter((call) => call.name === name)
      .map(({ params }) => params as CallParams<Name>);
  }

  dispose(): void {
    this.callbacks.clear();
    this.uninstall();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  private register(name: EntryPoint, slot: keyof Callbacks, callback: unknown): this {
    if (!ENTRY_POINTS.includes(name))
      throw new TypeError(`An adapter has no entry point named ${name}.`);
    this.callbacks.set(name, { ...this.callbacks.get(name), [slot]: callback });
    return this;
  }

  private call(name: EntryPoint, params: AnyParams): unknown {
    this.log.push({ name, params });
    const { before, replace, after } = this.callbacks.get(name) ?? {};
    const byDefault = (): void => void (params.result = this.defaults[name](params as never));
    for (const step of [before, replace ?? byDefault, after]) {
      const result = step?.(params);
      if (typeof result === 'number' && result !== UrResult.SUCCESS)
        throw new UrError(result, `${name} failed`);
    }
    return params.result;
  }
}
