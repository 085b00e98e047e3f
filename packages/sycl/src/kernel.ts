import { KernelName, type AnyFunction, type ArgumentType, type Precision } from '@tsycl/compiler';
import type { BuiltKernel } from './bundles/built-kernel';
import { checkOptions, ensure, PRECISIONS, show } from './checks';
import type { DynamicParameter } from './dynamic-parameter';
import { toSizes, type Range } from './range';
import type { Reducer } from './reduction';
import { toSignature, type ArgumentDeclaration } from './signature';

/** How a named kernel is identified and compiled. */
export interface KernelOptions {
  /** Names the kernel in generated code and profilers. By default, the function's name. */
  name?: string;
  /** The type of real arithmetic, in place of the one that follows the data. */
  precision?: Precision;
  /** With false, an index out of bounds corrupts memory in place of being a fault. */
  boundsChecks?: boolean;
  /** Lets a device approximate f32 division, roots and `Math` functions. See docs/kernels.md. */
  fastMath?: boolean;
  /** The types of its arguments. They are checked at each launch, and let a bundle build it ahead. */
  args?: readonly ArgumentDeclaration[];
  /** The local range that each of its ND-ranges must have. */
  workGroupSize?: Range;
}

/** Stands for a named kernel in bundles. */
export class KernelId {
  readonly name: string;
  readonly #kernel: Kernel;

  /** @internal */
  constructor(kernel: Kernel) {
    this.name = kernel.name;
    this.#kernel = kernel;
  }

  /** @internal */
  get kernel(): Kernel {
    return this.#kernel;
  }
}

/** By name, or by text if it has none, so that a kernel that is made over and over is held once. */
const kernelIds = new Map<string, KernelId>();

/** The named kernels made so far. A kernel takes the place of an earlier one of the same name. */
export function getKernelIds(): KernelId[] {
  return [...kernelIds.values()];
}

type AfterReducers<P extends unknown[]> = P extends [Reducer<never>, ...infer Rest]
  ? AfterReducers<Rest>
  : P;
type AfterItem<P extends unknown[]> = P extends [unknown, ...infer Rest] ? AfterReducers<Rest> : [];
type Dynamic<P extends unknown[]> = { [K in keyof P]: P[K] | DynamicParameter<P[K]> };

/** A named kernel with its arguments. */
export class KernelCall {
  constructor(
    readonly kernel: Kernel | BuiltKernel,
    readonly args: readonly unknown[],
  ) {}
}

/** A function that takes what varies as arguments, so that a launch need not read its closure. */
export class Kernel<P extends unknown[] = never[]> {
  readonly name: string;
  readonly id: KernelId;
  /** @internal */
  readonly signature?: readonly ArgumentType[];
  /** @internal */
  readonly localRange?: readonly number[];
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
    const { args, workGroupSize } = options;
    if (args !== undefined) this.signature = toSignature(args);
    if (workGroupSize !== undefined) this.localRange = toSizes(workGroupSize, 'A workGroupSize');
    ensure(!this.localRange?.includes(0), 'A workGroupSize cannot be 0.');
    this.id = new KernelId(this as unknown as Kernel);
  }

  /** The arguments that follow the work-item and any reducers; for a single task, all of them. */
  with(...args: Dynamic<AfterItem<P>> | Dynamic<P>): KernelCall {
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
    {
      name: 'string',
      precision: PRECISIONS,
      boundsChecks: 'boolean',
      fastMath: 'boolean',
      args: 'any',
      workGroupSize: 'any',
    },
    'a kernel',
  );
  const made = new Kernel<P>(fn as unknown as AnyFunction, { ...options });
  kernelIds.set(options.name ?? (fn.name || String(fn)), made.id);
  return made;
}

/** A named kernel that is not the user's, and so is in none of their bundles. */
export function libraryKernel<P extends unknown[]>(
  name: string,
  fn: (...parameters: P) => unknown,
): Kernel<P> {
  return new Kernel(fn as unknown as AnyFunction, { name });
}
