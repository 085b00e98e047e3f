import type { Lanes } from '../../analysis/lanes';
import { isComparison, isFloat } from '../../ir/build';
import type { ArrayVariable, Expression, Operation, Variable } from '../../ir/nodes';
import { fusedOperands } from '../c-multiply-add';
import { bare } from '../writer';
import { converted, maskAs, maskOf } from './conversions';
import { infixOf } from './operations';
import { ON, PART, PART_OFFSET } from './parts';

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
    readonly scalar: ScalarText,
    private readonly fastMath: boolean,
  ) {}

  variable(variable: Variable): string {
    return (
      this.scalar.name(variable) + (this.lanes.ofVariable(variable) === 'varying' ? `v${PART}` : '')
    );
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
        : `lanes_from_${type}(${bare(this.firstLane(expression))}${PART_OFFSET})`;
    }
    if (expression.kind === 'read') return this.variable(expression.variable);
    return this.operation(expression as Operation, unneeded);
  }

  private operation(expression: Operation, unneeded: boolean): string {
    const { operator, operands } = expression;
    const { type } = operands[0];
    const fused = fusedOperands(expression)?.map((each) => bare(this.vector(each, unneeded)));
    if (fused) return `lanes_fuse_f32(${fused.join(', ')})`;
    const radicand = this.fastMath && this.rootDividedBy(expression);
    if (radicand) {
      const [a, b] = [operands[0], radicand].map((each) => this.vector(each, unneeded));
      return `(${a} * lanes_inverseRoot_f32(${bare(b)}))`;
    }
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
        if (expression.type === 'bool') return maskOf(`${a} != 0`, type);
        if (type === 'bool') return converted(`-${maskAs(a, 'i32')}`, 'i32', expression.type);
        return converted(bare(a), type, expression.type);
    }
    const symbol = infixOf(expression);
    if (isComparison(operator)) {
      // True is -1.
      return maskOf(type === 'bool' ? `-${a} ${symbol} -${b}` : `${a} ${symbol} ${b}`, type);
    }
    return symbol ? `(${a} ${symbol} ${b})` : `lanes_${operator}_${type}(${list}, ${ON})`;
  }

  /** The `x` of an f32 `a / sqrt(x)`. */
  private rootDividedBy({ operator, type, operands: [, divisor] }: Operation): Expression | false {
    const isRoot = divisor?.kind === 'operation' && divisor.operator === 'sqrt';
    return operator === 'div' && type === 'f32' && isRoot && divisor.operands[0];
  }
}

/** Scalar integer arithmetic may overflow or trap where no work-item would have done it. */
function mayBeUndefined(expression: Expression): boolean {
  if (expression.kind !== 'operation') return false;
  const { operator, type, operands } = expression;
  const isRisky = !isFloat(type) && /^(add|sub|mul|neg|abs|div|rem|floorDiv)$/.test(operator);
  return isRisky || operands.some(mayBeUndefined);
}
