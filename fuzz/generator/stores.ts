/** Statements that make values visible. A work-item stores only to its own slots. */
import { BIG_ARRAYS, FLOAT_ARRAYS, INTEGER_ARRAYS, SLOTS } from '../inputs';
import { rounded, type Context, type Production, type Scope, type Variable } from './context';
import { Expressions } from './expressions';

const MATH_FUNCTIONS = ['sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'sinh', 'cosh', 'tanh'].concat(
  ['asinh', 'acosh', 'atanh', 'exp', 'expm1', 'log', 'log1p', 'log2', 'log10', 'cbrt'],
);

export function stores(context: Context, scope: Scope): Production[] {
  const { random, precision } = context;
  const values = new Expressions(context, scope, 3);
  const shallow = new Expressions(context, scope, 1);
  const store = (type: string, value: string): string => {
    context.count(`store to ${type}Array`);
    return `${slotOf(context, `out${type}`)} = ${value};`;
  };
  const anyInteger = random.pick(Object.keys(INTEGER_ARRAYS));
  const unit = (): string => `Math.min(Math.max(${shallow.real()}, -1), 1)`;
  const product = (): string => rounded(`${unit()} * ${unit()}`);
  const unsigned = (): string => `(${shallow.real()} + 0)`;
  // Only `near` is compared with a tolerance, and nothing reads it.
  const near = (value: string): string => `${slotOf(context, 'near')} = ${value};`;
  // prettier-ignore
  return [
    [2, 'integer store', () => store(anyInteger, values.integer())],
    [0.7, 'store at the id', () => `own[i] = ${shallow.integer()};`],
    [1, 'real stored as integer', () => store(anyInteger, values.operand())],
    [2, 'real store', () => store(random.pick(FLOAT_ARRAYS[precision]), values.operand())],
    [0.7, 'BigInt store', () => store(random.pick(BIG_ARRAYS), new Expressions(context, scope).big())],
    [1, 'compound store', () => `${slotOf(context, `out${anyInteger}`)} ${random.pick(['+=', '-=', '^='])} ${values.integer(40)};`],
    [0.7, 'Math function', () => near(`Math.${random.pick(MATH_FUNCTIONS)}(${shallow.real()})`)],
    [0.3, 'pow, atan2, hypot', () => near(`Math.${random.pick(['pow', 'atan2', 'hypot'])}(${unsigned()}, ${unsigned()})`)],
    [0.3, 'sum that may fuse', () => near(rounded(`${product()} - ${product()}`))],
  ];
}

export function storeVariable(context: Context, { text, type }: Variable): string {
  const wide = context.precision === 'f64' ? 'outFloat64' : undefined;
  const array = wide ?? (type === 'real' ? 'outFloat32' : 'outInt32');
  return `${slotOf(context, array)} = ${text};`;
}

function slotOf(context: Context, array: string): string {
  return `${array}[i * ${SLOTS} + ${context.nextSlot(array) % SLOTS}]`;
}
