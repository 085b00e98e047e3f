/**
 * The IR. Expressions are pure and never touch memory; all effects are in structured statements,
 * which run in order. Helpers are inlined, so a kernel is one body.
 *
 * It has two levels. Lowering gives the source level, whose values have JavaScript's types and
 * whose operations mean what they mean in JavaScript. `selectTypes` turns that into the machine
 * level, which is what emitters take.
 */
import type { Element } from './elements';

export type SourceType = 'bool' | 'number' | 'bigint';

/**
 * `i32` and `i64` arithmetic is proved not to overflow, and an `i64` is within ±2^53.
 * `u32`, `bigI64` and `bigU64` arithmetic wraps.
 */
export type MachineType = 'bool' | 'i32' | 'u32' | 'i64' | 'f32' | 'f64' | 'bigI64' | 'bigU64';

export type Type = SourceType | MachineType;

/** The position of a host value among those that a kernel captured. */
export type Slot = number;

/** Offsets into the source text of the captured function in `slot`. */
export interface Span {
  readonly slot: Slot;
  readonly start: number;
  readonly end: number;
}

/** Where a value that is the same for a whole launch comes from. */
export type Input =
  | { readonly kind: 'captured'; readonly slot: Slot }
  | { readonly kind: 'extent' | 'stride'; readonly slot: Slot; readonly dimension: number }
  | { readonly kind: 'range'; readonly dimension: number };

export interface Variable {
  readonly id: number;
  readonly name: string;
  readonly type: Type;
  /** Set on a variable that the launch supplies and the body never assigns. */
  readonly input?: Input;
  /** Set on a variable that holds any value of this type, whatever the body assigns to it. */
  storage?: Element;
  /** Set on the offset of a row of local memory, to which an index adds less than this. */
  rowLength?: number;
}

export interface ArrayVariable {
  readonly id: number;
  readonly name: string;
  element: Element;
  /**
   * `partials` is global scratch memory with one element for each partial result of a reduction.
   * All `log` arrays of a kernel are views of one buffer, which the host prints.
   */
  readonly space: 'global' | 'partials' | 'log' | 'local' | 'private';
  /** Of a global array. */
  readonly slot?: Slot;
  /** Of a local or private array. */
  readonly length?: number;
  /** Of a log array: the arguments of each `console.log`, which a record names by position. */
  readonly formats?: readonly (readonly LogArgument[])[];
}

/** The form of a printed value. Scalars are recorded at run time, in order. */
export type LogArgument =
  | { readonly kind: 'scalar'; readonly type: Type }
  | { readonly kind: 'fixed'; readonly value?: string | null }
  | {
      /** A `split` is a BigInt as its 64 bits, and whether it is 2^64 less than they say. */
      readonly kind: 'list' | 'object' | 'template' | 'split';
      readonly fields: readonly [string, LogArgument][];
    };

export const MATH_FUNCTIONS = [
  'acos',
  'acosh',
  'asin',
  'asinh',
  'atan',
  'atan2',
  'atanh',
  'cbrt',
  'cos',
  'cosh',
  'exp',
  'expm1',
  'hypot',
  'log',
  'log10',
  'log1p',
  'log2',
  'sin',
  'sinh',
  'sqrt',
  'tan',
  'tanh',
] as const;

export const COMPARISONS = ['lt', 'le', 'gt', 'ge', 'eq', 'ne'] as const;
export type Comparison = (typeof COMPARISONS)[number];

/** What each comparison becomes when its operands change places. */
export const MIRRORED = { lt: 'gt', le: 'ge', gt: 'lt', ge: 'le', eq: 'eq', ne: 'ne' } as const;

export type Operator =
  /** On machine integers `div` truncates, `rem` has the dividend's sign, and no divisor is zero. */
  | ('add' | 'sub' | 'mul' | 'div' | 'rem' | 'neg' | 'pow')
  /** These and `round` treat NaN, -0 and halves as `Math` does. */
  | ('min' | 'max' | 'abs' | 'sign' | 'floor' | 'ceil' | 'trunc' | 'round')
  | (typeof MATH_FUNCTIONS)[number]
  /** On 32-bit operands, whose shift counts are taken modulo 32, or on BigInts. */
  | ('bitAnd' | 'bitOr' | 'bitXor' | 'bitNot' | 'shl' | 'shr' | 'imul' | 'clz32')
  | Comparison
  /** `and`, `or` and `select` evaluate only the operands they need. */
  | ('and' | 'or' | 'not' | 'select')
  /** The conversions that typed arrays apply on a store. */
  | ('toInt32' | 'toUint32' | 'toClamped' | 'toF32' | 'toF64' | 'toBigI64' | 'toBigU64')
  /** Source level only: `Boolean(x)`, `Number(x)` and `Number.isInteger(x)`. */
  | ('truthy' | 'toNumber' | 'isWhole')
  /** Machine level only: integer division that rounds down. */
  | 'floorDiv'
  /** Machine level only. Integers wrap; a float that becomes an integer is whole and fits. */
  | 'convert';

export interface Constant {
  readonly kind: 'constant';
  readonly type: Type;
  readonly value: number | boolean | bigint;
}

export interface Read {
  readonly kind: 'read';
  readonly type: Type;
  readonly variable: Variable;
}

export interface Operation {
  readonly kind: 'operation';
  readonly type: Type;
  readonly operator: Operator;
  readonly operands: readonly Expression[];
  /** Machine level only: arithmetic on integers, done in f64 because it might pass ±2^53. */
  readonly mayRound?: boolean;
}

export type Expression = Constant | Read | Operation;

export interface Label {
  readonly id: number;
}

/** A place where a work-item can fail. */
export interface FaultSite {
  readonly reason: 'index' | 'divergentBarrier' | 'arithmetic' | 'assert' | 'throw';
  /** The array's name, what went wrong, or the user's message. */
  readonly subject: string;
  readonly span: Span;
  /** Of an assert. */
  readonly condition?: Span;
  /** Of an assert or a throw: the function that it is written in. */
  readonly functionName?: string;
}

/** Integers wrap. On floats `min` and `max` are `Math`'s, and `compareExchange` compares bits. */
export type AtomicOperator =
  | ('load' | 'store' | 'exchange' | 'compareExchange')
  | ('add' | 'sub' | 'min' | 'max' | 'and' | 'or' | 'xor');

/** A sub-group is a run of `Kernel.subGroupSize` linear local ids. A group's last may be short. */
export type GroupScope = 'group' | 'subGroup';

export type Statement = { readonly span: Span } & (
  | { kind: 'assign'; target: Variable; value: Expression }
  | { kind: 'load'; target: Variable; array: ArrayVariable; index: Expression }
  /** `own` says that the subscripts were the work-item's global ids, in order. */
  | { kind: 'store'; array: ArrayVariable; index: Expression; value: Expression; own?: boolean }
  /** Source level only. Faults unless `value` is whole and below `extent`; assigns it otherwise. */
  | { kind: 'checkIndex'; target: Variable; value: Expression; extent: Expression; site: FaultSite }
  | { kind: 'if'; condition: Expression; then: Statement[]; otherwise: Statement[] }
  | { kind: 'block'; label: Label; body: Statement[] }
  /** Repeats until a `break` leaves a block around it. */
  | { kind: 'loop'; body: Statement[] }
  | { kind: 'break'; label: Label }
  /** Waits for the work-group, or only for the item's sub-group. `ofShuffle` if the user wrote none. */
  | { kind: 'barrier'; scope?: GroupScope; ofShuffle?: boolean }
  /** Gives the element's old value. It orders no other access. */
  | {
      kind: 'atomic';
      operator: AtomicOperator;
      target: Variable;
      array: ArrayVariable;
      index: Expression;
      value?: Expression;
      expected?: Expression;
    }
  /** To the items in `scope`, this item's earlier accesses happen before its later ones. */
  | { kind: 'fence'; scope: 'group' | 'device' }
  /**
   * All items of the scope run it together, and each gets the `value` of the item at `index`.
   * `expandShuffles` removes those that the device has no instruction for.
   */
  | { kind: 'shuffle'; scope: GroupScope; target: Variable; value: Expression; index: Expression }
  /** `details` are the format's scalars. `expandPrints` removes it. */
  | { kind: 'print'; format: readonly LogArgument[]; details: Expression[] }
  /** Records the site and up to two numbers, if no item has yet, and ends the work-item. */
  | { kind: 'fault'; site: FaultSite; details: Expression[] }
  /** Stops in a debugger, on a device that has one. */
  | { kind: 'debugger' }
  /** Only after `splitAtBarriers`: runs the body for each item of the work-group. */
  | { kind: 'forEachItem'; body: Statement[] }
);

export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;

/** A statement that touches an element of an array. */
export type Access = StatementOf<'load' | 'store' | 'atomic'>;

/** The index space. Dimensions are in SYCL's order: the last is the fastest. */
export interface Shape {
  /** 0 for a single task. */
  readonly dimensions: number;
  /** Set for an ND-range. */
  readonly localRange?: readonly number[];
}

/** Variables that the emitter sets for each work-item, one for each dimension. */
export interface WorkItemIds {
  readonly global: readonly Variable[];
  readonly local: readonly Variable[];
  readonly group: readonly Variable[];
}

/** The body adds to the accumulators. Emitters decide who holds one, and how they are merged. */
export interface Reduction {
  readonly state: readonly {
    readonly accumulator: Variable;
    readonly other: Variable;
    readonly partials: ArrayVariable;
  }[];
  /** Empties the accumulators. */
  readonly reset: Statement[];
  /** Combines the others into the accumulators. */
  readonly merge: Statement[];
  /** Combines the accumulators into the user's variable. */
  readonly finish: Statement[];
  /** The C operator that `merge` amounts to, if any. */
  readonly nativeOperator?: string;
}

export interface Declaration {
  readonly name: string;
  readonly functionName: string;
  readonly variable: Variable;
}

export interface Kernel {
  readonly name: string;
  readonly shape: Shape;
  readonly subGroupSize: number;
  readonly ids: WorkItemIds;
  /** The size of the index space. These are among `inputs`. */
  readonly range: readonly Variable[];
  readonly inputs: readonly Variable[];
  readonly arrays: readonly ArrayVariable[];
  readonly body: Statement[];
  readonly reductions: readonly Reduction[];
  /** Source level only: what the user's own names for scalars stand for. */
  readonly declarations: readonly Declaration[];
}

/** The type in which a kernel does its real arithmetic. */
export type Precision = 'f32' | 'f64';
