/** Guesses whether vectors are faster than scalars. */
import type { Lanes } from '../../analysis/lanes';
import type { Access, Expression, Statement, Variable } from '../../ir/nodes';
import { bodiesOf, expressionsOf } from '../../ir/walk';
import { costOfOperation } from './operations';

/** The estimate serves every processor, so it takes a middling width. */
const TYPICAL_LANES = 8;
const TYPICAL_ITERATIONS = 16;
/** In scalar operations: one on a whole vector, and for each lane, those that go lane by lane. */
const COST = { vector: 1.5, clamped: 6, gather: 5, scatter: 7 };

export class Estimate {
  /** The work for one item, run alone and run as a lane. */
  scalar = 0;
  vector = 0;
  /** Whether some access goes lane by lane. */
  scatters = false;
  private readonly clamped = new Set<Variable>();
  private readonly width: number;

  constructor(
    body: readonly Statement[],
    private readonly lanes: Lanes,
    width: number,
  ) {
    this.width = Math.min(width, TYPICAL_LANES);
    this.addBody(body, 1);
  }

  private add(weight: number, scalar: number, perVector: number): void {
    this.scalar += weight * scalar;
    this.vector += (weight * perVector) / this.width;
  }

  private addBody(body: readonly Statement[], weight: number): void {
    for (const statement of body) {
      for (const expression of expressionsOf(statement)) this.addExpression(expression, weight);
      if (statement.kind === 'assign' && this.isMostlyConsecutive(statement.value)) {
        this.clamped.add(statement.target);
      }
      if ('array' in statement) this.add(weight, 1, this.costOfAccess(statement));
      const repeats = statement.kind === 'loop' ? TYPICAL_ITERATIONS : 1;
      for (const nested of bodiesOf(statement)) this.addBody(nested, weight * repeats);
    }
  }

  private costOfAccess({ kind, index }: Access): number {
    if (kind !== 'atomic') {
      if (this.lanes.of(index) !== 'varying') return COST.vector;
      if (this.isMostlyConsecutive(index)) return COST.clamped;
    }
    this.scatters = true;
    return (kind === 'load' ? COST.gather : COST.scatter) * this.width;
  }

  private addExpression(expression: Expression, weight: number): void {
    if (expression.kind !== 'operation') return;
    const { cost, byLane } = costOfOperation(expression);
    const asVector = byLane ? (cost + COST.gather) * this.width : cost * COST.vector;
    this.add(weight, cost, this.lanes.of(expression) === 'varying' ? asVector : cost);
    for (const operand of expression.operands) this.addExpression(operand, weight);
  }

  /** An index that is clamped or wrapped at an array's ends. A gather notices that at run time. */
  private isMostlyConsecutive(expression: Expression): boolean {
    if (this.lanes.of(expression) === 'consecutive') return true;
    if (expression.kind === 'read') return this.clamped.has(expression.variable);
    if (expression.kind === 'constant') return false;
    const { operator, operands } = expression;
    const values = operator === 'select' ? operands.slice(1) : operands;
    const varying = values.filter((each) => this.lanes.of(each) !== 'uniform');
    return (
      (/^(add|min|max|abs|convert|select)$/.test(operator) ||
        (/^(sub|rem)$/.test(operator) && varying[0] === values[0])) &&
      (varying.length === 1 || operator === 'select') &&
      varying.every((each) => this.isMostlyConsecutive(each))
    );
  }
}
