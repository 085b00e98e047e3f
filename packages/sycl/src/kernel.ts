import { KernelName, type AnyFunction, type Precision } from '@tsycl/compiler';
import { checkOptions, ensure, PRECISIONS, show } from './checks';
import type { Reducer } from './reduction';

export interface KernelOptions {
  /** Names the kernel in generated code and profilers. By default, the function's name. */
  name?: string;
  precision?: Precision;
  /** With false, an index out of bounds corrupts memory in place of being a fault. */
  boundsChecks?: boolean;
}

type AfterReducers<P extends unknown[]> = P extends [Reducer<never>, ...infer Rest]
  ? AfterReducers<Rest>
  : P;
type AfterItem<P extends unknown[]> = P extends [unknown, ...infer Rest] ? AfterReducers<Rest> : [];

/** A named kernel with its arguments. */
export class KernelCall {
  constructor(
    readonly kernel: Kernel,
    readonly args: readonly unknown[],
  ) {}
}

/** A function that takes what varies as arguments, so that a launch need not read its closure. */
export class Kernel<P extends unknown[] = never[]> {
  readonly name: string;
  /** @internal */
  readonly identity: KernelName;
  /** @internal */
  readonly fn: AnyFunction;
  /** @internal */
  readonly options: KernelOptions;

  /** @internal */
  constructor(fn: AnyFunction, options: KernelOptions) {
    this.name = options.name ?? (fn.name || 'kernel');
    this.identity = new KernelName(this.name);
    this.fn = fn;
    this.options = options;
  }

  /** The arguments that follow the work-item and any reducers; for a single task, all of them. */
  with(...args: AfterItem<P> | P): KernelCall {
    return new KernelCall(this as unknown as Kernel, args);
  }
}

/** Makes a named kernel. Its free variables are read once, at its first use. */
export function kernel<P extends unknown[]>(
  fn: (...parameters: P) => unknown,
  options: KernelOptions = {},
): Kernel<P> {
  ensure(typeof fn === 'function', () => `kernel() takes a function, not ${show(fn)}.`);
  checkOptions(
    options,
    { name: 'string', precision: PRECISIONS, boundsChecks: 'boolean' },
    'a kernel',
  );
  return new Kernel(fn as unknown as AnyFunction, { ...options });
}
