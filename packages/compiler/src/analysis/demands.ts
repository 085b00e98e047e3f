import { isComparison } from '../ir/build';
import type { Expression, Kernel, Operation, Statement, Variable } from '../ir/nodes';
import { allCode, expressionsOf } from '../ir/walk';
import { Kind, ROUNDINGS, type Kinds } from './kinds';
import { Worklist } from './worklist';

/** What the uses of each value ask of it, found by working back from those uses. */
export class Demands {
  /** Values that are used as integers. The others are only ever used as reals. */
  readonly exact = new Set<Expression | Variable>();
  /** Variables whose range may decide a bounds check. */
  readonly ranged = new Set<Variable>();
  private readonly worklist: Worklist;

  constructor(
    kernel: Kernel,
    private readonly kinds: Kinds,
  ) {
    this.worklist = new Worklist(allCode(kernel), 'backwards', (statement) =>
      'target' in statement ? [statement.target] : [],
    );
    this.worklist.run((statement) => this.visitStatement(statement));
  }

  private demand(demanded: Set<Expression | Variable>, variable: Variable): void {
    if (demanded.has(variable)) return;
    demanded.add(variable);
    this.worklist.changed(variable);
  }

  private visitStatement(statement: Statement): void {
    if (statement.kind === 'shuffle') this.visit(statement.index, true, true);
    if (statement.kind === 'assign' || statement.kind === 'shuffle') {
      const { target, value } = statement;
      const kind = this.kinds.ofVariable(target);
      const exact = kind === Kind.Double || (kind <= Kind.Ratio && this.exact.has(target));
      return this.visit(value, exact, this.ranged.has(target));
    }
    for (const expression of expressionsOf(statement)) {
      const isIndex =
        statement.kind === 'checkIndex' || ('index' in statement && expression === statement.index);
      const keepsAllDigits =
        statement.kind === 'print' ||
        ('array' in statement && statement.array.element.name === 'f64');
      this.visit(expression, isIndex || (keepsAllDigits && this.isIntegral(expression)), isIndex);
    }
  }

  private visit(expression: Expression, exact: boolean, ranged: boolean): void {
    if (expression.kind === 'constant') return;
    const kind = this.kinds.of(expression);
    exact ||= expression.kind === 'operation' && this.couldCancel(expression);
    if (exact) this.exact.add(expression);
    if (expression.kind === 'read') {
      if (exact) this.demand(this.exact, expression.variable);
      if (ranged && kind <= Kind.Ratio) this.demand(this.ranged, expression.variable);
      return;
    }
    const { operator, operands } = expression;
    const operandsExact = this.needsExactOperands(expression, exact);
    const operandsRanged = isComparison(operator)
      ? operandsExact && operands.every((operand) => operand.kind !== 'constant')
      : ranged && kind <= Kind.Ratio && operator !== 'imul';
    for (const operand of operands) this.visit(operand, operandsExact, operandsRanged);
  }

  /** Integer sums and remainders stay exact even on their way to a real, where they could stall. */
  private couldCancel(operation: Operation): boolean {
    const { operator } = operation;
    if (operator === 'rem') return this.kinds.of(operation) <= Kind.Integer;
    return (operator === 'add' || operator === 'sub') && this.isIntegral(operation);
  }

  private isIntegral(expression: Expression): boolean {
    const kind = this.kinds.of(expression);
    return kind === Kind.Literal || kind === Kind.Integer;
  }

  private needsExactOperands(operation: Operation, exact: boolean): boolean {
    const { operator, operands } = operation;
    const widest: Kind = Math.max(...operands.map((operand) => this.kinds.of(operand)));
    if (widest >= Kind.Double) return true;
    if (operator === 'toF32') return false;
    if (/^(to|bit|sh|imul|clz32)/.test(operator)) return true;
    if (operation.type === 'bool') {
      const againstConstant = operands.some((operand) => operand.kind === 'constant');
      return widest <= (againstConstant ? Kind.Integer : Kind.Ratio);
    }
    if (ROUNDINGS.has(operator) && widest === Kind.Ratio) return true;
    return exact && widest <= Kind.Ratio && this.kinds.of(operation) <= Kind.Ratio;
  }
}
