/**
 * Prints a work-item's code for a vector of work-items. A mask has the lanes that run the current
 * statement. Code is skipped once no lane is on, so uniform work needs no mask.
 */
import type { Lanes } from '../../analysis/lanes';
import { read } from '../../ir/build';
import type { Expression, Label, Statement, StatementOf, Variable } from '../../ir/nodes';
import {
  breaksOutOf,
  expressionsOf,
  forEachExpression,
  mapExpressions,
  ownVariables,
} from '../../ir/walk';
import { bare, type Writer } from '../writer';
import { LaneExpressions, type ScalarText } from './expressions';
import { LaneMemory } from './memory';
import { costOfOperation } from './operations';
import { ON, PART, PART_OFFSET, Parts } from './parts';
import type { LanePlan } from './plan';

/** Up to this much work is cheaper to do under an empty mask than to branch around. */
const MAX_UNGUARDED_COST = 8;

export interface ScalarPrinter extends ScalarText {
  readonly out: Writer;
  typeOf(value: { type: string }): string;
  define(variable: Variable, value: string): void;
  routine(body: readonly Statement[]): void;
  /** A number that no other call gives. */
  unique(): number;
}

export class LanePrinter {
  private readonly values: LaneExpressions;
  private readonly memory: LaneMemory;
  private readonly parts: Parts;
  private readonly out: Writer;
  private readonly blocks = new Map<Label, number>();
  /** The C label to go to when no lane is on: the nearest point where some may come back. */
  private rejoin = '';

  constructor(
    private readonly plan: LanePlan,
    private readonly lanes: Lanes,
    private readonly scalar: ScalarPrinter,
  ) {
    this.out = scalar.out;
    this.parts = new Parts(scalar.out, plan.parts);
    this.values = new LaneExpressions(lanes, scalar, plan.fastMath);
    this.memory = new LaneMemory(lanes, this.values);
  }

  /** The scalar code has defined the ids for the first lane. */
  print(mask: string): void {
    const { parts, plan, lanes, values, scalar } = this;
    parts.line(`v_bool ${ON} = ${mask};`);
    for (const id of plan.ids.filter((each) => lanes.ofVariable(each) === 'varying')) {
      const first = `(long long)${scalar.name(id)}${PART_OFFSET}`;
      parts.line(`const v_u32 ${values.variable(id)} = lanes_from_u32(${first});`);
    }
    for (const variable of ownVariables(plan.body)) {
      const name = values.variable(variable);
      parts.line(
        {
          uniform: `${scalar.typeOf(variable)} ${name};`,
          consecutive: `long long ${name};`,
          varying: `v_${variable.type} ${name} = {0};`,
        }[lanes.ofVariable(variable)],
      );
    }
    this.body(plan.body);
  }

  private body(body: readonly Statement[]): void {
    for (const statement of body) this.statement(statement);
  }

  private statement(statement: Statement): void {
    switch (statement.kind) {
      case 'assign':
        return this.assign(statement);
      case 'load':
      case 'store':
        if (this.plan.streams) this.parts.line(...this.memory.prefetch(statement));
        return statement.kind === 'load' ? this.load(statement) : this.store(statement);
      case 'if':
        return this.branch(statement);
      case 'block':
        return this.block(statement);
      case 'loop':
        return this.out.braces('for (;;)', () => this.body(statement.body));
      case 'break':
        return this.leave(statement);
      case 'fault':
      case 'atomic':
        return this.byLane(statement, ON);
    }
  }

  private assign(statement: StatementOf<'assign'>, unneeded = false): void {
    const { target, value } = statement;
    const { values, scalar } = this;
    const spread = this.lanes.ofVariable(target);
    if (spread === 'varying') return this.set(statement, values.vector(value, unneeded));
    this.set(statement, spread === 'uniform' ? scalar.expression(value) : values.firstLane(value));
  }

  private set(statement: StatementOf<'assign' | 'load'>, value: string): void {
    const { target } = statement;
    const name = this.values.variable(target);
    const blended = `lanes_select_${target.type}(${ON}, ${bare(value)}, ${name})`;
    this.parts.line(`${name} = ${this.lanes.blended.has(statement) ? blended : bare(value)};`);
  }

  private load(statement: StatementOf<'load'>): void {
    const { target, array, index } = statement;
    if (array.space === 'private' || this.lanes.of(index) !== 'uniform') {
      return this.set(statement, this.memory.access(statement));
    }
    const element = `${this.scalar.name(array)}[${bare(this.scalar.expression(index))}]`;
    const varies = this.lanes.ofVariable(target) === 'varying';
    this.set(statement, varies ? `lanes_splat_${target.type}(${element})` : element);
  }

  private store(statement: StatementOf<'store'>): void {
    const { array, index, value } = statement;
    const isUniform = [index, value].every((each) => this.lanes.of(each) === 'uniform');
    if (isUniform && array.space !== 'private') return this.scalar.routine([statement]);
    this.parts.line(`${this.memory.access(statement)};`);
  }

  private branch(statement: StatementOf<'if'>): void {
    const { condition, then, otherwise } = statement;
    const { out, parts } = this;
    if (this.lanes.of(condition) === 'uniform') {
      out.braces(`if (${bare(this.scalar.expression(condition))})`, () => this.body(then));
      if (otherwise.length > 0) out.braces('else', () => this.body(otherwise));
      return;
    }
    const number = this.scalar.unique();
    const [yes, no, before] = ['yes', 'no', 'before'].map((role) => maskName(role, number));
    parts.line(`v_bool ${yes} = ${ON} & ${this.values.vector(condition)};`);
    const only = then.length === 1 && otherwise.length === 0 ? then[0] : undefined;
    if (only?.kind === 'fault') {
      return out.braces(`if (__builtin_expect(${parts.any(yes)}, 0))`, () =>
        this.byLane(only, yes),
      );
    }
    if (only?.kind === 'break') {
      parts.line(`${this.leftTo(only.label)} |= ${yes};`, `${ON} ^= ${yes};`);
      return this.skipIfNoneOn();
    }
    const escapes = breaksOutOf([statement]).length > 0;
    parts.line(`v_bool ${no} = ${ON} ^ ${yes}, ${before} = ${ON};`);
    this.arm(then, yes, escapes);
    this.arm(otherwise, no, escapes);
    parts.line(`${ON} = ${escapes ? `${yes} | ${no}` : before};`);
    if (escapes) this.skipIfNoneOn();
  }

  /** With `escapes`, `mask` is left with the lanes that reach the arm's end. */
  private arm(body: readonly Statement[], mask: string, escapes: boolean): void {
    const { parts } = this;
    if (body.length === 0) return;
    parts.line(`${ON} = ${mask};`);
    if (this.isCheap(body)) {
      for (const statement of body) this.assign(statement as StatementOf<'assign'>, true);
      return;
    }
    this.out.braces(`if (${parts.any(ON)})`, () => {
      if (!escapes) return this.body(body);
      this.until(`rejoin${this.scalar.unique()}`, body);
      parts.line(`${mask} = ${ON};`);
    });
  }

  private isCheap(body: readonly Statement[]): boolean {
    let cost = body.length;
    for (const statement of body) {
      if (statement.kind !== 'assign') return false;
      if (this.lanes.ofVariable(statement.target) !== 'varying') return false;
      forEachExpression(statement.value, (each) => {
        if (each.kind === 'operation') cost += costOfOperation(each).cost;
      });
    }
    return cost <= MAX_UNGUARDED_COST;
  }

  private block(statement: StatementOf<'block'>): void {
    const { label, body } = statement;
    const { parts, lanes } = this;
    const number = this.scalar.unique();
    this.blocks.set(label, number);
    if (!lanes.awaitedLabels.has(label)) {
      this.body(body);
      return parts.line(`rejoin${number}:;`);
    }
    const escapes = breaksOutOf([statement]).some((each) => lanes.partialBreaks.has(each));
    const [left, before] = [this.leftTo(label), maskName('before', number)];
    parts.line(`v_bool ${left} = {0}, ${before} = ${ON};`);
    this.until(`rejoin${number}`, body);
    parts.line(escapes ? `${ON} |= ${left};` : `${ON} = ${before};`);
    if (escapes) this.skipIfNoneOn();
  }

  private leave(statement: StatementOf<'break'>): void {
    const { label } = statement;
    if (!this.lanes.partialBreaks.has(statement)) {
      return this.out.line(`goto rejoin${this.blocks.get(label)};`);
    }
    this.parts.line(
      `${this.leftTo(label)} |= ${ON};`,
      `${ON} = (v_bool){0};`,
      `goto ${this.rejoin};`,
    );
  }

  /** The mask of the lanes that wait at the end of this block. */
  private leftTo(label: Label): string {
    return maskName('left', this.blocks.get(label)!);
  }

  private until(rejoin: string, body: readonly Statement[]): void {
    const outer = this.rejoin;
    this.rejoin = rejoin;
    this.body(body);
    this.rejoin = outer;
    this.out.line(`${rejoin}:;`);
  }

  private skipIfNoneOn(): void {
    this.out.line(`if (!${this.parts.any(ON)}) goto ${this.rejoin};`);
  }

  /** Runs the scalar form of the statement for each lane of `mask`. */
  private byLane(statement: Statement, mask: string): void {
    const { out, parts, scalar, values } = this;
    const operands = new Map<Expression, Variable>();
    for (const each of expressionsOf(statement)) {
      if (this.lanes.of(each) === 'uniform') continue;
      operands.set(each, { id: -1, name: 'operand', type: each.type });
    }
    const inLane = mapExpressions(statement, (each) =>
      operands.has(each) ? read(operands.get(each)!) : each,
    );
    const allBits = parts
      .copiesOf(`lanes_bits(${mask})`)
      .map((bits, part) => `(unsigned long long)${bits} << ${part} * LANES`);
    out.braces('', () => {
      for (const [value, operand] of operands) {
        const vectors = parts.copiesOf(bare(values.vector(value))).join(', ');
        out.line(`const v_${value.type} ${scalar.name(operand)}v[] = {${vectors}};`);
      }
      const ids = this.plan.ids.map((id) => [id, `${scalar.name(id)}_first`] as const);
      for (const [id, first] of ids) out.line(`const long long ${first} = ${scalar.name(id)};`);
      const head = `for (unsigned long long bits = ${allBits.join(' | ')}; bits; bits &= bits - 1)`;
      out.braces(head, () => {
        out.line('const unsigned lane = __builtin_ctzll(bits);');
        for (const [id, first] of ids) scalar.define(id, `${first} + lane`);
        for (const operand of operands.values()) {
          scalar.define(operand, `${scalar.name(operand)}v[lane / LANES][lane % LANES]`);
        }
        scalar.routine([inLane]);
      });
    });
  }
}

function maskName(role: string, number: number): string {
  return `${role}${number}${PART}`;
}
