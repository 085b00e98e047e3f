import type { Element } from '../ir/elements';
import type { MachineType, Operator } from '../ir/nodes';

/** How one C-like language differs from the others. */
export interface Dialect {
  readonly types: Record<MachineType, string>;
  readonly helperQualifiers: string;
  readonly restrict: string;
  /** As f32 expressions. */
  readonly infinity: string;
  readonly nan: string;
  /** Of a nonzero u32. */
  readonly countLeadingZeros: string;
  /** f64 operations that must be spelled as calls so that they are never fused. */
  readonly unfusedF64: Partial<Record<Operator, string>>;
}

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
};

export function storageType(dialect: Dialect, element: Element): string {
  return NARROW_TYPES[element.name] ?? dialect.types[element.type];
}
