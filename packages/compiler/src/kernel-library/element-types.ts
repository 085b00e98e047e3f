import { ELEMENTS, type TypedArray, type TypedArrayConstructor } from '../ir/elements';
import { bytesOf, PackedArray, widestOf, type Layout } from './packed-array';

/** An array of structs or of f16s, for kernels and for the host. */
export interface ElementArray<T, Data = TypedArray> extends Iterable<T> {
  readonly length: number;
  /** What holds the bytes. */
  readonly data: Data;
  [index: number]: T;
}

/** A type of element that JavaScript has no typed array for. */
export interface ElementType<T> {
  /** The size of one element, with its padding. */
  readonly bytes: number;
  /** The type of array that holds these elements. */
  readonly Array: TypedArrayConstructor;
  /** How many of that array's elements each takes. */
  readonly stride: number;
  /** A new array of zeros of this length, or of these values. */
  array(contents: number | Iterable<T>): ElementArray<T>;
  /** The same memory, as elements of this type. `data` may be a buffer, an accessor or USM. */
  view<Data extends { readonly length: number }>(data: Data): ElementArray<T, Data>;
}

/** An element type with C's layout, as `struct` makes it. */
export interface StructType<T> extends ElementType<T> {
  /** In bytes. */
  readonly offsets: { readonly [Key in keyof T]: number };
}

type FieldType = Exclude<keyof typeof ELEMENTS, 'clamped'> | ElementType<unknown>;
type ValueOf<Field> = Field extends 'i64' | 'u64'
  ? bigint
  : Field extends { array(contents: never): ElementArray<infer T> }
    ? T
    : number;

const layouts = new WeakMap<object, Layout>();

function elementType<T>(layout: Layout): ElementType<T> {
  const bytes = bytesOf(layout);
  const widest = widestOf(layout);
  const type: ElementType<T> = {
    bytes,
    Array: widest.Array,
    stride: bytes / widest.bytes,
    array: (contents) => PackedArray.of(layout, contents) as never,
    view: (data) => new PackedArray(layout, data) as never,
  };
  layouts.set(type, layout);
  return type;
}

/** Half-precision storage. Loads widen, and stores round to nearest. */
export const f16 = elementType<number>('f16');

/** Declares a struct with C's layout: fields in order, each aligned to its own size. */
export function struct<const Fields extends Record<string, FieldType>>(
  fields: Fields,
): StructType<{ -readonly [Key in keyof Fields]: ValueOf<Fields[Key]> }> {
  let end = 0;
  const alignedFor = (layout: Layout): number => {
    const { bytes } = widestOf(layout);
    return Math.ceil(end / bytes) * bytes;
  };
  const placed = Object.entries(fields).map(([key, type]): [string, number, Layout] => {
    const layout = layoutOfField(key, type);
    const offset = alignedFor(layout);
    end = offset + bytesOf(layout);
    return [key, offset, layout];
  });
  if (placed.length === 0) throw new TypeError('A struct needs at least one field.');
  const layout = { fields: placed, bytes: alignedFor({ fields: placed, bytes: end }) };
  const offsets = Object.fromEntries(placed.map(([key, offset]) => [key, offset]));
  return Object.assign(elementType(layout), { offsets }) as never;
}

function layoutOfField(key: string, type: FieldType): Layout {
  const names = Object.keys(ELEMENTS).filter((name) => name !== 'clamped');
  const layout = typeof type === 'string' ? names.includes(type) && type : layouts.get(type);
  if (layout) return layout;
  throw new TypeError(`The field ${key} must be a struct or one of ${names.join(', ')}.`);
}
