import type { Element } from '../ir/elements';
import type { Expression, Kernel, Operation, Operator, Statement, Variable } from '../ir/nodes';
import { MATH_FUNCTIONS } from '../ir/nodes';
import { allCode, readsOf, targetOf } from '../ir/walk';
import { Worklist } from './worklist';

/** What sort of number a value is. A mix of two is the later one. */
export enum Kind {
  /** Whole, and made of constants alone. Booleans count as this too. */
  Literal,
  /** Whole, but perhaps only by chance: a captured number, or a rounded real. */
  Whole,
  /** From an id, a length, an integer array or a bit operation. */
  Integer,
  /** A quotient or power of whole numbers, or an input that may or may not be whole. */
  Ratio,
  /** Computed in the kernel's precision. */
  Real,
  /** Made f64 by the user. */
  Double,
  BigSigned,
  BigUnsigned,
}

export const ROUNDINGS: ReadonlySet<Operator> = new Set([
  'floor',
  'ceil',
  'trunc',
  'round',
  'sign',
]);

const FIXED_KINDS: Partial<Record<Operator, Kind>> = {
  toInt32: Kind.Integer,
  toUint32: Kind.Integer,
  toClamped: Kind.Integer,
  toNumber: Kind.Integer,
  toF32: Kind.Real,
  toF64: Kind.Double,
  toBigI64: Kind.BigSigned,
  toBigU64: Kind.BigUnsigned,
};

/** A variable's kind is the join of all that is assigned to it. */
export class Kinds {
  private readonly variables = new Map<Variable, Kind>();
  /** Set once the variables' kinds are final. */
  private readonly expressions?: Map<Expression, Kind>;

  constructor(kernel: Kernel, kindOfInput: (input: Variable) => Kind) {
    for (const input of kernel.inputs) this.variables.set(input, kindOfInput(input));
    for (const id of Object.values(kernel.ids).flat()) this.variables.set(id, Kind.Integer);
    const worklist = new Worklist(allCode(kernel), 'forwards', readsOf);
    worklist.run((statement) => {
      if (this.widenTarget(statement)) worklist.changed(targetOf(statement)!);
    });
    this.expressions = new Map();
  }

  ofVariable(variable: Variable): Kind {
    const { storage } = variable;
    if (storage) return storage.name === 'f64' ? Kind.Double : kindOfElement(storage);
    return this.variables.get(variable) ?? Kind.Literal;
  }

  of(expression: Expression): Kind {
    if (expression.kind === 'read') return this.ofVariable(expression.variable);
    if (expression.kind === 'constant') return kindOfValue(expression.value, Kind.Literal);
    let kind = this.expressions?.get(expression);
    if (kind !== undefined) return kind;
    kind = this.ofOperation(expression);
    this.expressions?.set(expression, kind);
    return kind;
  }

  private widenTarget(statement: Statement): boolean {
    if (!('target' in statement) || statement.target.storage) return false;
    const kind =
      statement.kind === 'assign' || statement.kind === 'shuffle'
        ? this.of(statement.value)
        : 'array' in statement
          ? kindOfElement(statement.array.element)
          : Kind.Integer;
    if (kind <= this.ofVariable(statement.target)) return false;
    this.variables.set(statement.target, kind);
    return true;
  }

  private ofOperation({ operator, operands, type }: Operation): Kind {
    if (type === 'bool') return Kind.Literal;
    const fixed = FIXED_KINDS[operator];
    if (fixed !== undefined) return fixed;
    if (type === 'bigint' && /^(sh|pow|div|rem)/.test(operator)) return this.of(operands[0]);
    const widest: Kind = Math.max(...operands.map((operand) => this.of(operand)));
    if (ROUNDINGS.has(operator)) {
      return widest === Kind.Ratio ? Kind.Integer : widest === Kind.Real ? Kind.Whole : widest;
    }
    if (operator === 'div' || operator === 'pow') return Math.max(widest, Kind.Ratio);
    if ((MATH_FUNCTIONS as readonly Operator[]).includes(operator))
      return Math.max(widest, Kind.Real);
    return /^(bit|sh|imul|clz32)/.test(operator) ? Math.max(widest, Kind.Integer) : widest;
  }
}

/** Infinity, NaN and -0 count as whole, so that `let least = Infinity` leaves integers exact. */
export function kindOfValue(value: number | boolean | bigint, ifWhole: Kind): Kind {
  if (typeof value === 'bigint') return value >= 2n ** 63n ? Kind.BigUnsigned : Kind.BigSigned;
  if (typeof value === 'boolean') return Kind.Literal;
  return value % 1 ? Kind.Real : ifWhole;
}

function kindOfElement({ name, limits }: Element): Kind {
  if (name === 'i64' || name === 'u64') return name === 'i64' ? Kind.BigSigned : Kind.BigUnsigned;
  return limits ? Kind.Integer : Kind.Real;
}
