import { isComparison } from '../ir/build';
import type { Element } from '../ir/elements';
import {
  MIRRORED,
  type Comparison,
  type Expression,
  type Kernel,
  type Label,
  type Statement,
  type Variable,
} from '../ir/nodes';
import { allCode, countAssignments, expressionsOf } from '../ir/walk';
import {
  between,
  covers,
  exactly,
  hull,
  isSafe,
  narrow,
  transfer,
  UNKNOWN,
  widen,
  type Interval,
} from './interval';
import { Kind, type Kinds } from './kinds';
import { RangeState, type Changes } from './range-state';

const NEGATIONS = { lt: 'ge', le: 'gt', gt: 'le', ge: 'lt', eq: 'ne', ne: 'eq' } as const;

/** After this many widenings, whatever still changes in a loop is given up on. */
const MAX_WIDENINGS = 4;
/** Trial runs of nested loops multiply; past this many for each assignment, loops get none. */
const TRIAL_STEPS_PER_ASSIGNMENT = 200;

type Exits = Map<Label, Changes[]>;

/** An interval for every whole number in a kernel, given intervals for its inputs. */
export class Ranges {
  private readonly expressions = new Map<Expression, Interval>();
  private readonly variables = new Map<Variable, Interval>();

  private readonly state = new RangeState();
  private readonly assignments: Map<Variable, number>;
  private readonly blockMarks = new Map<Label, number>();
  private exits: Exits = new Map();
  /** False during the trial runs that look for a loop's invariant. */
  private recording = true;
  private trialSteps: number;

  /** `isExactRatio` says which quotients are computed in f64, so that their bounds can be trusted. */
  constructor(
    kernel: Kernel,
    private readonly kinds: Kinds,
    private readonly isExactRatio: (expression: Expression) => boolean,
    ofInput: (input: Variable) => Interval,
  ) {
    this.assignments = countAssignments(allCode(kernel));
    this.trialSteps = (this.assignments.size + 500) * TRIAL_STEPS_PER_ASSIGNMENT;
    for (const input of kernel.inputs) this.assign(input, ofInput(input));
    kernel.range.forEach((size, d) => {
      const { hi } = ofInput(size);
      const localSize = kernel.shape.localRange?.[d];
      this.assign(kernel.ids.global[d], between(0, hi - 1));
      if (!localSize) return;
      this.assign(kernel.ids.local[d], between(0, localSize - 1));
      this.assign(kernel.ids.group[d], between(0, Math.ceil(hi / localSize) - 1));
    });
    const routines = kernel.reductions.flatMap(({ reset, merge, finish }) => [
      reset,
      merge,
      finish,
    ]);
    for (const routine of [kernel.body, ...routines]) {
      const mark = this.state.mark();
      this.run(routine);
      this.state.undo(mark);
    }
  }

  of(expression: Expression): Interval {
    return this.expressions.get(expression) ?? UNKNOWN;
  }

  /** Covers every value that the variable is ever given. */
  ofVariable(variable: Variable): Interval {
    return this.variables.get(variable) ?? UNKNOWN;
  }

  /** Returns whether the end can be reached. */
  private run(body: readonly Statement[]): boolean {
    return body.every((statement) => this.step(statement));
  }

  private step(statement: Statement): boolean {
    const { state } = this;
    if (!this.recording) this.trialSteps--;
    const [first, second] = expressionsOf(statement).map((each) => this.evaluate(each));
    switch (statement.kind) {
      case 'assign':
        this.assign(statement.target, first);
        return true;
      case 'shuffle':
        // The item that supplies the value is at this same statement.
        this.assign(statement.target, second);
        return true;
      case 'load':
      case 'atomic':
        this.assign(statement.target, intervalOfElement(statement.array.element));
        return true;
      case 'checkIndex': {
        const valid = between(0, second.hi - 1);
        const whole = this.kinds.of(statement.value) <= Kind.Integer;
        const index = narrow(whole ? first : { ...first, alignment: 1 }, valid.lo, valid.hi);
        this.assign(statement.target, index ?? exactly(0));
        this.restrict(statement.value, valid.lo, valid.hi);
        return true;
      }
      case 'if': {
        const paths = [statement.then, statement.otherwise].flatMap((body, k) =>
          this.explore(() => (this.assume(statement.condition, k === 0), this.run(body))),
        );
        state.merge(paths);
        return paths.length > 0;
      }
      case 'block': {
        const { label } = statement;
        this.blockMarks.set(label, state.mark());
        const paths = this.explore(() => this.run(statement.body)).concat(
          this.exits.get(label) ?? [],
        );
        this.exits.delete(label);
        state.merge(paths);
        return paths.length > 0;
      }
      case 'break':
        addExits(this.exits, statement.label, [
          state.changesSince(this.blockMarks.get(statement.label)!),
        ]);
        return false;
      case 'loop':
        this.loop(statement.body);
        return false;
      default:
        return statement.kind !== 'fault';
    }
  }

  /** Runs a path and undoes it. Gives its changes, unless it never reaches its end. */
  private explore(run: () => boolean): Changes[] {
    const mark = this.state.mark();
    const paths = run() ? [this.state.changesSince(mark)] : [];
    this.state.undo(mark);
    return paths;
  }

  private loop(body: readonly Statement[]): void {
    const { state, recording, exits } = this;
    const entry: Changes = new Map();
    for (const variable of countAssignments(body).keys()) {
      const interval = this.assignments.get(variable)! > 1 && state.get(variable);
      if (interval) entry.set(variable, interval);
    }
    const runFrom = (head: Changes): Changes | undefined =>
      this.explore(() => (state.merge([head]), this.run(body)))[0];

    let head = new Map(entry);
    let settled = false;
    this.recording = false;
    for (let round = 0; !settled && this.trialSteps > 0; round++) {
      this.exits = new Map();
      const back = runFrom(head);
      const next = new Map([...entry].map(([v, first]) => [v, hull(first, back?.get(v) ?? first)]));
      const moved = [...next].filter(([variable, after]) => !covers(head.get(variable)!, after));
      for (const [variable, after] of moved) {
        head.set(variable, round < MAX_WIDENINGS ? widen(head.get(variable)!, after) : UNKNOWN);
      }
      if ((settled = moved.length === 0)) head = next;
    }
    const trialExits = this.exits;
    this.recording = recording;
    this.exits = exits;
    if (!settled) for (const variable of entry.keys()) head.set(variable, UNKNOWN);
    if (recording || !settled) runFrom(head);
    else for (const [label, paths] of trialExits) addExits(exits, label, paths);
  }

  private assign(variable: Variable, interval: Interval): void {
    if (variable.storage) return;
    if (this.kinds.ofVariable(variable) > Kind.Ratio) interval = UNKNOWN;
    if ((this.assignments.get(variable) ?? 1) > 1) this.state.set(variable, interval);
    else this.state.define(variable, interval);
    if (this.recording) {
      this.variables.set(variable, hull(this.variables.get(variable) ?? interval, interval));
    }
  }

  private evaluate(expression: Expression, record = this.recording): Interval {
    const kind = this.kinds.of(expression);
    const trusted = kind <= Kind.Integer || (kind === Kind.Ratio && this.isExactRatio(expression));
    const computed = this.compute(expression, record);
    const interval = trusted && expression.type === 'number' ? computed : UNKNOWN;
    if (record) this.expressions.set(expression, interval);
    return interval;
  }

  private compute(expression: Expression, record: boolean): Interval {
    if (expression.kind === 'constant') return exactly(Number(expression.value));
    if (expression.kind === 'read') {
      const { variable } = expression;
      return variable.storage
        ? intervalOfElement(variable.storage)
        : (this.state.get(variable) ?? UNKNOWN);
    }
    const { operator, operands } = expression;
    const intervals = operands.map((operand) => this.evaluate(operand, record));
    if (operator === 'toNumber') {
      return operands[0].type === 'bool' ? between(0, 1) : between(-(2 ** 63), 2 ** 64);
    }
    const whole = operands.every((operand) => this.kinds.of(operand) <= Kind.Integer);
    return transfer(operator, intervals, whole);
  }

  /** Narrows variables by what a condition's outcome says of them. */
  private assume(condition: Expression, outcome: boolean): void {
    if (condition.kind !== 'operation') return;
    const { operator, operands } = condition;
    const [a, b] = operands;
    if (operator === 'not') return this.assume(a, !outcome);
    if (operator === 'truthy' && outcome) return this.compare(a, 'ne', exactly(0));
    if (!isComparison(operator)) return;
    const [left, right] = operands.map((operand) => this.evaluate(operand, false));
    const relation = outcome ? operator : NEGATIONS[operator];
    // With a NaN every comparison but `!==` is false, so a false one says nothing.
    if (!outcome && operator !== 'ne' && (left.maybeNaN || right.maybeNaN)) return;
    this.compare(a, relation, right);
    this.compare(b, MIRRORED[relation], left);
  }

  private compare(expression: Expression, relation: Comparison, other: Interval): void {
    // An unknown side may be a real, for which this side is rounded before they are compared.
    if (other.lo === -Infinity && other.hi === Infinity) return;
    const { lo, hi } = other;
    switch (relation) {
      case 'lt':
        return this.restrict(expression, -Infinity, isSafe(other) ? Math.ceil(hi) - 1 : hi);
      case 'le':
        return this.restrict(expression, -Infinity, hi);
      case 'gt':
        return this.restrict(expression, isSafe(other) ? Math.floor(lo) + 1 : lo, Infinity);
      case 'ge':
        return this.restrict(expression, lo, Infinity);
      case 'eq':
        return this.restrict(expression, lo, hi);
      case 'ne':
        if (lo === hi && !other.maybeNaN) this.exclude(expression, lo);
    }
  }

  private exclude(expression: Expression, value: number): void {
    const interval = this.evaluate(expression, false);
    if (!isSafe(interval) || this.kinds.of(expression) > Kind.Integer) return;
    if (interval.lo === value) this.restrict(expression, value + 1, Infinity);
    else if (interval.hi === value) this.restrict(expression, -Infinity, value - 1);
    else if (value === 0 && expression.kind === 'read') {
      this.state.set(expression.variable, { ...interval, nonzero: true });
    }
  }

  /** A branch that cannot be taken is analysed as if it could, so that code does not depend on it. */
  private restrict(expression: Expression, lo: number, hi: number): void {
    if (expression.type !== 'number' || this.kinds.of(expression) > Kind.Integer) return;
    const interval = this.evaluate(expression, false);
    if (expression.kind === 'read') {
      const narrowed = narrow(interval, lo, hi);
      if (narrowed && !covers(narrowed, interval)) this.state.set(expression.variable, narrowed);
    }
    if (expression.kind !== 'operation' || !/^(add|sub)$/.test(expression.operator)) return;
    const [a, b] = expression.operands;
    const [left, right] = [a, b].map((operand) => this.evaluate(operand, false));
    if (![interval, left, right].every(isSafe)) return;
    if (expression.operator === 'add') {
      this.restrict(a, lo - right.hi, hi - right.lo);
      this.restrict(b, lo - left.hi, hi - left.lo);
    } else {
      this.restrict(a, lo + right.lo, hi + right.hi);
      this.restrict(b, left.lo - hi, left.hi - lo);
    }
  }
}

function addExits(exits: Exits, label: Label, paths: Changes[]): void {
  const known = exits.get(label);
  if (known) for (const path of paths) known.push(path);
  else exits.set(label, paths);
}

function intervalOfElement({ limits }: Element): Interval {
  return limits ? between(...limits) : UNKNOWN;
}
