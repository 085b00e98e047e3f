import type { Precision } from '../inputs';
import type { Random } from '../random';

/** `'real'`, or an integer that stays within ± this power of two. */
export type Type = 'real' | number;

export const MAX_BITS = 52;
/** No statement runs more than this power of two times, so a tally cannot outgrow its bound. */
export const REPEAT_BITS = 16;

export interface Variable {
  /** A name, or a path such as `p.x`. */
  readonly text: string;
  readonly type: Type;
  readonly mutable?: boolean;
  /** Leaves room for unwrapped `++` and `+=`. */
  readonly tally?: boolean;
}

export interface List {
  readonly text: string;
  readonly type: Type;
  /** Known for an array that the kernel makes. */
  readonly length?: number;
  readonly mutable?: boolean;
  /** Converts what is stored. */
  readonly typed?: boolean;
}

export interface Helper {
  readonly returns: Type | 'pair' | 'object';
  call(scope: Scope): string;
}

/** What code at one point of a kernel can use. */
export interface Scope {
  readonly variables: Variable[];
  readonly lists: List[];
  readonly helpers: Helper[];
  /** Statements that leave from here, such as `continue outer2;`. */
  readonly jumps: readonly string[];
  readonly returns?: (scope: Scope) => string;
  /** How many more levels of statements may nest. */
  readonly depth: number;
  /** In the kernel's own function, where `i` is the work-item. */
  readonly inKernel: boolean;
  /** All items of a group get here together, so a barrier is allowed. */
  readonly uniform: boolean;
}

/** A weight, zero or false where the construct does not apply; its name; and how to write it. */
export type Production<T = string> = readonly [number | false, string, () => T];

export class Context {
  readonly counts: Record<string, number> = {};
  private readonly slots: Record<string, number> = {};
  private names = 0;

  constructor(
    readonly random: Random,
    readonly precision: Precision,
    /** Whether the kernel may index `edge` out of bounds. */
    readonly mayFault: boolean,
    /** Whether the device has the fp64 aspect. */
    readonly hasF64: boolean,
  ) {}

  choose<T>(productions: readonly Production<T>[]): T {
    let left = this.random.fraction() * productions.reduce((sum, [weight]) => sum + +weight, 0);
    const [, construct, write] = productions.find(([weight]) => (left -= +weight) < 0)!;
    this.count(construct);
    return write();
  }

  count(construct: string): void {
    this.counts[construct] = (this.counts[construct] ?? 0) + 1;
  }

  name(prefix: string): string {
    return prefix + this.names++;
  }

  nextSlot(array: string): number {
    return (this.slots[array] = (this.slots[array] ?? 0) + 1);
  }

  /** Favours the latest, so that values flow into one another. */
  recent<T>(choices: readonly T[]): T {
    return this.random.pick(this.random.chance(0.6) ? choices.slice(-4) : choices);
  }
}

export function nested(scope: Scope, changes: Partial<Scope> = {}): Scope {
  return {
    ...scope,
    variables: [...scope.variables],
    lists: [...scope.lists],
    helpers: [...scope.helpers],
    depth: scope.depth - 1,
    uniform: false,
    ...changes,
  };
}

/** Whether every value of type `inner` is one of type `outer`. */
export function fits(inner: Helper['returns'], outer: Type): boolean {
  return typeof inner === 'number' && outer !== 'real' ? inner <= outer : inner === outer;
}

export function literal(value: number): string {
  return value < 0 || Object.is(value, -0) ? `(-${-value})` : String(value);
}

/** Brackets that are `Math.fround(…)` in the oracle of an f32 kernel, and parentheses elsewhere. */
export function rounded(text: string): string {
  return `«${text}»`;
}

/** `target operator= value`, which the oracle of an f32 kernel spells out in order to round it. */
export function roundedUpdate(target: string, operator: string, value: string): string {
  return `‹${target} ${operator}= ${value}›`;
}
