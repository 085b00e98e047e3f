import type { Expression, Kernel, Statement, Variable } from './nodes';

export function bodiesOf(statement: Statement): Statement[][] {
  if (statement.kind === 'if') return [statement.then, statement.otherwise];
  return 'body' in statement ? [statement.body] : [];
}

/** A copy whose nested statement lists have been passed through `map`. */
export function mapBodies(
  statement: Statement,
  map: (body: Statement[]) => Statement[],
): Statement {
  if (statement.kind === 'if') {
    return { ...statement, then: map(statement.then), otherwise: map(statement.otherwise) };
  }
  return 'body' in statement ? { ...statement, body: map(statement.body) } : statement;
}

const EXPRESSION_FIELDS = ['condition', 'index', 'value', 'extent', 'expected'] as const;
type ExpressionFields = Partial<Record<(typeof EXPRESSION_FIELDS)[number], Expression>> & {
  details?: Expression[];
};

/** The statement's own expressions, without those of nested statements. */
export function expressionsOf(statement: Statement): Expression[] {
  const fields = statement as ExpressionFields;
  const expressions = [...(fields.details ?? [])];
  for (const name of EXPRESSION_FIELDS) if (fields[name]) expressions.push(fields[name]);
  return expressions;
}

export function mapExpressions(
  statement: Statement,
  map: (expression: Expression) => Expression,
): Statement {
  const copy = { ...statement } as Statement & ExpressionFields;
  for (const name of EXPRESSION_FIELDS) if (copy[name]) copy[name] = map(copy[name]);
  if (copy.details) copy.details = copy.details.map(map);
  return copy;
}

export function targetOf(statement: Statement): Variable | undefined {
  return 'target' in statement ? statement.target : undefined;
}

/** Visits statements in program order, each before those nested in it. */
export function forEachStatement(
  body: readonly Statement[],
  visit: (statement: Statement) => void,
): void {
  for (const statement of body) {
    visit(statement);
    for (const nested of bodiesOf(statement)) forEachStatement(nested, visit);
  }
}

export function someStatement(
  body: readonly Statement[],
  test: (statement: Statement) => boolean,
): boolean {
  return body.some(
    (statement) =>
      test(statement) || bodiesOf(statement).some((nested) => someStatement(nested, test)),
  );
}

export function contains(body: readonly Statement[], ...kinds: Statement['kind'][]): boolean {
  return someStatement(body, (statement) => kinds.includes(statement.kind));
}

export function forEachExpression(
  expression: Expression,
  visit: (expression: Expression) => void,
): void {
  visit(expression);
  if (expression.kind !== 'operation') return;
  for (const operand of expression.operands) forEachExpression(operand, visit);
}

/** The variables that the statement's own expressions read. */
export function readsOf(statement: Statement): Variable[] {
  const variables: Variable[] = [];
  for (const root of expressionsOf(statement)) {
    forEachExpression(root, (expression) => {
      if (expression.kind === 'read') variables.push(expression.variable);
    });
  }
  return variables;
}

/** How many statements assign each variable. */
export function countAssignments(body: readonly Statement[]): Map<Variable, number> {
  const counts = new Map<Variable, number>();
  forEachStatement(body, (statement) => {
    const target = targetOf(statement);
    if (target) counts.set(target, (counts.get(target) ?? 0) + 1);
  });
  return counts;
}

/** The kernel's top-level statements, with those of its reductions. */
export function allCode(kernel: Kernel): Statement[] {
  return kernel.body.concat(
    ...kernel.reductions.flatMap(({ reset, merge, finish }) => [reset, merge, finish]),
  );
}

/** A copy whose body and reduction code have been passed through `map`. */
export function mapCode(kernel: Kernel, map: (body: Statement[]) => Statement[]): Kernel {
  return {
    ...kernel,
    body: map(kernel.body),
    reductions: kernel.reductions.map((reduction) => ({
      ...reduction,
      reset: map(reduction.reset),
      merge: map(reduction.merge),
      finish: map(reduction.finish),
    })),
  };
}
