import type {
  Expression,
  Kernel,
  Label,
  LogArgument,
  Read,
  Reduction,
  Statement,
  StatementOf,
  Variable,
} from './nodes';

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

/** Whether one of the statement's own expressions, or a part of one, passes the test. */
export function someExpression(
  statement: Statement,
  test: (expression: Expression) => boolean,
): boolean {
  const passes = (expression: Expression): boolean =>
    test(expression) || (expression.kind === 'operation' && expression.operands.some(passes));
  return expressionsOf(statement).some(passes);
}

/** A copy in which each read has been passed through `map`. */
export function mapReads(expression: Expression, map: (read: Read) => Expression): Expression {
  if (expression.kind === 'read') return map(expression);
  if (expression.kind === 'constant') return expression;
  return { ...expression, operands: expression.operands.map((each) => mapReads(each, map)) };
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

export function variablesReadIn(body: readonly Statement[]): Set<Variable> {
  const read = new Set<Variable>();
  forEachStatement(body, (statement) => {
    for (const variable of readsOf(statement)) read.add(variable);
  });
  return read;
}

export function countStatements(body: readonly Statement[]): number {
  let count = 0;
  forEachStatement(body, () => count++);
  return count;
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

/** The state of all the kernel's reductions. */
export function allState(kernel: Kernel): Reduction['state'] {
  return kernel.reductions.flatMap(({ state }) => state);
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

/** The breaks in `body` that leave it. */
export function breaksOutOf(body: readonly Statement[]): StatementOf<'break'>[] {
  const breaks: StatementOf<'break'>[] = [];
  const inner = new Set<Label>();
  forEachStatement(body, (statement) => {
    if (statement.kind === 'block') inner.add(statement.label);
    if (statement.kind === 'break' && !inner.has(statement.label)) breaks.push(statement);
  });
  return breaks;
}

/** The blocks outside `body` that it breaks out of. */
export function escapesOf(body: readonly Statement[]): Set<Label> {
  return new Set(breaksOutOf(body).map(({ label }) => label));
}

/** What the statements assign outside any `forEachItem`, leaving out accumulators. */
export function ownVariables(
  body: readonly Statement[],
  found = new Set<Variable>(),
): Set<Variable> {
  for (const statement of body) {
    const target = targetOf(statement);
    if (target && !target.storage) found.add(target);
    if (statement.kind === 'forEachItem') continue;
    for (const nested of bodiesOf(statement)) ownVariables(nested, found);
  }
  return found;
}

/** A copy of a printed value's form, whose scalars have been passed through `map` in order. */
export function mapScalars(
  argument: LogArgument,
  map: (scalar: LogArgument) => LogArgument,
): LogArgument {
  if (argument.kind === 'fixed') return argument;
  if (argument.kind === 'scalar') return map(argument);
  return {
    ...argument,
    fields: argument.fields.map(([key, field]) => [key, mapScalars(field, map)]),
  };
}
