import { constant, convert, NO_ID, operation, read } from '../ir/build';
import type { Expression, Kernel, Operator, Span, Statement, Variable } from '../ir/nodes';
import { allState, mapBodies } from '../ir/walk';

const ZERO = constant(0, 'f32');

/**
 * A sum of f32s that is combined in a loop has an f64 accumulator. Where f64 is emulated, an item
 * adds up its terms by Kahan's method instead, and touches the accumulator only at its end.
 */
export function compensateSums(kernel: Kernel): Kernel {
  let { body } = kernel;
  for (const { accumulator } of allState(kernel)) {
    if (accumulator.type === 'f64' && body.length > 0) body = compensated(body, accumulator);
  }
  return { ...kernel, body };
}

function compensated(body: Statement[], accumulator: Variable): Statement[] {
  const [sum, lost, term, next] = ['sum', 'lost', 'term', 'next'].map((name): Variable => ({
    id: NO_ID,
    name,
    type: 'f32',
  }));
  const f32 = (operator: Operator, ...operands: Expression[]): Expression =>
    operation(operator, 'f32', ...operands);

  function add(span: Span, value: Expression): Statement[] {
    const isFinite = operation('lt', 'bool', f32('abs', read(next)), constant(Infinity, 'f32'));
    const error = f32('sub', read(term), f32('sub', read(next), read(sum)));
    return assignments(span, [
      [term, f32('add', value, read(lost))],
      [next, f32('add', read(sum), read(term))],
      [lost, f32('select', isFinite, error, ZERO)],
      [sum, read(next)],
    ]);
  }

  const rewrite = (statements: Statement[]): Statement[] =>
    statements.flatMap((statement) => {
      const value =
        statement.kind === 'assign' && statement.target === accumulator && termOf(statement.value);
      return value ? add(statement.span, value) : mapBodies(statement, rewrite);
    });

  const { span } = body[0];
  const total = [sum, lost].reduce<Expression>(
    (rest, part) => operation('add', 'f64', rest, convert(read(part), 'f64')),
    read(accumulator),
  );
  return [
    ...assignments(span, [
      [sum, ZERO],
      [lost, ZERO],
    ]),
    ...rewrite(body),
    ...assignments(span, [[accumulator, total]]),
  ];
}

/** The f32 that `value` adds to the accumulator. */
function termOf(value: Expression): Expression | undefined {
  if (value.kind !== 'operation' || value.operator !== 'add') return undefined;
  const [, term] = value.operands;
  if (term.kind === 'constant') return constant(Math.fround(term.value as number), 'f32');
  const inner = term.kind === 'operation' && term.operator === 'convert' && term.operands[0];
  return convert(inner || term, 'f32');
}

function assignments(span: Span, pairs: [Variable, Expression][]): Statement[] {
  return pairs.map(([target, value]) => ({ kind: 'assign', span, target, value }));
}
