/**
 * No 64-bit type holds both -1 and 2^64 - 1. A BigInt that may be either gets its sign as a boolean
 * beside its bits, but only if something asks for more than the bits: a comparison, a division, a
 * shift to the right, `Number` or a print. Both the kernel and the result are at the source level.
 */
import { BigSigns } from '../analysis/big-signs';
import { Kind, type Kinds } from '../analysis/kinds';
import { assign, constant, FIRST_IDS, isComparison, operation, read, when } from '../ir/build';
import type {
  Expression,
  Kernel,
  LogArgument,
  Operation,
  Operator,
  Span,
  Statement,
  StatementOf,
  Variable,
} from '../ir/nodes';
import {
  allCode,
  forEachStatement,
  mapBodies,
  mapCode,
  mapExpressions,
  mapReads,
  mapScalars,
  someExpression,
  someStatement,
  targetOf,
} from '../ir/walk';
import type { Analyses } from './machine-expressions';

/** The value is `bits`, less 2^64 if `negative`. Both are cheap to repeat, and `bits` is unsigned. */
interface Split {
  readonly bits: Expression;
  readonly negative: Expression;
}

const [YES, NO] = [constant(true), constant(false)];

/** Gives the very same kernel if it needs no signs. */
export function trackSigns(kernel: Kernel, { kinds, ranges }: Analyses): Kernel {
  const code = allCode(kernel);
  const isBig = ({ type }: Expression): boolean => type === 'bigint';
  if (!someStatement(code, (statement) => someExpression(statement, isBig))) return kernel;
  const tracker = new SignTracker(kinds, new BigSigns(kernel, kinds, ranges));
  const replacements = new Map<Statement, Statement[]>();
  const assignments = new Map<Variable, Statement[]>();
  forEachStatement(code, (statement) => {
    replacements.set(statement, tracker.rewrite(statement));
    const target = targetOf(statement);
    if (target?.type !== 'bigint') return;
    if (!assignments.has(target)) assignments.set(target, []);
    assignments.get(target)!.push(statement);
  });
  if (!tracker.used) return kernel;
  // An assignment that sets a sign may ask for more of them, which join this loop.
  for (const variable of tracker.flags.keys()) {
    for (const statement of assignments.get(variable)!)
      replacements.set(statement, tracker.rewrite(statement));
  }
  const replace = (body: Statement[]): Statement[] =>
    body.flatMap((each) => replacements.get(each) ?? each).map((each) => mapBodies(each, replace));
  return mapCode(kernel, replace);
}

class SignTracker {
  /** The variable that says whether each is negative. */
  readonly flags = new Map<Variable, Variable>();
  used = false;
  private nextId = FIRST_IDS.trackSigns;
  /** What must run before the statement that is being rewritten. */
  private before: Statement[] = [];
  private span!: Span;

  constructor(
    private readonly kinds: Kinds,
    private readonly signs: BigSigns,
  ) {}

  /** Leaves nested statements alone. */
  rewrite(statement: Statement): Statement[] {
    this.before = [];
    this.span = statement.span;
    const last = this.withSigns(statement);
    return [...this.before, last];
  }

  private withSigns(statement: Statement): Statement {
    if (statement.kind === 'print') return this.print(statement);
    const copies = statement.kind === 'assign' || statement.kind === 'shuffle';
    const flag = copies && this.flags.get(statement.target);
    if (!flag) return mapExpressions(statement, (each) => this.expression(each));
    const { bits, negative } = this.split(statement.value);
    const value = this.inTypeOf(statement.value, bits);
    if (statement.kind === 'assign') {
      this.before.push({ ...statement, target: flag, value: negative });
      return { ...statement, value };
    }
    const index = this.expression(statement.index);
    this.before.push({ ...statement, target: flag, value: negative, index: cloned(index) });
    return { ...statement, value, index };
  }

  private print(statement: StatementOf<'print'>): Statement {
    const details: Expression[] = [];
    const values = [...statement.details];
    const withSign = (scalar: LogArgument): LogArgument => {
      const value = values.shift()!;
      if (this.signs.fitsType(value)) {
        details.push(this.expression(value));
        return scalar;
      }
      const { bits, negative } = this.split(value);
      details.push(bits, negative);
      return {
        kind: 'split',
        fields: [
          ['bits', scalar],
          ['negative', { kind: 'scalar', type: 'bool' }],
        ],
      };
    };
    const format = statement.format.map((argument) => mapScalars(argument, withSign));
    return { ...statement, format, details };
  }

  /** The expression in its own type, where a BigInt is right in its 64 bits. */
  private expression(source: Expression): Expression {
    if (source.kind !== 'operation') return source;
    const { operator, operands } = source;
    if (!this.needsSigns(source))
      return { ...source, operands: operands.map((each) => this.expression(each)) };
    const [a, b] = operands.map((operand) => this.split(operand));
    if (isComparison(operator)) return compare(operator, a, b);
    if (operator !== 'toNumber') return this.inTypeOf(source, this.combine(operator, a, b).bits);
    return this.negatedIf(a.negative, operation(operator, 'number', this.magnitude(a)));
  }

  private needsSigns(source: Operation): boolean {
    const { operator, operands } = source;
    const { signs } = this;
    const [a, b] = operands;
    if (operator === 'min' || operator === 'max') return !signs.fitsType(source);
    if (operator === 'shr') return !signs.fitsType(a);
    if (operator === 'shl') return !signs.fitsType(a) && signs.mayBeNegative(b);
    const readsValues = isComparison(operator) || /^(div|rem|toNumber)$/.test(operator);
    return readsValues && !operands.every((operand) => signs.fitsType(operand));
  }

  private split(source: Expression): Split {
    this.used = true;
    const { signs } = this;
    const bitsOf = (value: Expression): Expression => this.hold(big('toBigU64', value));
    if (source.kind === 'constant')
      return { bits: bitsOf(source), negative: constant(Number(source.value) < 0) };
    if (!signs.mayBeNegative(source))
      return { bits: bitsOf(this.expression(source)), negative: NO };
    if (signs.fitsType(source)) {
      const value = this.hold(this.expression(source));
      return { bits: bitsOf(value), negative: this.hold(test('lt', value, constant(0n))) };
    }
    if (source.kind === 'read')
      return { bits: bitsOf(source), negative: read(this.flagOf(source.variable)) };
    const [first] = source.operands;
    if (first.type === 'number') {
      // Lowering has put the operand of `BigInt` in a variable.
      return { bits: bitsOf(source), negative: this.hold(test('lt', cloned(first), constant(0))) };
    }
    const [a, b] = source.operands.map((operand) => this.split(operand));
    return this.combine(source.operator, a, b);
  }

  private combine(operator: Operator, a: Split, b?: Split): Split {
    const bits = this.hold(b ? this.bitsOfBinary(operator, a, b) : big(operator, a.bits));
    return { bits, negative: this.hold(signOf(operator, bits, a, b!)) };
  }

  private bitsOfBinary(operator: Operator, a: Split, b: Split): Expression {
    switch (operator) {
      case 'div':
      case 'rem': {
        const negative = operator === 'div' ? bySigns(a, b, NO, YES, YES, NO) : a.negative;
        return this.negatedIf(negative, big(operator, this.magnitude(a), this.magnitude(b)));
      }
      case 'shl':
      case 'shr': {
        const count = big('toBigI64', b.bits);
        const kept = big(operator === 'shr' ? 'sub' : 'add', constant(64n), count);
        const ones = big('shl', constant(-1n), kept);
        const shifted = big(operator, a.bits, count);
        return this.changedIf(a.negative, shifted, (value) => big('bitOr', value, ones));
      }
      case 'min':
      case 'max':
        return this.changedIf(
          compare(operator === 'min' ? 'gt' : 'lt', a, b),
          a.bits,
          () => b.bits,
        );
      default:
        return big(operator, a.bits, b.bits);
    }
  }

  private magnitude({ bits, negative }: Split): Expression {
    return this.negatedIf(negative, bits);
  }

  private negatedIf(condition: Expression, value: Expression): Expression {
    return this.changedIf(condition, value, (held) => operation('neg', value.type, held));
  }

  private changedIf(
    condition: Expression,
    value: Expression,
    change: (value: Expression) => Expression,
  ): Expression {
    if (condition.kind === 'constant') return condition.value ? change(value) : value;
    const { span } = this;
    const target = this.assigned(value);
    this.before.push(when(span, condition, [assign(span, target, change(read(target)))]));
    return read(target);
  }

  private inTypeOf(source: Expression, bits: Expression): Expression {
    return big(this.kinds.of(source) === Kind.BigSigned ? 'toBigI64' : 'toBigU64', bits);
  }

  private flagOf(variable: Variable): Variable {
    if (!this.flags.has(variable)) {
      this.flags.set(variable, {
        id: this.nextId++,
        name: `${variable.name}_negative`,
        type: 'bool',
      });
    }
    return this.flags.get(variable)!;
  }

  private hold(value: Expression): Expression {
    return value.kind === 'operation' ? read(this.assigned(value)) : value;
  }

  private assigned(value: Expression): Variable {
    const target = { id: this.nextId++, name: 't', type: value.type };
    this.before.push(assign(this.span, target, value));
    return target;
  }
}

/** Whether the result, which has these bits, is negative. */
function signOf(operator: Operator, bits: Expression, a: Split, b: Split): Expression {
  const nonzero = test('truthy', bits);
  switch (operator) {
    case 'add': {
      const noCarry = test('ge', bits, a.bits);
      return bySigns(a, b, YES, noCarry, noCarry, NO);
    }
    case 'sub':
      return compare('lt', a, b);
    case 'neg':
      return select(a.negative, NO, nonzero);
    case 'mul':
    case 'div':
      return bySigns(a, b, NO, nonzero, nonzero, NO);
    case 'pow':
      return select(a.negative, test('truthy', big('bitAnd', b.bits, constant(1n))), NO);
    case 'bitNot':
      return select(a.negative, NO, YES);
    case 'bitAnd':
    case 'max':
      return bySigns(a, b, YES, NO, NO, NO);
    case 'bitOr':
    case 'min':
      return bySigns(a, b, YES, YES, YES, NO);
    case 'bitXor':
      return bySigns(a, b, NO, YES, YES, NO);
    default:
      return select(a.negative, nonzero, NO);
  }
}

function compare(comparison: Operator, a: Split, b: Split): Expression {
  const onBits = test(comparison, a.bits, b.bits);
  const [ifLess, ifGreater] = [/lt|le|ne/, /gt|ge|ne/].map((holds) =>
    constant(holds.test(comparison)),
  );
  return bySigns(a, b, onBits, ifLess, ifGreater, onBits);
}

/** One of four tests, by which of the two are negative. */
function bySigns(
  a: Split,
  b: Split,
  both: Expression,
  onlyA: Expression,
  onlyB: Expression,
  neither: Expression,
): Expression {
  return select(a.negative, select(b.negative, both, onlyA), select(b.negative, onlyB, neither));
}

function select(condition: Expression, yes: Expression, no: Expression): Expression {
  if (condition.kind === 'constant') return condition.value ? yes : no;
  return yes === no ? yes : test('select', condition, yes, no);
}

function test(operator: Operator, ...operands: Expression[]): Expression {
  return operation(operator, 'bool', ...operands);
}

function big(operator: Operator, ...operands: Expression[]): Expression {
  return operation(operator, 'bigint', ...operands);
}

/** Ranges are attached to the nodes of numbers, so no two places may share one. */
function cloned(expression: Expression): Expression {
  return mapReads(expression, ({ variable }) => read(variable));
}
