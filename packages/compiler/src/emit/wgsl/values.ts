/** Constants, conversions and operations as WGSL text. */
import { isComparison } from '../../ir/build';
import type { Constant, MachineType, Operator, Type } from '../../ir/nodes';
import { bare, INFIX_SYMBOLS } from '../writer';
import { inLibrary } from './library';

/** The types that the library tells apart. */
type Family = Exclude<MachineType, 'bigI64' | 'bigU64'> | 'u64';

/** WGSL's own functions that mean what JavaScript's do, for 32-bit operands. */
const BUILT_INS: Partial<Record<Operator, string>> = {
  abs: 'abs',
  min: 'min',
  max: 'max',
  floor: 'floor',
  ceil: 'ceil',
  trunc: 'trunc',
  clz32: 'countLeadingZeros',
};

function familyOf(type: Type): Family {
  return type === 'bigI64' ? 'i64' : type === 'bigU64' ? 'u64' : (type as Family);
}

export function isWide(type: Type | Family): boolean {
  return type.endsWith('64');
}

export function wgslType(type: Type): string {
  return isWide(type) ? 'vec2u' : type;
}

export function call(name: string, ...operands: string[]): string {
  return `${name}(${operands.map(bare).join(', ')})`;
}

const hex = (word: number): string => `0x${word.toString(16)}u`;

export function literal(value: Constant['value'], type: Type): string {
  if (type === 'bool') return String(value);
  if (type === 'u32') return `${value}u`;
  if (type === 'i32') return Number(value) < 0 ? `i32(${value})` : `${value}i`;
  if (type === 'f32') {
    const [bits] = new Uint32Array(Float32Array.of(Number(value)).buffer);
    return `real(${hex(bits)} /* ${value} */)`;
  }
  const bits = type === 'f64' ? Float64Array.of(Number(value)) : BigInt64Array.of(BigInt(value));
  return `vec2u(${[...new Uint32Array(bits.buffer)].map(hex).join(', ')} /* ${value} */)`;
}

const MINUS_ONE = literal(-1, 'i32');

export function converted(text: string, source: Type, target: Type): string {
  const [from, to] = [familyOf(source), familyOf(target)];
  if (from === to) return text;
  if (from === 'bool') return call('select', literal(0, target), literal(1, target), text);
  if (to === 'bool') return applied('ne', source, text, literal(0, source));
  if (inLibrary(`${to}_of_${from}`)) return call(`${to}_of_${from}`, text);
  if (!isWide(from) && !isWide(to)) return call(to, text);
  const whole = from === 'i64' || from === 'u64' ? text : call(`i64_of_${from}`, text);
  return isWide(to) ? whole : call(to, `${whole}.x`);
}

/** `type` is that of the first operand. */
export function applied(operator: Operator, type: Type, ...operands: string[]): string {
  const [a, b, c] = operands;
  const family = familyOf(type);
  if (operator === 'select') return call('select', c, b, a);
  // Dawn's own != is false for NaN.
  if (operator === 'ne' && (isWide(type) || type === 'f32'))
    return `(!${applied('eq', type, a, b)})`;
  if (operator === 'eq' && type === 'f32' && a === b) return `(!${call('isNaN_f32', a)})`;
  if (isWide(type) && isComparison(operator) && operator[0] === 'g')
    return applied(operator === 'gt' ? 'lt' : 'le', type, b, a);
  // lavapipe never finds a uniform value equal to -1 once it has seen it clamped to ±1, as by `sign`.
  if (operator === 'max' && type === 'i32')
    return call('max', ...operands.map((each) => (each === MINUS_ONE ? 'minusOne()' : each)));
  const name = [family, ...(family === 'i64' ? ['u64'] : [])]
    .map((each) => `${operator}_${each}`)
    .find(inLibrary);
  if (name) return call(name, ...operands);
  if (BUILT_INS[operator]) return call(BUILT_INS[operator], ...operands);
  if (operator === 'neg') return type === 'u32' ? `(0u - ${a})` : `(-${a})`;
  if (operator === 'not' || operator === 'bitNot') return `(${operator === 'not' ? '!' : '~'}${a})`;
  if (operator === 'shl' || operator === 'shr')
    return `(${a} ${INFIX_SYMBOLS[operator]} (${converted(b, type, 'u32')} & 31u))`;
  // Without the parentheses, `f(a < b, c > d)` would read as a template.
  if (operator === 'lt') return `((${a} < ${b}))`;
  return `(${a} ${INFIX_SYMBOLS[operator]} ${b})`;
}
