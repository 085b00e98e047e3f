import type { Access, ArrayVariable, Expression, Kernel, Statement, Variable } from '../ir/nodes';
import { allCode, forEachStatement, targetOf } from '../ir/walk';

export function isGlobalAccess(statement: Statement): statement is Access {
  return 'array' in statement && statement.array.space === 'global';
}

/** The input that holds a global array's extent or stride, if it has one in that dimension. */
export function sizeInput(
  kernel: Kernel,
  { slot }: ArrayVariable,
  kind: 'extent' | 'stride',
  dimension: number,
): Variable | undefined {
  return kernel.inputs.find(
    ({ input }) => input!.kind === kind && input!.slot === slot && input!.dimension === dimension,
  );
}

/** Takes flat indices apart again. Lowering made each from one checked subscript per dimension. */
export function subscriptFinder(kernel: Kernel): (access: Access) => Expression[] {
  const definitions = new Map<Variable | undefined, Statement>();
  forEachStatement(allCode(kernel), (statement) => definitions.set(targetOf(statement), statement));
  const checkedIn = (expression: Expression): Expression[] => {
    if (expression.kind === 'operation') return expression.operands.flatMap(checkedIn);
    const definition =
      expression.kind === 'read' ? definitions.get(expression.variable) : undefined;
    if (definition?.kind === 'assign') return checkedIn(definition.value);
    return definition ? [expression] : [];
  };
  return ({ array, index }) => (sizeInput(kernel, array, 'extent', 1) ? checkedIn(index) : [index]);
}
