/** The kernarg segment: a kernel's arguments, laid out as a C struct. */
import type { TypedArray } from '@tsycl/compiler';
import type { ScalarType } from '@tsycl/sycl';
import { show } from '@tsycl/sycl/internal';
import { VALUE_SIZES } from '@tsycl/ur';
import { addressOf, type Memory } from './address-space';
import { checkArgument, fitted } from './arguments';

/** One field of a kernarg segment. */
export interface KernargField {
  readonly name: string;
  /** A `groupOffset` is where a `__local` pointer of OpenCL C starts in the group segment. */
  readonly kind: 'address' | 'value' | 'groupOffset';
  /** Of the field itself, so `u64` for an address. */
  readonly type: ScalarType;
  readonly offset: number;
  readonly size: number;
}

/** What a dispatch needs to know of a kernel. It is plain data, which any thread can be sent. */
export interface KernelSymbol {
  readonly name: string;
  readonly kernelObject: bigint;
  readonly kernargSegmentSize: number;
  readonly kernargSegmentAlignment: number;
  /** The kernel's own group memory, without any that a dispatch adds. */
  readonly groupSegmentSize: number;
  readonly privateSegmentSize: number;
  readonly parameters: readonly KernargField[];
}

/** For an address: memory, or a BigInt. */
export type KernargValue = Memory | bigint | number;

/** @internal */
export type FieldDeclaration = Pick<KernargField, 'name' | 'kind' | 'type'>;

const ACCESSORS = {
  i8: 'Int8',
  u8: 'Uint8',
  i16: 'Int16',
  u16: 'Uint16',
  i32: 'Int32',
  u32: 'Uint32',
  i64: 'BigInt64',
  u64: 'BigUint64',
  f32: 'Float32',
  f64: 'Float64',
} as const;

/** @internal */
export function layOut(fields: readonly FieldDeclaration[]): KernargField[] {
  let end = 0;
  return fields.map(({ name, kind, type }) => {
    const size = VALUE_SIZES[type];
    const offset = Math.ceil(end / size) * size;
    end = offset + size;
    return Object.freeze({ name, kind, type, offset, size });
  });
}

/** @internal */
export function readKernargs(symbol: KernelSymbol, view: DataView): (number | bigint)[] {
  return symbol.parameters.map(({ type, offset }) => view[`get${ACCESSORS[type]}`](offset, true));
}

/** Writes a value for each of the symbol's parameters at the start of `target`. */
export function writeKernargs(
  symbol: KernelSymbol,
  target: TypedArray,
  args: readonly KernargValue[],
): void {
  checkSymbol(symbol);
  const { name, kernargSegmentSize } = symbol;
  checkArgument(
    ArrayBuffer.isView(target) && target.byteLength >= kernargSegmentSize,
    () =>
      `The kernargs of ${name} need a typed array of ${kernargSegmentSize} bytes, not ${show(target)}.`,
  );
  storeKernargs(symbol, new DataView(target.buffer), target.byteOffset, fitKernargs(symbol, args));
}

/**
 * What each field is to hold.
 * @internal
 */
export function fitKernargs(
  { name, parameters }: KernelSymbol,
  args: readonly KernargValue[],
): (number | bigint)[] {
  checkArgument(
    Array.isArray(args) && args.length === parameters.length,
    () =>
      `${name} takes a list of ${parameters.length} kernargs (${parameters.map((each) => each.name).join(', ')}), not ${show(args)}.`,
  );
  return parameters.map((field, k) => {
    const given: KernargValue = args[k];
    if (field.type === 'u64' && typeof given === 'object') return addressOf(given);
    checkArgument(
      field.kind !== 'address' || typeof given === 'bigint',
      () => `The kernarg ${field.name} of ${name} is memory or its address, not ${show(given)}.`,
    );
    return fitted(field.type, given, `The kernarg ${field.name} of ${name}`);
  });
}

/** @internal */
export function storeKernargs(
  { parameters }: KernelSymbol,
  view: DataView,
  start: number,
  values: readonly (number | bigint)[],
): void {
  parameters.forEach(({ type, offset }, k) =>
    view[`set${ACCESSORS[type]}`](start + offset, values[k] as never, true),
  );
}

/** @internal */
export function checkSymbol(symbol: KernelSymbol): void {
  checkArgument(
    typeof symbol?.kernelObject === 'bigint' && Array.isArray(symbol.parameters),
    () => `Expected a kernel's symbol, as getSymbol() gives, not ${show(symbol)}.`,
  );
}
