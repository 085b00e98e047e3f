import type { Element, TypedArrayConstructor } from '@tsycl/compiler';
import * as sycl from '@tsycl/sycl';
import { checkOptions, elementOfType, ensure, libraryKernel, show } from '@tsycl/sycl/internal';
import { identityOfFunction } from './arithmetic';
import { checkQueue, elementOf, ensureSameKind, holdsBigInts, Scratch } from './operands';

/** How a reduction combines two values. */
export interface CombinerOptions<E = number> {
  /** By default `'plus'`. A function must be associative and commutative. */
  combiner?: sycl.ReductionOperator | ((a: E, b: E) => E);
  /** What a combiner that is a function leaves any value unchanged with. */
  identity?: E;
}

/** How a reduction combines values, and in which type. */
export interface ReduceOptions<E = number> extends CombinerOptions<E> {
  /** The typed array class in whose elements the values are combined. */
  type?: TypedArrayConstructor;
}

/** Leaves the result in an array, so that nothing waits for the host. */
export interface ReduceIntoOptions<E = number> extends CombinerOptions<E> {
  /** An array of one element, in whose type the values are combined. */
  into: sycl.Array1<E>;
}

/** Kernel code that gives the value to combine for an element. */
export type Transform<E = number, R = number> = (value: E, index: number) => R;

type AnyOptions = ReduceOptions & Partial<ReduceIntoOptions>;

/** Combines all elements, in any order. */
export function reduce<E extends number | bigint>(
  queue: sycl.Queue,
  input: sycl.Array1<E>,
  options: NoInfer<ReduceIntoOptions<E>>,
): sycl.Event;
export function reduce<E extends number | bigint>(
  queue: sycl.Queue,
  input: sycl.Array1<E>,
  options?: NoInfer<ReduceOptions<E>>,
): Promise<E>;
export function reduce(queue: sycl.Queue, input: sycl.Array1, options: AnyOptions = {}) {
  return submit(queue, input, undefined, options);
}

/** Combines what `transform`, which is kernel code, makes of each element, in any order. */
export function transformReduce<E extends number | bigint, R extends number | bigint>(
  queue: sycl.Queue,
  input: sycl.Array1<E>,
  transform: Transform<E, R>,
  options: NoInfer<ReduceIntoOptions<R>>,
): sycl.Event;
export function transformReduce<E extends number | bigint, R extends number | bigint>(
  queue: sycl.Queue,
  input: sycl.Array1<E>,
  transform: Transform<E, R>,
  options?: NoInfer<ReduceOptions<R>>,
): Promise<R>;
export function transformReduce(
  queue: sycl.Queue,
  input: sycl.Array1,
  transform: Transform,
  options: AnyOptions = {},
) {
  ensure(
    typeof transform === 'function',
    () => `The transform must be a function, not ${show(transform)}.`,
  );
  return submit(queue, input, transform, options);
}

function submit(
  queue: sycl.Queue,
  input: sycl.Array1,
  transform: Transform | undefined,
  options: AnyOptions,
): sycl.Event | Promise<number> {
  checkQueue(queue);
  const allowed = { combiner: 'any', identity: 'any', type: 'function', into: 'any' } as const;
  checkOptions(options, allowed, 'a reduction');
  const { combiner = 'plus', identity, type, into } = options;
  ensure(!into || !type, 'The option `into` has a type already, so `type` cannot be given too.');
  const source = elementOf(input, 'input');
  const element = into
    ? elementOf(into, 'option `into`')
    : elementOfType(type ?? defaultType(source, combiner, transform, queue.device));
  if (!transform) ensureSameKind(source, element);
  if (typeof combiner === 'function') identityOfFunction(element, identity);

  const launch = (result: sycl.Array1): sycl.Event =>
    queue.parallelFor(
      input.length,
      sycl.reduction(result, combiner, { identity, initializeToIdentity: true }),
      combineAll.with(input, transform),
    );
  if (into) return launch(into);
  using scratch = new Scratch(queue);
  const result = scratch.take(element.Array, 1);
  launch(result);
  return result.read().then(([value]) => value);
}

/** A type in which the result is what JavaScript's numbers would give, and does not wrap. */
function defaultType(
  source: Element,
  combiner: AnyOptions['combiner'],
  transform: Transform | undefined,
  device: sycl.Device,
): TypedArrayConstructor {
  const onBits = typeof combiner === 'string' && /^(bit|logical)/.test(combiner);
  if (holdsBigInts(source)) return source.Array;
  if (onBits && transform) return Int32Array;
  const grows = transform || typeof combiner === 'function' || /^(plus|mul)/.test(combiner!);
  if (!source.limits || !grows) return source.Array;
  ensure(
    device.has('fp64'),
    `${device.name} lacks the aspect fp64, in which integers are combined by default. Set the option \`type\`, such as to Int32Array, which wraps.`,
    'kernel_not_supported',
  );
  return Float64Array;
}

const combineAll = libraryKernel(
  'reduce',
  (i: number, total: sycl.Reducer, input: sycl.Array1, transform: Transform | undefined) =>
    total.combine(transform ? transform(input[i], i) : input[i]),
);
