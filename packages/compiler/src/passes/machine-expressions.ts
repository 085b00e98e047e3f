import type { Demands } from '../analysis/demands';
import {
  excludesZero,
  fitsInt32,
  fitsUint32,
  hull,
  isSafe,
  transfer,
  within,
  type Interval,
} from '../analysis/interval';
import { Kind, ROUNDINGS, type Kinds } from '../analysis/kinds';
import type { Ranges } from '../analysis/ranges';
import { constant, convert, isBig, isComparison, isFloat, operation, read } from '../ir/build';
import type {
  Comparison,
  Constant,
  Expression,
  MachineType,
  Operation,
  Precision,
  Variable,
} from '../ir/nodes';

export interface Analyses {
  readonly precision: Precision;
  readonly kinds: Kinds;
  readonly demands: Demands;
  readonly ranges: Ranges;
}

/**
 * Gives each expression the narrowest machine type that computes what JavaScript would. A whole
 * number that cannot be proved to stay within ±2^53 is an f64, and so rounds as JavaScript's does.
 */
export class MachineExpressions {
  readonly inputs: Variable[] = [];
  private readonly variables = new Map<string, Variable>();

  constructor(private readonly analyses: Analyses) {}

  /** An input may be asked for in more than one type, and is then passed once in each. */
  variable(source: Variable, type = this.typeOfVariable(source)): Variable {
    const key = `${source.id} ${type}`;
    let variable = this.variables.get(key);
    if (!variable) {
      this.variables.set(key, (variable = { ...source, type }));
      if (source.input) this.inputs.push(variable);
    }
    return variable;
  }

  as(expression: Expression, type: MachineType): Expression {
    if (expression.kind === 'constant') return typedConstant(expression.value, type);
    const isRealInput =
      expression.kind === 'read' &&
      expression.variable.input &&
      this.kindOf(expression) === Kind.Real;
    if (isRealInput && isFloat(type)) return read(this.variable(expression.variable, type));
    return convert(this.natural(expression), type);
  }

  /** The expression in whichever type comes cheapest. */
  natural(expression: Expression): Expression {
    if (expression.kind === 'read') return read(this.variable(expression.variable));
    if (expression.kind === 'constant')
      return typedConstant(expression.value, this.typeOf(expression));
    if (expression.type === 'bool') return this.test(expression);
    if (expression.type === 'bigint') return this.bigOperation(expression);
    return (
      this.conversion(expression) ?? this.bitOperation(expression) ?? this.arithmetic(expression)
    );
  }

  /** The integer type that holds all these values, if they are all provably safe integers. */
  integerType(...expressions: Expression[]): MachineType | undefined {
    if (expressions.some((each) => this.kindOf(each) > Kind.Integer)) return undefined;
    return integerTypeOf(expressions.map((each) => this.analyses.ranges.of(each)).reduce(hull));
  }

  /** The float type in which the two compare exactly. */
  comparisonFloatType(a: Expression, b: Expression): MachineType {
    const needsF64 = (side: Expression): boolean => {
      if (side.kind === 'constant' && this.kindOf(side) === Kind.Literal) {
        return Math.fround(side.value as number) !== side.value && !Number.isNaN(side.value);
      }
      if (!this.integerType(side)) return this.floatType(side) === 'f64';
      return !within(this.analyses.ranges.of(side), -(2 ** 24), 2 ** 24);
    };
    return this.analyses.precision === 'f64' || needsF64(a) || needsF64(b) ? 'f64' : 'f32';
  }

  private kindOf(expression: Expression): Kind {
    return this.analyses.kinds.of(expression);
  }

  private typeOf(expression: Expression): MachineType {
    if (expression.type === 'bool') return 'bool';
    return (
      bigType(this.kindOf(expression)) ?? this.integerType(expression) ?? this.floatType(expression)
    );
  }

  private typeOfVariable(variable: Variable): MachineType {
    if (variable.storage) return variable.storage.type;
    if (variable.type === 'bool') return 'bool';
    const kind = this.analyses.kinds.ofVariable(variable);
    const interval = this.analyses.ranges.ofVariable(variable);
    const integer = kind <= Kind.Integer ? integerTypeOf(interval) : undefined;
    return bigType(kind) ?? integer ?? this.floatType(variable, kind);
  }

  private floatType(
    value: Expression | Variable,
    kind = this.kindOf(value as Expression),
  ): MachineType {
    const exact = kind <= Kind.Ratio && this.analyses.demands.exact.has(value);
    return exact || kind === Kind.Double ? 'f64' : this.analyses.precision;
  }

  private inType(source: Operation, type: MachineType, result = type): Operation {
    return operation(
      source.operator,
      result,
      ...source.operands.map((each) => this.as(each, type)),
    );
  }

  private test(source: Operation): Expression {
    const { operator, operands } = source;
    const [a, b] = operands;
    if (operator === 'truthy') {
      const value = this.natural(a);
      const type = value.type as MachineType;
      // NaN is unequal to zero, but falsy.
      return isFloat(type)
        ? operation('gt', 'bool', operation('abs', type, value), typedConstant(0, type))
        : operation('ne', 'bool', value, typedConstant(0, type));
    }
    if (operator === 'isWhole') {
      if (this.integerType(a)) return constant(true);
      const type = this.floatType(a);
      const value = this.as(a, type);
      // The difference is NaN for an infinity.
      const fraction = operation('sub', type, value, operation('trunc', type, value));
      return operation('eq', 'bool', fraction, typedConstant(0, type));
    }
    if (operator === 'not') {
      const operand = this.natural(a);
      return operand.kind === 'constant'
        ? constant(!operand.value)
        : operation('not', 'bool', operand);
    }
    if (!isComparison(operator)) return this.inType(source, 'bool');
    if (a.type === 'bigint') return this.bigComparison(operator, a, b);
    return this.inType(source, this.integerType(a, b) ?? this.comparisonFloatType(a, b), 'bool');
  }

  private bigComparison(operator: Comparison, a: Expression, b: Expression): Expression {
    const [left, right] = [a, b].map((side) => this.natural(side));
    if (left.type === right.type) return operation(operator, 'bool', left, right);
    const signed = left.type === 'bigI64' ? left : right;
    const trueIfNegative = signed === left ? /lt|le|ne/ : /gt|ge|ne/;
    return operation(
      'select',
      'bool',
      operation('lt', 'bool', signed, typedConstant(0, 'bigI64')),
      constant(trueIfNegative.test(operator)),
      operation(operator, 'bool', convert(left, 'bigU64'), convert(right, 'bigU64')),
    );
  }

  private bigOperation(source: Operation): Expression {
    const type = this.typeOf(source);
    if (source.operator === 'div' || source.operator === 'rem') {
      const divisor = source.operands[1];
      const fits =
        this.typeOf(divisor) === type ||
        (divisor.kind === 'constant' && type === 'bigU64' && Number(divisor.value) > 0);
      if (!fits) return convert(this.mixedDivision(source), type);
    }
    if (!source.operator.startsWith('to')) return this.inType(source, type);
    const value = this.natural(source.operands[0]);
    return convert(isFloat(value.type) ? operation('toBigU64', 'bigU64', value) : value, type);
  }

  /** Of a signed BigInt and an unsigned one. No type holds both, so it divides their magnitudes. */
  private mixedDivision({ operator, operands }: Operation): Expression {
    const sides = operands.map((side) => this.natural(side));
    const signed = sides.find((side) => side.type === 'bigI64')!;
    const negative = operation('lt', 'bool', signed, typedConstant(0, 'bigI64'));
    const flip = (value: Expression): Expression =>
      operation('select', 'bigU64', negative, operation('neg', 'bigU64', value), value);
    const magnitudes = sides.map((side) =>
      side === signed ? flip(convert(side, 'bigU64')) : side,
    );
    const result = operation(operator, 'bigU64', ...magnitudes);
    return operator === 'div' || signed === sides[0] ? flip(result) : result;
  }

  private conversion(source: Operation): Expression | undefined {
    const [a] = source.operands;
    switch (source.operator) {
      case 'toF32':
        return this.as(a, 'f32');
      case 'toF64':
        return this.as(a, 'f64');
      case 'toNumber':
        return this.as(a, this.typeOf(source));
      case 'toInt32':
        return convert(this.low32(a), 'i32');
      case 'toUint32':
        return this.low32(a);
      case 'toClamped': {
        const type = this.integerType(a);
        if (!type) return operation('toClamped', 'i32', this.as(a, this.floatType(a)));
        const atLeastZero = operation('max', type, this.as(a, type), typedConstant(0, type));
        return operation('min', type, atLeastZero, typedConstant(255, type));
      }
      default:
        return undefined;
    }
  }

  /** ToUint32. Of a safe integer only the low bits are computed. */
  private low32(source: Expression): Expression {
    if (source.kind === 'constant') return typedConstant(Number(source.value) >>> 0, 'u32');
    if (source.kind === 'operation' && /^(add|sub|mul|neg)$/.test(source.operator)) {
      const type = this.integerType(source, ...source.operands);
      if (type && type !== 'i32') {
        return operation(
          source.operator,
          'u32',
          ...source.operands.map((each) => this.low32(each)),
        );
      }
    }
    const value = this.quotient(source, 'trunc') ?? this.natural(source);
    return isFloat(value.type) ? operation('toUint32', 'u32', value) : convert(value, 'u32');
  }

  private bitOperation(source: Operation): Expression | undefined {
    const { operator, operands } = source;
    const onLowBits = (): Expression[] => operands.map((each) => this.low32(each));
    if (operator === 'imul') return convert(operation('mul', 'u32', ...onLowBits()), 'i32');
    if (operator === 'shl' || operator === 'clz32') {
      return convert(operation(operator, 'u32', ...onLowBits()), 'i32');
    }
    if (operator === 'shr' && !fitsInt32(this.analyses.ranges.of(operands[0]))) {
      return operation('shr', 'u32', ...onLowBits());
    }
    return /^(bit|shr)/.test(operator) ? this.inType(source, 'i32') : undefined;
  }

  /** A rounded quotient of safe integers, as an integer division. */
  private quotient(source: Expression, rounding: string): Expression | undefined {
    if (source.kind !== 'operation' || source.operator !== 'div') return undefined;
    const type = this.divisionType(source);
    if (!type || (rounding !== 'floor' && rounding !== 'trunc')) return undefined;
    const mayBeNegative = source.operands.some((each) => this.analyses.ranges.of(each).lo < 0);
    const operator = rounding === 'floor' && mayBeNegative ? 'floorDiv' : 'div';
    return this.inType({ ...source, operator }, type);
  }

  private divisionType({ operands }: Operation): MachineType | undefined {
    const [dividend, divisor] = operands.map((each) => this.analyses.ranges.of(each));
    if (!this.integerType(...operands) || !excludesZero(divisor)) return undefined;
    // The processor traps if the least integer is divided by -1, even for a remainder.
    const quotient = divisor.lo < 0 ? transfer('neg', [dividend], true) : dividend;
    return integerTypeOf([dividend, divisor, quotient].reduce(hull));
  }

  private arithmetic(source: Operation): Expression {
    const { operator, operands } = source;
    const [a] = operands;
    if (ROUNDINGS.has(operator)) {
      const type = this.integerType(a);
      if (type && operator !== 'sign') return this.natural(a);
      return this.quotient(a, operator) ?? this.inType(source, type ?? this.floatType(a));
    }
    const integer =
      operator === 'rem' ? this.divisionType(source) : this.integerType(source, ...operands);
    const type = integer ?? (this.integerType(source) ? 'f64' : this.floatType(source));
    const typed = this.inType(source, type);
    return type === 'f64' && this.isIntegerArithmetic(source)
      ? { ...typed, mayRound: true }
      : typed;
  }

  private isIntegerArithmetic(source: Operation): boolean {
    return (
      /^(add|sub|mul|pow)$/.test(source.operator) &&
      this.analyses.demands.exact.has(source) &&
      source.operands.every((each) => this.kindOf(each) <= Kind.Integer)
    );
  }
}

export function typedConstant(value: Constant['value'], type: MachineType): Constant {
  if (type === 'bool') return constant(value, type);
  if (isBig(type)) {
    return constant(BigInt[type === 'bigI64' ? 'asIntN' : 'asUintN'](64, BigInt(value)), type);
  }
  return constant(type === 'f32' ? Math.fround(Number(value)) : Number(value), type);
}

function integerTypeOf(interval: Interval): MachineType | undefined {
  if (fitsInt32(interval)) return 'i32';
  return fitsUint32(interval) ? 'u32' : isSafe(interval) ? 'i64' : undefined;
}

function bigType(kind: Kind): MachineType | undefined {
  return kind === Kind.BigSigned ? 'bigI64' : kind === Kind.BigUnsigned ? 'bigU64' : undefined;
}
