import type { ArrayView, Element, TypedArray } from '@tsycl/compiler';
import { SyclError } from '@tsycl/runtime';
import type { Dimensions } from './range';

/** Anything that a kernel indexes once: a typed array, a buffer, an accessor or device memory. */
export interface Array1<E = number> extends Iterable<E> {
  readonly length: number;
  [index: number]: E;
}

/** Any array of two dimensions, indexed as `a[row][column]`. */
export interface Array2<E = number> extends Iterable<Array1<E>> {
  readonly length: number;
  readonly [index: number]: Array1<E>;
}

/** Any array of three dimensions, of which the last is contiguous. */
export interface Array3<E = number> extends Iterable<Array2<E>> {
  readonly length: number;
  readonly [index: number]: Array2<E>;
}

export type ArrayOf<E, D extends Dimensions> = { 1: Array1<E>; 2: Array2<E>; 3: Array3<E> }[D];

export type ElementOf<T extends TypedArray> = T[number];

/** The view of a whole array with these extents. */
export function denseView(
  element: Element,
  extents: readonly number[],
  space: ArrayView['space'] = 'global',
): ArrayView {
  const strides = extents.map((_, d) => extents.slice(d + 1).reduce((a, b) => a * b, 1));
  return { element, space, extents, strides, writable: true };
}

/**
 * The base of what only kernels may index. A missing index would otherwise read as undefined, and
 * a store would add a property. The proxy is a prototype, so real properties never pass through it.
 */
export abstract class Indexable {
  abstract readonly length: number;

  /** @internal */
  protected abstract readonly hostIndexingAdvice: string;

  /** @internal */
  elementOnHost(_index: number): unknown {
    throw new SyclError('invalid', this.hostIndexingAdvice);
  }

  /** @internal */
  setElementOnHost(index: number, _value: unknown): void {
    this.elementOnHost(index);
  }

  *[Symbol.iterator](): Iterator<never> {
    for (let index = 0; index < this.length; index++) yield this.elementOnHost(index) as never;
  }
}

function isIndex(key: string | symbol): boolean {
  return typeof key === 'string' && String(Number(key)) === key;
}

Object.setPrototypeOf(
  Indexable.prototype,
  new Proxy(
    {},
    {
      get: (target, key, receiver: Indexable) =>
        isIndex(key) ? receiver.elementOnHost(Number(key)) : Reflect.get(target, key, receiver),
      set(target, key, value, receiver: Indexable) {
        if (!isIndex(key)) return Reflect.set(target, key, value, receiver);
        receiver.setElementOnHost(Number(key), value);
        return true;
      },
    },
  ),
);
