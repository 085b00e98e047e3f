/** The globals and library functions that kernels may use, known by identity. */
import * as device from '../kernel-library';
import { isOnHost } from '../kernel-library/on-host';
import { constant } from '../ir/build';
import { elementOfConstructor, type Element } from '../ir/elements';
import { MATH_FUNCTIONS, type Expression, type Operator } from '../ir/nodes';
import { newPrivateArray } from './arrays';
import { assertBuiltin } from './asserts';
import { ATOMIC_FUNCTIONS } from './atomics';
import { newList } from './cells';
import { COLLECTIVES } from './collectives';
import { consoleBuiltin } from './console';
import type { Lowering } from './context';
import { knownNumber } from './host-values';
import {
  apply,
  faultIf,
  not,
  power,
  toCondition,
  toInt32,
  toNumber,
  toNumeric,
  toScalar,
  toUint32,
} from './operators';
import {
  builtinFunction,
  isFunctionValue,
  scalar,
  UNDEFINED,
  type Builtin,
  type Implementation,
  type Value,
} from './values';

/** A function of a fixed count of numbers. */
function numeric(arity: number, build: (...operands: Expression[]) => Expression): Implementation {
  return (lowering, args) => {
    const operands = Array.from({ length: arity }, (_, k) => args[k] ?? UNDEFINED);
    return scalar(build(...operands.map((operand) => toNumber(lowering, operand))));
  };
}

function direct(operator: Operator, arity = 1): Implementation {
  return numeric(arity, (...operands) => apply(operator, 'number', ...operands));
}

function folding(operator: Operator, empty: number): Implementation {
  return (lowering, args) => {
    let operands = args.map((argument) => toNumber(lowering, argument));
    if (operands.length < 2) operands = [constant(empty), ...operands];
    // Holding each step keeps a long argument list from becoming a deep expression.
    return scalar(
      operands.reduce((a, b) => apply(operator, 'number', lowering.builder.hold(a), b)),
    );
  };
}

/** A test that reads its one number several times. */
function predicate(build: (x: Expression) => Expression): Implementation {
  return (lowering, [x = UNDEFINED]) => scalar(build(lowering.builder.hold(toNumber(lowering, x))));
}

/** `Number`'s tests are false for anything but a number. */
function strictPredicate(build: (x: Expression) => Expression): Implementation {
  return (lowering, [x = UNDEFINED]) =>
    toScalar(lowering, x).type === 'number'
      ? predicate(build)(lowering, [x])
      : scalar(constant(false));
}

const isNan = (x: Expression): Expression => apply('ne', 'bool', x, x);
const isBelow = (x: Expression, limit: number): Expression =>
  apply('lt', 'bool', apply('abs', 'number', x), constant(limit));
const isWhole = (x: Expression): Expression => apply('isWhole', 'bool', x);

const toBigInt: Implementation = (lowering, [value = UNDEFINED]) => {
  const x = lowering.builder.hold(toNumeric(lowering, value));
  if (x.type === 'bigint') return scalar(x);
  if (x.kind === 'constant' && Number.isInteger(x.value)) return scalar(constant(BigInt(x.value)));
  faultIf(lowering, not(isWhole(x)), 'BigInt() is given a number that is not whole');
  return scalar(apply('toBigI64', 'bigint', x));
};

function wrapBigInt(operator: 'toBigI64' | 'toBigU64'): Implementation {
  return (lowering, [width = UNDEFINED, value = UNDEFINED]) => {
    const bits = knownNumber(lowering, toScalar(lowering, width));
    const x = toScalar(lowering, value);
    if (!bits || !Number.isInteger(bits) || bits < 0 || bits > 64 || x.type !== 'bigint') {
      return lowering.refuse(
        'This needs a fixed width from 1 to 64, and a BigInt.',
        'BigInts in kernels are 64 bits wide.',
      );
    }
    const spare = constant(BigInt(64 - bits));
    const high = apply(operator, 'bigint', apply('shl', 'bigint', x, spare));
    const wrapped = apply('shr', 'bigint', high, spare);
    return scalar(bits < 64 ? apply('toBigI64', 'bigint', wrapped) : wrapped);
  };
}

/** Bundlers that keep function names wrap each inner function in a call that ends up here. */
const nameFunction: Implementation = (lowering, [target = UNDEFINED, key]) =>
  isFunctionValue(target) && key?.kind === 'text' && key.text === 'name'
    ? target
    : lowering.refuse('A kernel cannot use Object.defineProperty.', 'Use an object literal.');

const ROUNDINGS = ['abs', 'sign', 'floor', 'ceil', 'trunc', 'round'] as const;

const FUNCTIONS = new Map<unknown, Implementation>([
  ...[...MATH_FUNCTIONS, ...ROUNDINGS].map((name) => [Math[name], direct(name)] as const),
  [Math.atan2, direct('atan2', 2)],
  [Math.hypot, folding('hypot', 0)],
  [Math.min, folding('min', Infinity)],
  [Math.max, folding('max', -Infinity)],
  [Math.pow, (lowering, args) => numeric(2, (a, b) => power(lowering, a, b))(lowering, args)],
  [Math.imul, numeric(2, (a, b) => apply('imul', 'number', toInt32(a), toInt32(b)))],
  [Math.clz32, numeric(1, (x) => apply('clz32', 'number', toInt32(x)))],
  [Math.fround, direct('toF32')],
  [
    Math.random,
    (lowering) =>
      lowering.refuse(
        'A kernel cannot use Math.random.',
        'Use sycl.randomStream(seed, id), which gives the same numbers on every device.',
      ),
  ],
  [isOnHost, () => scalar(constant(false))],
  [device.f32, direct('toF32')],
  [device.f64, direct('toF64')],
  [device.i32, numeric(1, toInt32)],
  [device.u32, numeric(1, toUint32)],
  [isNaN, predicate(isNan)],
  [isFinite, predicate((x) => isBelow(x, Infinity))],
  [Number.isNaN, strictPredicate(isNan)],
  [Number.isFinite, strictPredicate((x) => isBelow(x, Infinity))],
  [Number.isInteger, strictPredicate(isWhole)],
  [
    Number.isSafeInteger,
    strictPredicate((x) => apply('and', 'bool', isWhole(x), isBelow(x, 2 ** 53))),
  ],
  [
    Number,
    (lowering, [value = scalar(constant(0))]) => {
      const x = toScalar(lowering, value);
      return x.type === 'number' ? value : scalar(apply('toNumber', 'number', x));
    },
  ],
  [Boolean, (lowering, [value = UNDEFINED]) => scalar(toCondition(lowering, value))],
  [BigInt, toBigInt],
  [BigInt.asIntN, wrapBigInt('toBigI64')],
  [BigInt.asUintN, wrapBigInt('toBigU64')],
  [Object.defineProperty, nameFunction],
]);

/** Their members never change, so numbers among them are constants. */
const NAMESPACES = new Map<unknown, string>([
  [Math, 'Math'],
  [Number, 'Number'],
  [BigInt, 'BigInt'],
  [Atomics, 'Atomics'],
  [device.atomic, 'sycl.atomic'],
]);

/** These tables are read late, because the modules of lowering import each other. */
function groupFunction(host: unknown): Implementation | undefined {
  return [...ATOMIC_FUNCTIONS, ...COLLECTIVES].find(([known]) => known === host)?.[1];
}

export function builtinFor(lowering: Lowering, host: unknown): Builtin | undefined {
  const element = elementOfConstructor(host);
  if (element) return typedArrayConstructor(lowering, element);
  const special = assertBuiltin(lowering, host) ?? consoleBuiltin(lowering, host);
  if (special) return special;
  const implementation = FUNCTIONS.get(host) ?? groupFunction(host);
  const namespace = NAMESPACES.get(host);
  if (!implementation && !namespace) return undefined;
  return {
    kind: 'builtin',
    name: namespace ?? (host as { name: string }).name,
    call: implementation && ((args) => implementation(lowering, args)),
    member: (name) => {
      const member = namespace ? (host as Record<string, unknown>)[name] : undefined;
      return typeof member === 'number' ? scalar(constant(member)) : builtinFor(lowering, member);
    },
  };
}

function typedArrayConstructor(lowering: Lowering, element: Element): Builtin {
  const construct = (args: readonly Value[]): Value =>
    args.length > 1
      ? lowering.refuse('A kernel cannot make a view of a buffer.', 'Make the view on the host.')
      : newPrivateArray(lowering, element, args[0] ?? scalar(constant(0)));
  const members = new Map<string, Value>([
    ['BYTES_PER_ELEMENT', scalar(constant(element.bytes))],
    ['of', builtinFunction('of', (args) => construct([newList(lowering, args)]))],
  ]);
  return {
    kind: 'builtin',
    name: element.Array.name,
    construct,
    member: (key) => members.get(key),
  };
}
