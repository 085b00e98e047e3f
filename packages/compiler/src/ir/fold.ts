import { constant } from './build';
import type { Constant, Expression, Operator } from './nodes';

// The arithmetic ones are also right for BigInts, which TypeScript cannot express.
const EVALUATORS: Partial<Record<Operator, (a: number, b: number) => Constant['value']>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  pow: (a, b) => a ** b,
  neg: (a) => -a,
  bitAnd: (a, b) => a & b,
  bitOr: (a, b) => a | b,
  bitXor: (a, b) => a ^ b,
  bitNot: (a) => ~a,
  shl: (a, b) => a << b,
  // A left operand past 2^31 can only have come through `toUint32`.
  shr: (a, b) => (typeof a === 'number' && a > 0 ? a >>> b : a >> b),
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  not: (a) => !a,
  truthy: Boolean,
  isWhole: Number.isInteger,
  toNumber: (a) => Number(a),
  toInt32: (a) => a | 0,
  toUint32: (a) => a >>> 0,
};

/** Evaluates an operation on constants as JavaScript does. */
export function fold(operator: Operator, operands: readonly Expression[]): Constant | undefined {
  if (!operands.every((operand) => operand.kind === 'constant')) return undefined;
  const values = operands.map((operand) => operand.value);
  const right = values[1];
  // These would throw, or make a BigInt of any size.
  if (typeof right === 'bigint' && /^(div|rem|pow|shl|shr)$/.test(operator)) {
    if (right <= 0n || right > 64n) return undefined;
  }
  const evaluate = EVALUATORS[operator] ?? Math[operator as 'max'];
  if (!evaluate) return undefined;
  const result = evaluate(...(values as [number, number]));
  const tooWide = typeof result === 'bigint' && (result >= 2n ** 128n || result <= -(2n ** 128n));
  return tooWide ? undefined : constant(result);
}
