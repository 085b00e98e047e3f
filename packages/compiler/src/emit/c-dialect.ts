import type { Element } from '../ir/elements';
import type { AtomicOperator, MachineType, Operator } from '../ir/nodes';

/** How one C-like language differs from the others. */
export interface Dialect {
  readonly types: Record<MachineType, string>;
  readonly helperQualifiers: string;
  readonly restrict: string;
  /** Math functions take f32 under their own names, with no suffix. */
  readonly overloadsMath?: boolean;
  /** As f32 expressions. */
  readonly infinity: string;
  readonly nan: string;
  /** Of a nonzero u32. */
  readonly countLeadingZeros: string;
  /** f64 operations that must be spelled as calls so that they are never fused. */
  readonly unfusedF64: Partial<Record<Operator, string>>;
  /** What goes before the type of a pointer. */
  readonly addressSpaces?: Record<AtomicSpace, string>;
  /**
   * An expression of the pointer `p`, the value `a` and the expected value `e` that gives the old
   * value. Without one a loop is built on `compareExchange`, which `u32` and `bigU64` must have.
   */
  atomic(operator: AtomicOperator, type: MachineType, space: AtomicSpace): string | undefined;
  readonly fences: Record<'group' | 'device', string>;
}

export type AtomicSpace = 'global' | 'local';

export const C_TYPES: Dialect['types'] = {
  bool: 'bool',
  i32: 'int',
  u32: 'unsigned',
  i64: 'long long',
  f32: 'float',
  f64: 'double',
  bigI64: 'long long',
  bigU64: 'unsigned long long',
};

const NARROW_TYPES: Partial<Record<Element['name'], string>> = {
  i8: 'signed char',
  u8: 'unsigned char',
  clamped: 'unsigned char',
  i16: 'short',
  u16: 'unsigned short',
  f16: 'unsigned short',
};

/** What the name of a math function ends in, for operands of this type. */
export function mathSuffix(dialect: Dialect, type: MachineType): string {
  return type === 'f32' && !dialect.overloadsMath ? 'f' : '';
}

export function storageType(dialect: Dialect, element: Element): string {
  return NARROW_TYPES[element.name] ?? dialect.types[element.type];
}
