/** JavaScript's operators and conversions, on scalars. */
import { constant, isBig, isComparison, operation } from '../ir/build';
import type { Element } from '../ir/elements';
import { fold } from '../ir/fold';
import type { Expression, Operator, Type } from '../ir/nodes';
import type { Lowering } from './context';
import { describe, isFunctionValue, type Absent, type Value } from './values';

const BINARY_OPERATORS = new Map<string, Operator>([
  ['+', 'add'],
  ['-', 'sub'],
  ['*', 'mul'],
  ['/', 'div'],
  ['%', 'rem'],
  ['**', 'pow'],
  ['&', 'bitAnd'],
  ['|', 'bitOr'],
  ['^', 'bitXor'],
  ['<<', 'shl'],
  ['>>', 'shr'],
  ['>>>', 'shr'],
  ['<', 'lt'],
  ['<=', 'le'],
  ['>', 'gt'],
  ['>=', 'ge'],
  ['==', 'eq'],
  ['===', 'eq'],
  ['!=', 'ne'],
  ['!==', 'ne'],
]);

/** An operation, or its result if the operands are constants. */
export function apply(operator: Operator, type: Type, ...operands: Expression[]): Expression {
  return fold(operator, operands) ?? operation(operator, type, ...operands);
}

export function toScalar(lowering: Lowering, value: Value): Expression {
  if (value.kind === 'scalar') return value.expression;
  if (value.kind === 'text') {
    lowering.refuse('A kernel cannot compute with strings.', 'Use numbers or a numeric enum.');
  }
  return lowering.refuse(
    `Expected a number, but this is ${describe(value)}.`,
    value.kind === 'absent'
      ? (value.remedy ?? 'Give it a value on every path.')
      : 'Use one of its numbers.',
  );
}

/** As the operand of arithmetic: a boolean counts as 0 or 1. */
export function toNumeric(lowering: Lowering, value: Value): Expression {
  const expression = toScalar(lowering, value);
  return expression.type === 'bool' ? apply('toNumber', 'number', expression) : expression;
}

export function toNumber(lowering: Lowering, value: Value): Expression {
  const expression = toNumeric(lowering, value);
  if (expression.type === 'number') return expression;
  return lowering.refuse('Expected a number, but this is a BigInt.', 'Convert it with Number().');
}

/** Whether a value is there is settled before the launch, so it must not depend on the path. */
export function refuseTest(lowering: Lowering, tester: string, value: Absent): never {
  return lowering.refuse(
    `${tester} cannot test ${describe(value)}.`,
    value.remedy ?? 'Give it a value on every path, with a flag beside it: `{ hit: false, t: 0 }`.',
  );
}

export function toCondition(lowering: Lowering, value: Value): Expression {
  if (value.kind === 'absent') {
    return value.is === 'unknown' ? refuseTest(lowering, 'A condition', value) : constant(false);
  }
  if (value.kind !== 'scalar' && value.kind !== 'text') return constant(true);
  const expression = toScalar(lowering, value);
  return expression.type === 'bool' ? expression : apply('truthy', 'bool', expression);
}

export function not(condition: Expression): Expression {
  return condition.kind === 'operation' && condition.operator === 'not'
    ? condition.operands[0]
    : apply('not', 'bool', condition);
}

export function toInt32(expression: Expression): Expression {
  return apply('toInt32', 'number', expression);
}

export function toUint32(expression: Expression): Expression {
  return apply('toUint32', 'number', expression);
}

/** The conversion that a store applies, short of dropping the high bits of a narrow integer. */
export function forStore(lowering: Lowering, element: Element, value: Value): Expression {
  if (!isBig(element.type)) {
    const number = toNumber(lowering, value);
    if (element.name === 'clamped') return apply('toClamped', 'number', number);
    if (element.name === 'u32') return toUint32(number);
    return element.limits ? toInt32(number) : number;
  }
  const expression = toScalar(lowering, value);
  if (expression.type === 'bigint') return expression;
  return lowering.refuse(`A ${element.Array.name} holds only BigInts.`, 'Convert with BigInt().');
}

export function binary(lowering: Lowering, symbol: string, left: Value, right: Value): Expression {
  const operator = BINARY_OPERATORS.get(symbol);
  if (!operator) lowering.refuse(`A kernel cannot use \`${symbol}\`.`, 'Do that test on the host.');
  if (operator === 'eq' || operator === 'ne') {
    const equal = knownEquality(left, right, symbol.length === 3);
    if (equal !== undefined) return constant(equal === (operator === 'eq'));
    for (const side of [left, right]) {
      if (side.kind === 'absent' && side.is === 'unknown')
        refuseTest(lowering, `\`${symbol}\``, side);
    }
    if ([left, right].every(({ kind }) => kind !== 'scalar' && kind !== 'text')) {
      lowering.refuse(
        'A kernel cannot compare objects, arrays or functions.',
        'Compare their fields or their indices.',
      );
    }
  }
  let a = toNumeric(lowering, left);
  let b = toNumeric(lowering, right);
  if (isComparison(operator) && a.type !== b.type) [a, b] = [a, b].map(asBigIntIfWhole);
  refuseMixedTypes(lowering, a, b);
  const needsAllBits = isComparison(operator) || operator === 'div' || operator === 'rem';
  if (needsAllBits && [a, b].some(isPast64Bits)) {
    lowering.refuse('BigInts in kernels are 64 bits wide.', 'Wrap with BigInt.asUintN(64, x).');
  }
  if (isComparison(operator)) return apply(operator, 'bool', a, b);
  if (a.type === 'bigint') return bigBinary(lowering, symbol, operator, a, b);
  if (operator === 'pow') return power(lowering, a, b);
  if (!/^(bit|sh)/.test(operator)) return apply(operator, 'number', a, b);
  const bits = symbol === '>>>' ? toUint32(a) : toInt32(a);
  const changesNothing = b.kind === 'constant' && b.value === 0 && operator !== 'bitAnd';
  return changesNothing ? bits : apply(operator, 'number', bits, toInt32(b));
}

export function refuseMixedTypes(lowering: Lowering, a: Expression, b: Expression): void {
  if (a.type === b.type) return;
  lowering.refuse('This mixes a BigInt and a number.', 'Convert one with BigInt() or Number().');
}

export function power(lowering: Lowering, base: Expression, exponent: Expression): Expression {
  if (exponent.kind !== 'constant' || exponent.value !== 2) {
    return apply('pow', 'number', base, exponent);
  }
  const held = lowering.builder.hold(base);
  return apply('mul', 'number', held, held);
}

export function unary(lowering: Lowering, symbol: string, value: Value): Expression {
  if (symbol === '!') return not(toCondition(lowering, value));
  if (symbol === '+') return toNumber(lowering, value);
  if (symbol !== '-' && symbol !== '~') {
    lowering.refuse(`A kernel cannot use \`${symbol}\`.`, 'Do that on the host.');
  }
  const operand = toNumeric(lowering, value);
  if (symbol === '-') return apply('neg', operand.type, operand);
  return apply('bitNot', operand.type, operand.type === 'bigint' ? operand : toInt32(operand));
}

export function typeName(lowering: Lowering, value: Value): string {
  if (value.kind === 'scalar') return value.expression.type.replace('bool', 'boolean');
  if (value.kind === 'text') return 'string';
  if (value.kind === 'absent' && value.is === 'unknown') {
    lowering.refuse(
      `\`typeof\` cannot test ${describe(value)}.`,
      'Give it one type on every path.',
    );
  }
  if (value.kind === 'absent' && value.is === 'undefined') return 'undefined';
  const callable = value.kind === 'builtin' && (value.construct ?? value.lowerCall);
  return callable || isFunctionValue(value) ? 'function' : 'object';
}

/** Faults where JavaScript would throw a RangeError. */
export function faultIf(lowering: Lowering, condition: Expression, subject: string): void {
  const { builder } = lowering;
  const site = { reason: 'arithmetic', subject, span: builder.span } as const;
  builder.branch(condition, () => builder.emit({ kind: 'fault', site, details: [] }));
}

function knownEquality(left: Value, right: Value, strict: boolean): boolean | undefined {
  const sides = [left, right];
  if (left.kind === 'scalar' && right.kind === 'scalar') {
    return strict && left.expression.type !== right.expression.type ? false : undefined;
  }
  if (left.kind === 'text' && right.kind === 'text') return left.text === right.text;
  const kinds = sides.map(({ kind }) => kind);
  if (strict && kinds.includes('text') && kinds.includes('scalar')) return false;
  const absent = sides.filter((side) => side.kind === 'absent');
  if (absent.length === 0) return undefined;
  if (absent.some((side) => side.is === 'unknown')) return undefined;
  return absent.length === 2 && (!strict || absent[0].is === absent[1].is);
}

function bigBinary(
  lowering: Lowering,
  symbol: string,
  operator: Operator,
  a: Expression,
  b: Expression,
): Expression {
  if (symbol === '>>>')
    lowering.refuse('BigInts have no `>>>`.', 'Use BigInt.asUintN(64, x) >> n.');
  if (operator === 'div' || operator === 'rem' || operator === 'pow') {
    [a, b] = [a, b].map((operand) => lowering.builder.hold(operand));
    const [test, subject] =
      operator === 'pow'
        ? (['lt', 'a BigInt has a negative exponent'] as const)
        : (['eq', 'a BigInt is divided by zero'] as const);
    faultIf(lowering, apply(test, 'bool', b, constant(0n)), subject);
  }
  return apply(operator, 'bigint', a, b);
}

function asBigIntIfWhole(expression: Expression): Expression {
  const whole = expression.kind === 'constant' && Number.isInteger(expression.value);
  return whole ? constant(BigInt(expression.value)) : expression;
}

function isPast64Bits(expression: Expression): boolean {
  const value = expression.kind === 'constant' && expression.value;
  return typeof value === 'bigint' && (value >= 2n ** 64n || value < -(2n ** 63n));
}
