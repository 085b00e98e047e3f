import type { RoundingOperator } from '../checks/instrumentation';
import { isBig, isComparison, isFloat } from '../ir/build';
import type { Expression, Operation, Type, Variable } from '../ir/nodes';
import { bare, INFIX_SYMBOLS } from './writer';

/** Functions that generated code may call. They keep BigInts from growing past all bounds. */
export const JS_PRELUDE = [
  'const limit = (count) => (count > 64n ? 64n : count < -64n ? -64n : count);',
  'const power = (a, b) => (b === 0n ? 1n : BigInt.asUintN(64, power(BigInt.asUintN(64, a * a), b >> 1n) * (b & 1n ? a : 1n)));',
  'const clamp = (x) => Uint8ClampedArray.of(x)[0];',
];

/** Machine integers are numbers without -0, and an f32 is a number that `Math.fround` leaves alone. */
export function jsExpression(
  expression: Expression,
  nameOf: (variable: Variable) => string,
  addProbe: (operator: RoundingOperator) => number,
): string {
  if (expression.kind === 'read') return nameOf(expression.variable);
  if (expression.kind === 'operation') {
    const operands = expression.operands.map((operand) => jsExpression(operand, nameOf, addProbe));
    if (!expression.mayRound) return jsOperation(expression, operands);
    const operator = expression.operator as RoundingOperator;
    return `${operator}Integers(observer, ${addProbe(operator)}, ${operands.map(bare).join(', ')})`;
  }
  const { value } = expression;
  const text = typeof value === 'bigint' ? `${value}n` : Object.is(value, -0) ? '-0' : `${value}`;
  return text.startsWith('-') ? `(${text})` : text;
}

function jsOperation({ operator, type, operands }: Operation, texts: string[]): string {
  const [a, b, c] = texts;
  const symbol = INFIX_SYMBOLS[operator];
  const call = (name: string): string => `${name}(${texts.map(bare).join(', ')})`;
  if (operator === 'convert') return jsConversion(a, operands[0].type, type);
  if (operator === 'select') return `(${a} ? ${b} : ${c})`;
  if (operator === 'not') return `(!${a})`;
  if (isComparison(operator) || type === 'bool') return `(${a} ${symbol} ${b})`;
  if (operator === 'toUint32') return `(${a} >>> 0)`;
  if (operator === 'toClamped') return call('clamp');
  if (operator === 'toBigU64') return inType(call('BigInt'), type);
  if (operator === 'neg' || operator === 'bitNot') {
    return inType(`(${operator === 'neg' ? '-' : '~'}${a})`, type);
  }
  if (isBig(type)) {
    if (operator === 'min' || operator === 'max') {
      return `((a, b) => (a ${operator === 'min' ? '<' : '>'} b ? a : b))(${a}, ${b})`;
    }
    const right = operator.startsWith('sh') ? `limit(BigInt.asIntN(64, ${b}))` : b;
    return inType(
      operator === 'pow' ? `power(${a}, BigInt.asUintN(64, ${b}))` : `(${a} ${symbol} ${right})`,
      type,
    );
  }
  if (!isFloat(type)) {
    if (operator === 'div') return inType(`Math.trunc(${a} / ${b})`, type);
    if (operator === 'floorDiv') return inType(`Math.floor(${a} / ${b})`, type);
    if (operator === 'mul' && type === 'u32') return inType(call('Math.imul'), type);
    if (operator === 'shr' && type === 'u32') return `(${a} >>> ${b})`;
  }
  return inType(symbol ? `(${a} ${symbol} ${b})` : call(`Math.${operator}`), type);
}

function jsConversion(text: string, from: Type, to: Type): string {
  if (isBig(to)) return inType(isBig(from) ? text : `BigInt(${bare(text)})`, to);
  return inType(isBig(from) || from === 'bool' ? `Number(${bare(text)})` : text, to);
}

export function inType(text: string, type: Type): string {
  switch (type) {
    case 'i32':
      return `(${text} | 0)`;
    case 'u32':
      return `(${text} >>> 0)`;
    case 'i64':
      return `(${text} + 0)`;
    case 'f32':
      return `Math.fround(${bare(text)})`;
    case 'bigI64':
    case 'bigU64':
      return `BigInt.${type === 'bigI64' ? 'asIntN' : 'asUintN'}(64, ${bare(text)})`;
    default:
      return text;
  }
}
