import { arrayViewOf } from '../capture/array-view';
import { ELEMENTS, type Element, type TypedArray } from '../ir/elements';
import { HALF } from './half';

/** Where the numbers of one element lie. An offset counts bytes from the enclosing struct. */
export type Layout =
  | Element['name']
  | { readonly bytes: number; readonly fields: readonly [string, number, Layout][] };

export function bytesOf(layout: Layout): number {
  return typeof layout === 'string' ? ELEMENTS[layout].bytes : layout.bytes;
}

/** The first of the widest types in the layout. Its size is the layout's alignment. */
export function widestOf(layout: Layout): Element {
  if (typeof layout === 'string') return ELEMENTS[layout];
  return layout.fields
    .map(([, , field]) => widestOf(field))
    .reduce((widest, next) => (next.bytes > widest.bytes ? next : widest));
}

/** Elements of a type that JavaScript has no typed array for, kept in an array that it has. */
export class PackedArray {
  readonly length: number;
  /** As text, on which compiled code can depend. */
  readonly layoutText: string;
  /** Here so that the compiler can reach it as it reaches all that it inlines. */
  readonly half = HALF;

  constructor(
    readonly layout: Layout,
    readonly data: object,
  ) {
    const { Array, bytes } = widestOf(layout);
    const view = arrayViewOf(data);
    if (view?.element.Array !== Array || view.extents.length !== 1) {
      throw new TypeError(
        `These elements need a ${Array.name}, or a one-dimensional buffer or accessor of that type.`,
      );
    }
    const stride = bytesOf(layout) / bytes;
    this.length = view.extents[0] / stride;
    this.layoutText = JSON.stringify(layout);
    if (Number.isInteger(this.length)) return;
    throw new RangeError(
      `An array of length ${view.extents[0]} is not a whole number of elements of length ${stride}.`,
    );
  }

  /** An array of zeros of this length, or of these values. */
  static of(layout: Layout, contents: number | Iterable<unknown>): PackedArray {
    const values = typeof contents === 'number' ? [] : [...contents];
    const length = typeof contents === 'number' ? contents : values.length;
    if (!Number.isSafeInteger(length) || length < 0) {
      throw new RangeError(`The length of an array must be a whole number, not ${length}.`);
    }
    const { Array, bytes } = widestOf(layout);
    const array = new PackedArray(layout, new Array((length * bytesOf(layout)) / bytes));
    values.forEach((value, index) => placeOf(array, index).set(value));
    return array;
  }

  *[Symbol.iterator](): Iterator<unknown> {
    for (let index = 0; index < this.length; index++) yield placeOf(this, index).get();
  }
}

interface Place {
  get(): unknown;
  set(value: unknown): void;
}

function placeOf({ layout, data, length }: PackedArray, index: number): Place {
  if (!ArrayBuffer.isView(data)) {
    throw new TypeError('Only a kernel can index this view. On the host, view a typed array.');
  }
  if (!Number.isInteger(index) || index < 0 || index >= length) {
    throw new RangeError(`Index ${index} is out of bounds for an array of length ${length}.`);
  }
  return placeAt(layout, data.buffer, data.byteOffset + index * bytesOf(layout));
}

/** A struct is read as an object whose fields stay in the array, so assigning to one stores it. */
function placeAt(layout: Layout, bytes: ArrayBufferLike, at: number): Place {
  if (typeof layout === 'string') {
    const cell: TypedArray = new ELEMENTS[layout].Array(bytes, at, 1);
    const isHalf = layout === 'f16';
    return {
      get: () => (isHalf ? HALF.decode(cell[0] as number) : cell[0]),
      set: (value) => (cell[0] = isHalf ? HALF.encode(value as number) : (value as number)),
    };
  }
  const places = layout.fields.map(
    ([key, offset, field]) => [key, placeAt(field, bytes, at + offset)] as const,
  );
  const define = (object: object, [key, place]: (typeof places)[number]): object =>
    Object.defineProperty(object, key, { ...place, enumerable: true });
  return {
    get: () => Object.seal(places.reduce(define, {})),
    set: (value) => {
      const fields = value as Record<string, unknown>;
      const missing = places.find(([key]) => fields[key] === undefined);
      if (missing) throw new TypeError(`The value lacks the field ${missing[0]}.`);
      for (const [key, place] of places) place.set(fields[key]);
    },
  };
}

function isIndex(key: string | symbol): boolean {
  return typeof key === 'string' && String(Number(key)) === key;
}

// As a prototype, the proxy sees only the keys that are not real properties.
Object.setPrototypeOf(
  PackedArray.prototype,
  new Proxy(
    {},
    {
      get: (target, key, array: PackedArray) =>
        isIndex(key) ? placeOf(array, Number(key)).get() : Reflect.get(target, key, array),
      set(target, key, value, array: PackedArray) {
        if (!isIndex(key)) return Reflect.set(target, key, value, array);
        placeOf(array, Number(key)).set(value);
        return true;
      },
    },
  ),
);
