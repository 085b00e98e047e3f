import { constant, isComparison, operation } from '../ir/build';
import {
  MIRRORED,
  type Comparison,
  type Expression,
  type Kernel,
  type Statement,
} from '../ir/nodes';
import { mapBodies, mapCode, mapExpressions } from '../ir/walk';

/**
 * An f32 meets a whole constant such as 1e30 in f64, which is slow where f64 is emulated. The constant's
 * nearest f32 gives the same answer, once the comparison allows for the side that it lies on.
 */
export function narrowComparisons(kernel: Kernel): Kernel {
  const rewrite = (body: Statement[]): Statement[] =>
    body.map((statement) => mapBodies(mapExpressions(statement, narrowed), rewrite));
  return mapCode(kernel, rewrite);
}

function narrowed(expression: Expression): Expression {
  if (expression.kind !== 'operation') return expression;
  const { operator } = expression;
  const operands = expression.operands.map(narrowed);
  const [a, b] = operands;
  const inF32 =
    isComparison(operator) && (against(operator, a, b) ?? against(MIRRORED[operator], b, a));
  return inF32 || { ...expression, operands };
}

function against(
  operator: Comparison,
  wide: Expression,
  limit: Expression,
): Expression | undefined {
  if (limit.kind !== 'constant' || limit.type !== 'f64' || wide.kind !== 'operation') return;
  const [value] = wide.operands;
  if (wide.operator !== 'convert' || value.type !== 'f32') return;
  const exact = limit.value as number;
  const nearest = Math.fround(exact);
  // A device may treat a subnormal as zero, which it must not equal.
  if (!(Math.abs(nearest) >= 2 ** -126) || nearest === exact) return;
  if (operator === 'eq' || operator === 'ne') return constant(operator === 'ne');
  const [less, greater] = nearest > exact ? (['lt', 'ge'] as const) : (['le', 'gt'] as const);
  return operation(operator[0] === 'l' ? less : greater, 'bool', value, constant(nearest, 'f32'));
}
