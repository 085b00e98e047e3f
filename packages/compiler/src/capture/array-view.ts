import { elementOfArray, type Element, type TypedArray } from '../ir/elements';

/** The key under which an accessor, a buffer or device memory tells the compiler what it is. */
export const ARRAY_VIEW: unique symbol = Symbol.for('tsycl.arrayView');

export interface ArrayView {
  readonly element: Element;
  readonly space: 'global' | 'local';
  readonly extents: readonly number[];
  /** In elements. The last is 1. */
  readonly strides: readonly number[];
  readonly writable: boolean;
}

export function arrayViewOf(value: unknown): ArrayView | undefined {
  const element = elementOfArray(value);
  if (element) {
    const extents = [(value as TypedArray).length];
    return { element, space: 'global', extents, strides: [1], writable: true };
  }
  return (value as { [ARRAY_VIEW]?: ArrayView } | null | undefined)?.[ARRAY_VIEW];
}
