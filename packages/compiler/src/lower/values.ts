/** What a JavaScript expression stands for while it is lowered. Only scalars exist at run time. */
import type { CallExpression, Function as FunctionNode } from 'acorn';
import type { ArrayVariable, Expression, GroupScope, Slot, Span } from '../ir/nodes';
import type { Lowering } from './context';
import type { Frame } from './frame';

export interface Scalar {
  readonly kind: 'scalar';
  readonly expression: Expression;
}

/** An array, or a row of one. */
export interface ArrayValue {
  readonly kind: 'array';
  readonly array: ArrayVariable;
  readonly extents: readonly Expression[];
  readonly strides: readonly Expression[];
  /** The subscripts already applied, as written and as a checked offset. */
  readonly subscripts: readonly Expression[];
  readonly offset?: Expression;
  readonly writable: boolean;
}

/** An object or array literal. Each scalar field is a variable. */
export interface RecordValue {
  readonly kind: 'record';
  readonly isList: boolean;
  readonly fields: Map<string, Value>;
  /** No name refers to it yet, so a copy can take its place. */
  fresh: boolean;
  /** It is the storage of a variable that may be assigned another object. */
  overwritable: boolean;
  /** How many such assignments have been lowered. */
  overwrites?: number;
  /** JavaScript would have one object where this is one of several copies. */
  copied: boolean;
  changedAt?: Span;
}

/** A captured object or plain array. */
export interface HostObject {
  readonly kind: 'hostObject';
  readonly slot: Slot;
  readonly name: string;
}

export interface HostFunction {
  readonly kind: 'hostFunction';
  readonly slot: Slot;
  readonly name: string;
}

/** A function written inside a kernel or helper. */
export interface Closure {
  readonly kind: 'closure';
  readonly node: FunctionNode;
  readonly frame: Frame;
  /** The first name that it was given. */
  name?: string;
}

/** A function or object that the compiler implements. */
export interface Builtin {
  readonly kind: 'builtin';
  readonly name: string;
  readonly call?: (args: readonly Value[]) => Value;
  /** Takes the place of `call` where it is called directly, and lowers the arguments itself. */
  readonly lowerCall?: (node: CallExpression) => Value;
  readonly construct?: (args: readonly Value[]) => Value;
  readonly member?: (name: string) => Value | undefined;
  /** Of a struct in an array. */
  readonly fields?: {
    readonly names: readonly string[];
    write(name: string, value: Value): void;
  };
  /** Of an array of structs or f16s. */
  readonly elements?: {
    readonly length: Expression;
    read(subscript: Expression): Value;
    write(subscript: Expression, value: Value): void;
  };
  /** Of a work-group or a sub-group. */
  readonly team?: Team;
}

export type Implementation = (lowering: Lowering, args: readonly Value[]) => Value;

/** The items that take part in a group algorithm. */
export interface Team {
  readonly scope: GroupScope;
  /** This item's linear id among them. */
  readonly lane: Expression;
  readonly size: Expression;
  readonly maxSize: number;
  /** Which sub-group of its work-group it is, or 0. */
  readonly position: Expression;
  /** Of a work-group: its sub-groups. */
  readonly inner?: Team;
}

/** A string, which is known before the launch: a key, a name to compare, or text to print. */
export interface Text {
  readonly kind: 'text';
  readonly text: string;
}

export interface Absent {
  readonly kind: 'absent';
  /** What to call it in a refusal. */
  readonly description: string;
  readonly remedy?: string;
  /** `unknown` is undefined on only some paths, or a value that kernels cannot hold. */
  readonly is: 'undefined' | 'null' | 'unknown';
}

export type Value =
  Scalar | ArrayValue | RecordValue | HostObject | HostFunction | Closure | Builtin | Text | Absent;

export const UNDEFINED: Absent = { kind: 'absent', description: 'undefined', is: 'undefined' };
export const NULL: Absent = { kind: 'absent', description: 'null', is: 'null' };

export function scalar(expression: Expression): Scalar {
  return { kind: 'scalar', expression };
}

export function builtinFunction(name: string, call: Builtin['call']): Builtin {
  return { kind: 'builtin', name, call };
}

export function isFunctionValue(value: Value): boolean {
  return (
    value.kind === 'closure' ||
    value.kind === 'hostFunction' ||
    (value.kind === 'builtin' && value.call !== undefined)
  );
}

export function describe(value: Value): string {
  switch (value.kind) {
    case 'scalar':
      return (
        { bool: 'a boolean', bigint: 'a BigInt' }[value.expression.type as string] ?? 'a number'
      );
    case 'array':
      return `the array ${value.array.name}`;
    case 'record':
      return value.isList ? 'an array literal' : 'an object';
    case 'hostObject':
      return `the object ${value.name}`;
    case 'hostFunction':
    case 'closure':
      return 'a function';
    case 'builtin':
      return value.name;
    case 'text':
      return 'a string';
    case 'absent':
      return value.description;
  }
}
