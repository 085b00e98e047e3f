import type { Lanes } from '../../analysis/lanes';
import { isComparison, isFloat } from '../../ir/build';
import type { ArrayVariable, Expression, Operation, Variable } from '../../ir/nodes';
import { bare } from '../writer';
import { infixOf } from './operations';

/** The printer of the scalar code around the vectors. */
export interface ScalarText {
  name(thing: Variable | ArrayVariable): string;
  expression(expression: Expression): string;
}

/**
 * Prints values by their spread. A uniform one is a scalar and a varying one a vector. A
 * consecutive one is the value of lane 0, in 64 bits because that lane may be off and out of range.
 */
export class LaneExpressions {
  constructor(
    private readonly lanes: Lanes,
    private readonly scalar: ScalarText,
  ) {}

  variable(variable: Variable): string {
    return this.scalar.name(variable) + (this.lanes.ofVariable(variable) === 'varying' ? 'v' : '');
  }

  /** Of a uniform or consecutive integer. */
  firstLane(expression: Expression): string {
    if (expression.kind !== 'operation' || this.lanes.of(expression) === 'uniform') {
      return `(long long)${this.scalar.expression(expression)}`;
    }
    const operands = expression.operands.map((operand) => this.firstLane(operand));
    return `(${operands.join(expression.operator === 'add' ? ' + ' : ' - ')})`;
  }

  /** `unneeded` says that perhaps no work-item would have computed the value. */
  vector(expression: Expression, unneeded = false): string {
    const { type } = expression;
    const spread = this.lanes.of(expression);
    if (spread !== 'varying' && !(unneeded && mayBeUndefined(expression))) {
      return spread === 'uniform'
        ? `lanes_splat_${type}(${bare(this.scalar.expression(expression))})`
        : `lanes_from_${type}(${bare(this.firstLane(expression))})`;
    }
    if (expression.kind === 'read') return this.variable(expression.variable);
    return this.operation(expression as Operation, unneeded);
  }

  private operation(expression: Operation, unneeded: boolean): string {
    const { operator, operands } = expression;
    const { type } = operands[0];
    const fused = this.fused(expression, unneeded);
    if (fused) return fused;
    const lazy = /^(and|or|select)$/.test(operator);
    const texts = operands.map((each, k) => this.vector(each, unneeded || (lazy && k > 0)));
    const [a, b] = texts;
    const list = texts.map(bare).join(', ');
    switch (operator) {
      case 'and':
      case 'or':
        return `(${a} ${operator === 'and' ? '&' : '|'} ${b})`;
      case 'not':
      case 'bitNot':
        return `(~${a})`;
      case 'neg':
        return type === 'bigI64' ? `((v_bigI64)-(v_bigU64)${a})` : `(-${a})`;
      case 'select':
        return `lanes_select_${expression.type}(${list})`;
      case 'convert':
        if (expression.type === 'bool') return `lanes_mask(${a} != 0)`;
        return `lanes_convert(${type === 'bool' ? `-${a}` : bare(a)}, v_${expression.type})`;
    }
    const symbol = infixOf(expression);
    if (isComparison(operator)) {
      // True is -1.
      return `lanes_mask(${type === 'bool' ? `-${a} ${symbol} -${b}` : `${a} ${symbol} ${b}`})`;
    }
    return symbol ? `(${a} ${symbol} ${b})` : `lanes_${operator}_${type}(${list}, on)`;
  }

  /** An f32 sum with a product, as one operation. */
  private fused({ operator, operands, type }: Operation, unneeded: boolean): string | undefined {
    if (type !== 'f32' || (operator !== 'add' && operator !== 'sub')) return undefined;
    const side = operands.findLastIndex(
      (each) =>
        each.kind === 'operation' && each.operator === 'mul' && this.lanes.of(each) === 'varying',
    );
    if (side < 0) return undefined;
    const [a, b, c] = [...(operands[side] as Operation).operands, operands[1 - side]].map((each) =>
      this.vector(each, unneeded),
    );
    const terms = operator === 'add' ? [a, b, c] : side === 0 ? [a, b, `-${c}`] : [`-${a}`, b, c];
    return `lanes_fuse_f32(${terms.map(bare).join(', ')})`;
  }
}

/** Scalar integer arithmetic may overflow or trap where no work-item would have done it. */
function mayBeUndefined(expression: Expression): boolean {
  if (expression.kind !== 'operation') return false;
  const { operator, type, operands } = expression;
  const isRisky = !isFloat(type) && /^(add|sub|mul|neg|abs|div|rem|floorDiv)$/.test(operator);
  return isRisky || operands.some(mayBeUndefined);
}
