import type { MachineType } from './nodes';

export type NumberArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array;

/** The arrays that a kernel can index and a buffer can hold. */
export type TypedArray = NumberArray | BigInt64Array | BigUint64Array;

/** The class of a typed array, such as `Float32Array`. */
export interface TypedArrayConstructor<T extends TypedArray = TypedArray> {
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
  readonly prototype: T;
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
}

/** The type of an array's elements. */
export interface Element {
  readonly name:
    'i8' | 'u8' | 'clamped' | 'i16' | 'u16' | 'i32' | 'u32' | 'f16' | 'f32' | 'f64' | 'i64' | 'u64';
  readonly Array: TypedArrayConstructor;
  readonly bytes: number;
  /** The type that a load gives. */
  readonly type: MachineType;
  /** The least and greatest value, for the integers that JavaScript reads as numbers. */
  readonly limits?: readonly [number, number];
}

function element(
  name: Element['name'],
  Array: TypedArrayConstructor,
  type: MachineType,
  limits?: [number, number],
): Element {
  return { name, Array, bytes: Array.BYTES_PER_ELEMENT, type, limits };
}

export const ELEMENTS = {
  i8: element('i8', Int8Array, 'i32', [-128, 127]),
  u8: element('u8', Uint8Array, 'i32', [0, 255]),
  clamped: element('clamped', Uint8ClampedArray, 'i32', [0, 255]),
  i16: element('i16', Int16Array, 'i32', [-32768, 32767]),
  u16: element('u16', Uint16Array, 'i32', [0, 65535]),
  i32: element('i32', Int32Array, 'i32', [-(2 ** 31), 2 ** 31 - 1]),
  u32: element('u32', Uint32Array, 'u32', [0, 2 ** 32 - 1]),
  /** Loads and stores move its bits, which lowering converts. */
  f16: element('f16', Uint16Array, 'i32', [0, 65535]),
  f32: element('f32', Float32Array, 'f32'),
  f64: element('f64', Float64Array, 'f64'),
  i64: element('i64', BigInt64Array, 'bigI64'),
  u64: element('u64', BigUint64Array, 'bigU64'),
} satisfies Record<Element['name'], Element>;

// Names, unlike constructors, are the same in every realm (jest runs tests in one of its own).
const byArrayName = new Map(
  Object.values(ELEMENTS)
    .filter(({ name }) => name !== 'f16')
    .map((entry) => [entry.Array.name, entry]),
);

export function elementOfArray(value: unknown): Element | undefined {
  return ArrayBuffer.isView(value)
    ? byArrayName.get((value as TypedArray)[Symbol.toStringTag])
    : undefined;
}

export function elementOfConstructor(value: unknown): Element | undefined {
  return typeof value === 'function' && 'BYTES_PER_ELEMENT' in value
    ? byArrayName.get(value.name)
    : undefined;
}

/** The element that holds a value of each type in memory. An `i64` has the bits of its BigInt. */
export const CARRIERS: Record<MachineType, Element> = {
  bool: ELEMENTS.i32,
  i32: ELEMENTS.i32,
  u32: ELEMENTS.u32,
  i64: ELEMENTS.i64,
  f32: ELEMENTS.f32,
  f64: ELEMENTS.f64,
  bigI64: ELEMENTS.i64,
  bigU64: ELEMENTS.u64,
};
