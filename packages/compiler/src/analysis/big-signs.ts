import type { Expression, Kernel, Operation, Statement, Variable } from '../ir/nodes';
import { allCode, readsOf, targetOf } from '../ir/walk';
import { Kind, type Kinds } from './kinds';
import type { Ranges } from './ranges';
import { Worklist } from './worklist';

/** A set of the bits below. With none, a BigInt is from 0 up to 2^63, which both types hold. */
type Traits = number;

const MAY_BE_NEGATIVE = 1;
const MAY_PASS_INT64 = 2;
/** It comes from a BigInt64Array or from `asIntN`, so signed arithmetic on it wraps to that type. */
const WRAPS_AS_INT64 = 4;

const ANYTHING = MAY_BE_NEGATIVE | MAY_PASS_INT64;
const INT64 = MAY_BE_NEGATIVE | WRAPS_AS_INT64;

/** Finds the BigInts that their type may misread, such as a difference of two unsigned ones. */
export class BigSigns {
  private readonly variables = new Map<Variable, Traits>();

  constructor(
    kernel: Kernel,
    private readonly kinds: Kinds,
    private readonly ranges: Ranges,
  ) {
    const worklist = new Worklist(allCode(kernel), 'forwards', readsOf);
    worklist.run((statement) => {
      const target = targetOf(statement);
      if (target?.type !== 'bigint') return;
      const known = this.variables.get(target) ?? 0;
      this.variables.set(target, known | this.assignedBy(statement));
      if (this.variables.get(target) !== known) worklist.changed(target);
    });
  }

  mayBeNegative(expression: Expression): boolean {
    return (this.of(expression) & MAY_BE_NEGATIVE) !== 0;
  }

  /** Whether its 64 bits, read in its own type, are its value. */
  fitsType(expression: Expression): boolean {
    if (expression.type !== 'bigint') return true;
    return !(this.of(expression) & (this.isSigned(expression) ? MAY_PASS_INT64 : MAY_BE_NEGATIVE));
  }

  private isSigned(expression: Expression): boolean {
    return this.kinds.of(expression) === Kind.BigSigned;
  }

  private assignedBy(statement: Statement): Traits {
    if (statement.kind === 'assign' || statement.kind === 'shuffle')
      return this.of(statement.value);
    return this.ofMemory(targetOf(statement)!);
  }

  private ofMemory(variable: Variable): Traits {
    return this.kinds.ofVariable(variable) === Kind.BigSigned ? INT64 : MAY_PASS_INT64;
  }

  private of(expression: Expression): Traits {
    const traits = this.beforeWrapping(expression);
    if (!this.isSigned(expression)) return traits & ANYTHING;
    return traits & WRAPS_AS_INT64 ? INT64 : traits;
  }

  private beforeWrapping(expression: Expression): Traits {
    if (expression.kind === 'operation') return this.ofOperation(expression);
    if (expression.kind === 'constant') return between(expression.value, expression.value);
    const { variable } = expression;
    if (variable.input) return this.ofMemory(variable) & ANYTHING;
    return variable.storage ? this.ofMemory(variable) : (this.variables.get(variable) ?? 0);
  }

  private ofOperation({ operator, operands }: Operation): Traits {
    const [left, right] = operands;
    if (left.type === 'number') {
      const { lo, hi } = this.ranges.of(left);
      return between(lo, hi);
    }
    const [a, b = 0] = operands.map((operand) => this.of(operand));
    switch (operator) {
      case 'toBigI64':
        return a && INT64;
      case 'toBigU64':
        return a && MAY_PASS_INT64;
      case 'add':
      case 'mul':
        return a | b | MAY_PASS_INT64;
      case 'sub':
      case 'neg':
        return a || b ? a | b | ANYTHING : MAY_BE_NEGATIVE;
      case 'bitNot':
        return a | MAY_BE_NEGATIVE;
      case 'bitAnd':
        return a && b && ((a | b) & ~MAY_BE_NEGATIVE) | (a & b);
      case 'shl':
      case 'pow':
        return a | MAY_PASS_INT64;
      case 'shr':
        if (right.kind === 'constant' && Number(right.value) > 0) return a & ~MAY_PASS_INT64;
        return b & MAY_BE_NEGATIVE ? a | MAY_PASS_INT64 : a;
      case 'div':
        return b & MAY_BE_NEGATIVE ? a | ANYTHING : a;
      case 'rem':
        return a;
      default:
        return a | b;
    }
  }
}

function between(lo: number | boolean | bigint, hi: number | boolean | bigint): Traits {
  const fitsInt64 = (lo as bigint) >= -(2n ** 63n) && (hi as bigint) < 2n ** 63n;
  return (Number(lo) < 0 ? MAY_BE_NEGATIVE : 0) | (fitsInt64 ? 0 : MAY_PASS_INT64);
}
