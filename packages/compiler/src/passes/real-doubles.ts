import { Kind } from '../analysis/kinds';
import type { Target } from '../image';
import type { Expression, Kernel, Operator, Span } from '../ir/nodes';
import { MATH_FUNCTIONS } from '../ir/nodes';
import { allCode, forEachStatement, someExpression } from '../ir/walk';
import { Refusal } from '../refusal';
import type { Analyses } from './machine-expressions';
import { removeUnused } from './simplify';

const INEXACT: ReadonlySet<Operator> = new Set([
  ...(['add', 'sub', 'mul', 'div', 'rem', 'pow'] as const),
  ...MATH_FUNCTIONS,
]);

export function emulatesF64({ format }: Target): boolean {
  return format === 'wgsl';
}

export function lacksF64(span: Span): Refusal {
  return new Refusal(
    span,
    'This needs f64, and the device lacks the fp64 aspect.',
    "Use Float32Arrays, or set the option precision: 'f32'.",
    'kernel_not_supported',
  );
}

/**
 * For a device that emulates f64 to keep integers exact. Real arithmetic would be tens of times
 * slower that way than in f32, so a source-level kernel that asks for it is refused.
 */
export function refuseRealDoubles(kernel: Kernel, analyses: Analyses): void {
  forEachStatement(allCode(kernel), (statement) => {
    if ('array' in statement && statement.array.element.name === 'f64')
      throw lacksF64(statement.span);
  });
  // A value that only sizes an array, for one, is never computed on the device.
  forEachStatement(allCode(removeUnused(kernel)), (statement) => {
    if (someExpression(statement, (each) => isRealDouble(each, analyses)))
      throw lacksF64(statement.span);
  });
}

function isRealDouble(expression: Expression, { kinds, precision, demands }: Analyses): boolean {
  if (expression.kind !== 'operation') return false;
  const { operator, operands } = expression;
  if (operator === 'toF64') return true;
  const kind = kinds.of(expression);
  if (kind === Kind.Real) return precision === 'f64' && INEXACT.has(operator);
  const isRoot = kind === Kind.Ratio && operator === 'pow' && kinds.of(operands[1]) === Kind.Ratio;
  return isRoot && (precision === 'f64' || demands.exact.has(expression));
}
