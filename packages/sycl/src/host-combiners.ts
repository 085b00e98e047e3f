/** A reduction's combiners, for values that are on the host. */
import { elementOfArray, type ReductionOperator, type TypedArray } from '@tsycl/compiler';

export type Combiner = ReductionOperator | ((a: never, b: never) => unknown);
type Operation = (a: number, b: number) => unknown;

// All but four are also right for BigInts, which TypeScript cannot express.
const ON_NUMBERS: Record<ReductionOperator, Operation> = {
  plus: (a, b) => a + b,
  multiplies: (a, b) => a * b,
  minimum: Math.min,
  maximum: Math.max,
  bitAnd: (a, b) => a & b,
  bitOr: (a, b) => a | b,
  bitXor: (a, b) => a ^ b,
  logicalAnd: (a, b) => (a && b ? 1 : 0),
  logicalOr: (a, b) => (a || b ? 1 : 0),
};

const ON_BIGINTS: typeof ON_NUMBERS = {
  ...ON_NUMBERS,
  minimum: (a, b) => (a < b ? a : b),
  maximum: (a, b) => (a > b ? a : b),
  logicalAnd: (a, b) => (a && b ? 1n : 0n),
  logicalOr: (a, b) => (a || b ? 1n : 0n),
};

/** Combines each element of `other` into that of `total`, as a kernel's reduction would. */
export function combineInto(total: TypedArray, other: TypedArray, combiner: Combiner): void {
  const operation =
    typeof combiner === 'function' ? (combiner as Operation) : builtInCombiner(combiner, total);
  for (let k = 0; k < total.length; k++) {
    total[k] = operation(total[k] as number, other[k] as number) as number;
  }
}

/** For elements of the array's type. */
export function builtInCombiner(operator: ReductionOperator, array: TypedArray): Operation {
  const { name } = elementOfArray(array)!;
  // A product of 32-bit integers would lose its low bits past 2^53.
  if (operator === 'multiplies' && (name === 'i32' || name === 'u32')) return Math.imul;
  return (name === 'i64' || name === 'u64' ? ON_BIGINTS : ON_NUMBERS)[operator];
}
