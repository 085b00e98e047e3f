import type {
  Comparison,
  Constant,
  Expression,
  Operation,
  Operator,
  Read,
  Type,
  Variable,
} from './nodes';
import { COMPARISONS } from './nodes';

export function constant(value: number | boolean | bigint, type?: Type): Constant {
  type ??= typeof value === 'boolean' ? 'bool' : typeof value === 'bigint' ? 'bigint' : 'number';
  return { kind: 'constant', type, value };
}

export function read(variable: Variable): Read {
  return { kind: 'read', type: variable.type, variable };
}

export function operation(operator: Operator, type: Type, ...operands: Expression[]): Operation {
  return { kind: 'operation', type, operator, operands };
}

export function isComparison(operator: Operator): operator is Comparison {
  return (COMPARISONS as readonly Operator[]).includes(operator);
}

export function isFloat(type: Type): boolean {
  return type === 'f32' || type === 'f64';
}

export function isBig(type: Type): boolean {
  return type === 'bigint' || type === 'bigI64' || type === 'bigU64';
}

export function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}

/** Where each pass starts numbering what it adds, above every id that lowering hands out. */
export const FIRST_IDS = {
  shiftIds: 50_000_000,
  confineToWindows: 60_000_000,
  splitAtBarriers: 100_000_000,
  expandShuffles: 200_000_000,
  expandPrints: 300_000_000,
};
