/** The bodies of the functions that give C the meaning that JavaScript's operations have. */
import { isBig, isFloat } from '../ir/build';
import type { MachineType, Operator } from '../ir/nodes';
import { mathSuffix, type Dialect } from './c-dialect';

/** Operands are named `a` and `b`. Undefined if C's own operation is right for `type`. */
export function helperBody(
  operator: Operator,
  type: MachineType,
  dialect: Dialect,
): string | undefined {
  if (isFloat(type)) return floatHelper(operator, type, dialect);
  return (isBig(type) ? bigHelpers(type, dialect) : integerHelpers(dialect))[operator];
}

type Helpers = Partial<Record<Operator, string>>;

const ORDERING: Helpers = { min: 'return a < b ? a : b;', max: 'return a > b ? a : b;' };

function integerHelpers(dialect: Dialect): Helpers {
  return {
    ...ORDERING,
    abs: 'return a < 0 ? -a : a;',
    sign: 'return (a > 0) - (a < 0);',
    floorDiv: 'return a / b - (a % b != 0 && (a < 0) != (b < 0));',
    clz32: `return a ? ${dialect.countLeadingZeros}(a) : 32;`,
  };
}

function bigHelpers(type: MachineType, { types }: Dialect): Helpers {
  const unsigned = types.bigU64;
  const left = (count: string): string => `(${count} > 63 ? 0 : (${unsigned})a << ${count})`;
  const right = (count: string): string => `(${count} > 63 ? a >> 63 >> 1 : a >> ${count})`;
  const negative = `(${types.bigI64})b < 0`;
  const [count, negated] = [`(${unsigned})b`, `-(${unsigned})b`];
  const wrapping: Helpers = {
    add: `return (${unsigned})a + b;`,
    sub: `return (${unsigned})a - b;`,
    mul: `return (${unsigned})a * b;`,
    neg: `return -(${unsigned})a;`,
    div: `return b == -1 ? -(${unsigned})a : a / b;`,
    rem: 'return b == -1 ? 0 : a % b;',
  };
  return {
    ...ORDERING,
    ...(type === 'bigI64' ? wrapping : {}),
    shl: `return ${negative} ? ${right(negated)} : ${left(count)};`,
    shr: `return ${negative} ? ${left(negated)} : ${right(count)};`,
    pow: `${unsigned} r = 1, x = a; for (${unsigned} n = b; n; n >>= 1, x *= x) if (n & 1) r *= x; return r;`,
  };
}

function floatHelper(operator: Operator, type: MachineType, dialect: Dialect): string | undefined {
  const { types } = dialect;
  const [T, f, m] = [types[type], type === 'f32' ? 'f' : '', mathSuffix(dialect, type)];
  const lowPart = (bits: number): string =>
    `${T} r = a - trunc${m}(a * 0x1p-${bits}${f}) * 0x1p${bits}${f};`;
  switch (operator) {
    case 'min':
      return `return a < b ? a : b < a ? b : a != b ? a + b : copysign${m}(1.0${f}, a) < 0 ? a : b;`;
    case 'max':
      return `return a > b ? a : b > a ? b : a != b ? a + b : copysign${m}(1.0${f}, a) < 0 ? b : a;`;
    case 'sign':
      return 'return a > 0 ? 1 : a < 0 ? -1 : a;';
    case 'round':
      return `${T} r = floor${m}(a); return copysign${m}(a - r >= 0.5${f} ? r + 1 : r, a);`;
    case 'pow':
      return [
        `if (fabs${m}(a) == 1 && b - b != 0) return b - b;`,
        `${T} r = pow${m}(a, b), exact = 1;`,
        // A GPU's pow can miss a whole result by an ulp.
        `if (!(fabs${m}(r) <= 0x1p53${f} && b >= 0 && b <= 53 && a == trunc${m}(a) && b == trunc${m}(b))) return r;`,
        'for (int n = (int)b; n > 0; n--) exact *= a;',
        'return exact;',
      ].join(' ');
    case 'toUint32':
      return type === 'f32'
        ? `return fabs${m}(a) < 0x1p63f ? (${types.u32})(${types.i64})a : 0;`
        : `${lowPart(32)} return r == r ? (${types.u32})(${types.i64})r : 0;`;
    case 'toClamped':
      return `return a > 0 ? (a < 255 ? (int)rint${m}(a) : 255) : 0;`;
    case 'toBigU64':
      return `${lowPart(64)} return r < 0 ? -(${types.bigU64})-r : (${types.bigU64})r;`;
    default:
      return undefined;
  }
}
