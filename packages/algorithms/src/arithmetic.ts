/** A combiner that works in one element type, on the host and in kernels. */
import type { Element, TypedArrayConstructor } from '@tsycl/compiler';
import type { ReductionOperator } from '@tsycl/sycl';
import { asElement, elementOfType, ensure, show } from '@tsycl/sycl/internal';
import { holdsBigInts, holdsFloats } from './operands';

/** The built-in combiners that a scan takes. */
export type ScanOperator = Exclude<ReductionOperator, 'logicalAnd' | 'logicalOr'>;

type Combine = (earlier: number, later: number) => number;

// These are typed for numbers, and serve BigInts as well.
const OPERATORS: Record<ScanOperator, Combine> = {
  plus: (a, b) => a + b,
  multiplies: (a, b) => a * b,
  minimum: (a, b) => (typeof a === 'bigint' ? (a < b ? a : b) : Math.min(a, b)),
  maximum: (a, b) => (typeof a === 'bigint' ? (a > b ? a : b) : Math.max(a, b)),
  bitAnd: (a, b) => a & b,
  bitOr: (a, b) => a | b,
  bitXor: (a, b) => a ^ b,
};

const WRAPPING_OPERATORS: Record<ScanOperator, Combine> = {
  ...OPERATORS,
  plus: (a, b) => (a + b) | 0,
  multiplies: (a, b) => Math.imul(a, b),
};

/** What a kernel is told. Strings and functions become part of its code. */
export interface Arithmetic {
  readonly Type: TypedArrayConstructor;
  readonly kind: 'wrapping' | 'plain';
  readonly combiner: ScanOperator | Combine;
  readonly identity: number;
}

export function arithmeticFor(element: Element, combiner: unknown, identity?: unknown): Arithmetic {
  const kind = element.limits ? 'wrapping' : 'plain';
  if (typeof combiner === 'function') {
    const given = identityOfFunction(element, identity);
    return { Type: element.Array, kind, combiner: combiner as Combine, identity: given };
  }
  ensure(
    typeof combiner === 'string' && Object.hasOwn(OPERATORS, combiner),
    () =>
      `A combiner is a function or one of ${Object.keys(OPERATORS).join(', ')}, not ${show(combiner)}.`,
  );
  ensure(identity === undefined, `${combiner} has an identity of its own.`);
  ensure(!combiner.startsWith('bit') || !holdsFloats(element), `${combiner} needs integers.`);
  const operator = combiner as ScanOperator;
  const own = asArgument(element, identityOf(operator, element), 'identity');
  return { Type: element.Array, kind, combiner: operator, identity: own };
}

/** The option `identity`, which a combiner that is a function needs. */
export function identityOfFunction(element: Element, identity: unknown): number {
  ensure(identity !== undefined, 'A combiner that is a function needs the option `identity`.');
  return asArgument(element, identity, 'identity');
}

function identityOf(operator: ScanOperator, element: Element): number | bigint {
  const big = holdsBigInts(element);
  const bigLimits = element.name === 'i64' ? [-(2n ** 63n), 2n ** 63n - 1n] : [0n, 2n ** 64n - 1n];
  const [least, greatest] = element.limits ?? (big ? bigLimits : [-Infinity, Infinity]);
  if (operator === 'minimum') return greatest;
  if (operator === 'maximum') return least;
  if (operator === 'bitAnd' && least >= 0) return greatest;
  const value = operator === 'multiplies' ? 1 : operator === 'bitAnd' ? -1 : 0;
  return big ? BigInt(value) : value;
}

/** A scalar that a store turns into the same element. An integer needs no more than 32 bits. */
export function asArgument(element: Element, value: unknown, option: string): number {
  const held = asElement(element, value, option);
  return element.limits ? held | 0 : held;
}

/** In a kernel: `convert` is a round trip through an element, and `combine` ends with one. */
export function operationsOf({ Type, kind, combiner, identity }: Arithmetic) {
  const cell = new Type(1) as Float64Array;
  const convert = (value: number): number => {
    cell[0] = value;
    return cell[0];
  };
  const combine: Combine = (a, b) => {
    if (typeof combiner === 'function') return convert(combiner(a, b));
    return convert(
      kind === 'wrapping' ? WRAPPING_OPERATORS[combiner](a, b) : OPERATORS[combiner](a, b),
    );
  };
  return { convert, combine, identity: convert(identity) };
}

/** Adds up counts of elements. */
export const COUNTING = arithmeticFor(elementOfType(Int32Array), 'plus');
