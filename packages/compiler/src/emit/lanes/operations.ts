/** What each operation of the IR is on vectors. Operands are named `a` and `b`, and the mask `m`. */
import { isBig, isComparison, isFloat } from '../../ir/build';
import { MATH_FUNCTIONS, type Operation, type Operator, type Type } from '../../ir/nodes';
import { INFIX_SYMBOLS } from '../writer';
import { converted, maskOf } from './conversions';
import { bitsOf, type Primitive } from './primitives';

type Bodies = Partial<Record<Operator, string>>;

/** glibc's vector forms of these miss results that users count on, such as `log10(1000)`. */
const INEXACT_AS_VECTORS: readonly Operator[] = ['cbrt', 'log10'];

/** The C operator, where it means the same on every lane of a vector, used or not. */
export function infixOf({ operator, operands }: Operation): string | undefined {
  const [{ type }, second] = operands;
  const constant = second?.kind === 'constant' ? Number(second.value) : NaN;
  if (operator === 'div' || operator === 'rem') {
    if (isFloat(type)) return operator === 'div' ? '/' : undefined;
    return constant > 0 ? INFIX_SYMBOLS[operator] : undefined;
  }
  if (operator === 'shl' || operator === 'shr') {
    const inRange = constant >= 0 && constant < (isBig(type) ? 64 : 32);
    return inRange && !(type === 'bigI64' && operator === 'shl')
      ? INFIX_SYMBOLS[operator]
      : undefined;
  }
  if (type === 'bigI64' && /^(add|sub|mul)$/.test(operator)) return undefined;
  return operator === 'and' || operator === 'or' ? undefined : INFIX_SYMBOLS[operator];
}

/** Code for whole vectors. `byLane` is a statement that returns the scalar form of each lane. */
export function vectorBody(operator: Operator, type: Type, byLane: string): string | undefined {
  if (isFloat(type))
    return floatBodies(type, byLane)[operator] ?? libraryCall(operator, type, byLane);
  return integerBodies(type)[operator];
}

/** For the choice between vectors and scalars. */
export function costOfOperation(operation: Operation) {
  const { operator, operands } = operation;
  const { type } = operands[0];
  const direct = !!infixOf(operation) || isComparison(operator) || DIRECT.test(operator);
  const isCall = isFloat(type) && (isMathFunction(operator) || operator === 'rem');
  return {
    cost: isCall ? 30 : /^(div|rem|floorDiv|sqrt)$/.test(operator) ? 6 : 1,
    byLane: !direct && !vectorBody(operator, type, ''),
  };
}

const DIRECT = /^(neg|not|bitNot|and|or|select|convert)$/;

function isMathFunction(operator: Operator): boolean {
  const names: readonly Operator[] = MATH_FUNCTIONS;
  return operator === 'pow' || (operator !== 'sqrt' && names.includes(operator));
}

function chooser(type: Type) {
  return (test: string, yes: string, no: string): string =>
    `lanes_pick_${type}((${bitsOf(type)})(${test}), ${yes}, ${no})`;
}

function integerBodies(type: Type): Bodies {
  const [V, choose] = [`v_${type}`, chooser(type)];
  const ordering = {
    min: `return ${choose('a < b', 'a', 'b')};`,
    max: `return ${choose('a > b', 'a', 'b')};`,
  };
  if (isBig(type)) {
    const wrapping = (symbol: string): string =>
      `return (${V})((v_bigU64)a ${symbol} (v_bigU64)b);`;
    return { ...ordering, add: wrapping('+'), sub: wrapping('-'), mul: wrapping('*') };
  }
  const common = {
    ...ordering,
    abs: `return ${choose('a < 0', '-a', 'a')};`,
    sign: `return (${V})((a < 0) - (a > 0));`,
  };
  if (type === 'i64') return common;
  return {
    ...common,
    shl: 'return a << (b & 31);',
    shr: 'return a >> (b & 31);',
    // No processor divides integer vectors. An f64 quotient is near enough, and does not trap.
    div: [
      'typedef double wide __attribute__((vector_size(LANES * 8)));',
      `b |= (${V})(b == 0) & 1;`,
      `return lanes_convert(lanes_convert(a, wide) / lanes_convert(b, wide), ${V});`,
    ].join('\n'),
    rem: `return a - lanes_div_${type}(a, b, m) * b;`,
    floorDiv: `${V} q = lanes_div_${type}(a, b, m);\nreturn q + (${V})((q * b != a) & ((a < 0) != (b < 0)));`,
  };
}

function floatBodies(type: Type, byLane: string): Bodies {
  const [V, B, choose] = [`v_${type}`, bitsOf(type), chooser(type)];
  const all = (value: string): string => `lanes_splat_${type}(${value})`;
  const call = (name: Primitive, operand: string): string => `lanes_${name}_${type}(${operand})`;
  const sign = `(${B})${all('-0.0')}`;
  // Equal operands can still differ in the sign of zero.
  const extreme = (test: string, join: string): string =>
    `${V} r = ${choose(`(${test}) | (a != a)`, 'a', 'b')};\nreturn (${V})((${B})r ${join});`;
  const abs = (x: string): string => `lanes_abs_${type}(${x}, m)`;
  const isWhole = (x: string): string => `(${x} == ${call('towardZero', x)})`;
  return {
    min: extreme('a < b', `| ((${B})a & (a == b))`),
    max: extreme('a > b', `& ((${B})a | (a != b))`),
    abs: `return (${V})((${B})a & ~${sign});`,
    sign: `return ${choose('a > 0', all('1'), choose('a < 0', all('-1'), 'a'))};`,
    sqrt: `return ${call('root', 'a')};`,
    floor: `return ${call('down', 'a')};`,
    ceil: `return ${call('up', 'a')};`,
    trunc: `return ${call('towardZero', 'a')};`,
    round: [
      `${V} r = ${call('down', 'a')};`,
      `r = ${choose('a - r >= 0.5f', 'r + 1', 'r')};`,
      `return (${V})((${B})r | ((${B})a & ${sign}));`,
    ].join('\n'),
    // With one rounding, the remainder of a quotient that is right or one too large is exact.
    rem: [
      '#if VECTOR_BYTES > 16',
      `${V} q = ${abs(call('towardZero', 'a / b'))}, size = ${abs('b')};`,
      `v_bool exact = ${maskOf(`(q < ${type === 'f32' ? '0x1p23f' : '0x1p52'}) & (size < INFINITY)`, type)};`,
      `${V} r = lanes_fuse_${type}(-q, size, ${abs('a')});`,
      `r = ${choose('r < 0', 'r + size', 'r')};`,
      `if (!lanes_any(m & ~exact)) return (${V})((${B})r | ((${B})a & ${sign}));`,
      '#endif',
      byLane,
    ].join('\n'),
    toUint32: [
      `${B} fits = (${B})(${abs('a')} < 0x1p31f);`,
      `if (lanes_any(m & ~${maskOf('fits', type)})) ${byLane}`,
      `return (v_u32)${converted(`(${V})((${B})a & fits)`, type, 'i32')};`,
    ].join('\n'),
    toClamped: [
      `a = ${choose('a > 0', choose('a < 255', 'a', all('255')), all('0'))};`,
      `return ${converted(call('nearest', 'a'), type, 'i32')};`,
    ].join('\n'),
    // Only the scalar form has JavaScript's answers for a base of 1, and exact whole powers.
    pow: [
      `v_bool special = ${maskOf(`(${abs('a')} == 1) | (${isWhole('a')} & ${isWhole('b')})`, type)};`,
      `if (lanes_any(m & special)) ${byLane}`,
      libraryCall('pow', type, byLane),
    ].join('\n'),
  };
}

/** Lanes that are off get a harmless operand, because odd ones take the library's slow path. */
function libraryCall(operator: Operator, type: Type, byLane: string): string | undefined {
  if (!isMathFunction(operator) || INEXACT_AS_VECTORS.includes(operator)) return undefined;
  const operands = /^(pow|atan2|hypot)$/.test(operator) ? ['a', 'b'] : ['a'];
  const symbol = `${'v'.repeat(operands.length)}_${operator}${type === 'f32' ? 'f' : ''}`;
  const [V, name] = [`v_${type}`, `libmvec_${symbol}`];
  const prefix = `LIBMVEC_${type}`;
  const passed = operands.map((x) => `lanes_select_${type}(m, ${x}, lanes_splat_${type}(1))`);
  return [
    `#ifdef ${prefix}`,
    `extern ${V} ${name}(${operands.map(() => V).join(', ')}) __asm__(${prefix} "${symbol}");`,
    `return ${name}(${passed.join(', ')});`,
    '#else',
    byLane,
    '#endif',
  ].join('\n');
}
