import { operation } from '../ir/build';
import type { Expression, Operation } from '../ir/nodes';

/** `FUSE(a, b, c)` is `a * b + c`, with one rounding where the processor has that instruction. */
export const FUSE_MACRO = [
  '#if defined __FMA__ || defined __ARM_FEATURE_FMA',
  '#define FUSE fmaf',
  '#else',
  '#define FUSE(a, b, c) ((a) * (b) + (c))',
  '#endif',
].join('\n');

/**
 * The operands of `FUSE` for an f32 sum with a product. The C compiler must not choose, because
 * it would fuse f64 too, and one expression might get two values in scalar and in vector code.
 */
export function fusedOperands({ operator, operands, type }: Operation): Expression[] | undefined {
  if (type !== 'f32' || (operator !== 'add' && operator !== 'sub')) return undefined;
  const side = operands.findLastIndex(
    (each) => each.kind === 'operation' && each.operator === 'mul',
  );
  if (side < 0) return undefined;
  const [a, b, c] = [...(operands[side] as Operation).operands, operands[1 - side]];
  if (operator === 'add') return [a, b, c];
  return side === 0 ? [a, b, operation('neg', type, c)] : [operation('neg', type, a), b, c];
}
