/** Everything that a generated kernel may capture. */
import { Random } from './random';

export type Precision = 'f32' | 'f64';

/** Each integer array type, and the power of two that bounds its values. */
export const INTEGER_ARRAYS = {
  Int8: 7,
  Uint8: 8,
  Uint8Clamped: 8,
  Int16: 15,
  Uint16: 16,
  Int32: 31,
  Uint32: 32,
} as const;
export const BIG_ARRAYS = ['BigInt64', 'BigUint64'] as const;
export const FLOAT_ARRAYS = { f32: ['Float32'], f64: ['Float32', 'Float64'] } as const;

export const CAPTURED_INTEGERS = { k3: 3, k8: 8, k20: 20, k32: 32, k45: 45, 'options.count': 5 };
export const CAPTURED_REALS = ['r0', 'r1', 'options.gain'];
export const TABLE = { length: 4, bits: 10 };

/** Elements of each output array that belong to one work-item. */
export const SLOTS = 16;
export const MIN_LENGTH = 8;
export const GROUP_SIZE = 8;

export interface Inputs {
  readonly n: number;
  readonly [name: string]: unknown;
}

export interface Setting {
  readonly seed: number;
  readonly precision: Precision;
  /** A device without the fp64 aspect may also flush subnormal numbers to zero. */
  readonly hasF64: boolean;
}

export function makeInputs({ seed, precision, hasF64 }: Setting, launch: number): Inputs {
  const random = new Random(seed, launch + 1, hasF64);
  const real = (): number => (precision === 'f32' ? Math.fround(random.real()) : random.real());
  const big = (): bigint =>
    (BigInt(random.integer(32)) << BigInt(random.pick([0, 32]))) + BigInt(random.integer(32));
  const n = GROUP_SIZE * random.between(1, 5);
  const filled = <T>(length: number, make: () => T): T[] => Array.from({ length }, make);
  const arrays: Record<string, unknown> = {};
  const add = (type: string, make: () => number | bigint): void => {
    const Type = Reflect.get(globalThis, `${type}Array`);
    arrays[`in${type}`] = Type.from(filled(n + random.pick([0, 0, 1, 7]), make));
    arrays[`out${type}`] = Type.from(filled(n * SLOTS, make));
  };
  for (const [type, bits] of Object.entries(INTEGER_ARRAYS)) add(type, () => random.integer(bits));
  for (const type of BIG_ARRAYS) add(type, big);
  for (const type of FLOAT_ARRAYS[precision]) add(type, real);
  return {
    n,
    ...arrays,
    near: new (precision === 'f32' ? Float32Array : Float64Array)(n * SLOTS),
    own: Int32Array.from(filled(n + random.between(0, 1), () => random.integer(31))),
    edge: Int16Array.from(filled(random.pick([n, n + 1, 8, 256]), () => random.integer(15))),
    ...Object.fromEntries([3, 8, 20, 32, 45].map((bits) => [`k${bits}`, random.integer(bits)])),
    r0: real(),
    r1: random.chance(0.5) ? random.integer(20) : real(),
    flag: random.chance(0.5),
    options: { count: random.integer(5), gain: real() },
    table: filled(TABLE.length, () => random.integer(TABLE.bits)),
  };
}
