/**
 * Prints a work-item's code for a vector of work-items. The mask `on` has the lanes that run the
 * current statement. Code is skipped once no lane is on, so uniform work needs no mask.
 */
import type { Lanes } from '../../analysis/lanes';
import { read } from '../../ir/build';
import type { Expression, Label, Statement, StatementOf, Variable } from '../../ir/nodes';
import { expressionsOf, forEachExpression, mapExpressions, someStatement } from '../../ir/walk';
import { breaksOutOf } from '../../passes/group-turns';
import { ownVariables } from '../c-printer';
import { convert } from '../../passes/machine-expressions';
import { bare, type Writer } from '../writer';
import { LaneExpressions, type ScalarText } from './expressions';
import { costOfOperation } from './operations';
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
  readonly values: LaneExpressions;
  private readonly lanes: Lanes;
  private readonly out: Writer;
  private readonly blocks = new Map<Label, number>();
  /** The C label to go to when no lane is on: the nearest point where some may come back. */
  private rejoin = '';

  constructor(
    private readonly plan: LanePlan,
    private readonly scalar: ScalarPrinter,
    /** The ids along the lanes. The scalar code has defined them for lane 0. */
    private readonly ids: readonly Variable[],
  ) {
    this.lanes = plan.lanes;
    this.out = scalar.out;
    this.values = new LaneExpressions(plan.lanes, scalar);
  }

  /** `count` is the number of work-items that are left, which may be more than there are lanes. */
  print(count: string): void {
    const { out, plan, lanes, values, scalar } = this;
    const first = `lanes_mask(lanes_from_i32(0) < (int)(${count} < LANES ? ${count} : LANES))`;
    out.line(`v_bool on = ${plan.startsFull ? 'lanes_splat_bool(true)' : first};`);
    for (const id of this.ids.filter((each) => lanes.ofVariable(each) === 'varying')) {
      out.line(`const v_u32 ${values.variable(id)} = lanes_from_u32(${scalar.name(id)});`);
    }
    for (const variable of ownVariables(plan.body)) {
      const name = values.variable(variable);
      out.line(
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
        return this.load(statement);
      case 'store':
        return this.store(statement);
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
        return this.byLane(statement, 'on');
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
    const blended = `lanes_select_${target.type}(on, ${bare(value)}, ${name})`;
    this.out.line(`${name} = ${this.lanes.blended.has(statement) ? blended : bare(value)};`);
  }

  private load(statement: StatementOf<'load'>): void {
    const { target, array, index } = statement;
    if (array.space === 'private' || this.lanes.of(index) !== 'uniform') {
      return this.set(statement, this.access(statement));
    }
    const element = `${this.scalar.name(array)}[${bare(this.scalar.expression(index))}]`;
    const varies = this.lanes.ofVariable(target) === 'varying';
    this.set(statement, varies ? `lanes_splat_${target.type}(${element})` : element);
  }

  private store(statement: StatementOf<'store'>): void {
    const { array, index, value } = statement;
    const isUniform = [index, value].every((each) => this.lanes.of(each) === 'uniform');
    if (isUniform && array.space !== 'private') return this.scalar.routine([statement]);
    this.out.line(`${this.access(statement, bare(this.values.vector(value)))};`);
  }

  /** A private array holds the lanes' copies of each element side by side. */
  private access(statement: StatementOf<'load' | 'store'>, value?: string): string {
    const { array, index } = statement;
    const { values, lanes } = this;
    const base = `(void *)${this.scalar.name(array)}`;
    const call = (action: string, ...operands: (string | undefined)[]): string =>
      `lanes_${action}_${array.element.name}(${operands.filter(Boolean).join(', ')})`;
    const [near, scattered] = value ? ['store', 'scatter'] : ['load', 'gather'];
    const at = (offset: string): string => `(void *)(${this.scalar.name(array)} + ${offset})`;
    const masked = lanes.masked.has(statement);
    if (array.space === 'private') {
      if (lanes.of(index) !== 'uniform') {
        const positions = `${values.vector(convert(index, 'i32'))} * LANES + lanes_from_i32(0)`;
        return call(scattered, base, positions, value, 'on');
      }
      const row = at(`${values.firstLane(index)} * LANES`);
      const blended = `lanes_select_${array.element.type}(on, ${value}, ${call('loadAll', row)})`;
      return call(`${near}All`, row, value && masked ? blended : value);
    }
    if (lanes.of(index) === 'consecutive') {
      const start = at(values.firstLane(index));
      return masked ? call(near, start, value, 'on') : call(`${near}All`, start, value);
    }
    return index.type === 'i32'
      ? call(scattered, base, bare(values.vector(index)), value, 'on')
      : call(`${scattered}Far`, base, bare(values.vector(convert(index, 'i64'))), value, 'on');
  }

  private branch(statement: StatementOf<'if'>): void {
    const { condition, then, otherwise } = statement;
    const { out } = this;
    if (this.lanes.of(condition) === 'uniform') {
      out.braces(`if (${bare(this.scalar.expression(condition))})`, () => this.body(then));
      if (otherwise.length > 0) out.braces('else', () => this.body(otherwise));
      return;
    }
    const number = this.scalar.unique();
    const [yes, no] = [`yes${number}`, `no${number}`];
    out.line(`v_bool ${yes} = on & ${this.values.vector(condition)};`);
    const only = then.length === 1 && otherwise.length === 0 ? then[0] : undefined;
    if (only?.kind === 'fault') {
      return out.braces(`if (__builtin_expect(lanes_any(${yes}), 0))`, () =>
        this.byLane(only, yes),
      );
    }
    if (only?.kind === 'break') {
      out.line(`left${this.blocks.get(only.label)} |= ${yes};`, `on ^= ${yes};`);
      return this.skipIfNoneOn();
    }
    const escapes = breaksOutOf([statement]).length > 0;
    out.line(`v_bool ${no} = on ^ ${yes}, before${number} = on;`);
    this.arm(then, yes, escapes);
    this.arm(otherwise, no, escapes);
    out.line(`on = ${escapes ? `${yes} | ${no}` : `before${number}`};`);
    if (escapes) this.skipIfNoneOn();
  }

  /** With `escapes`, `mask` is left with the lanes that reach the arm's end. */
  private arm(body: readonly Statement[], mask: string, escapes: boolean): void {
    const { out } = this;
    if (body.length === 0) return;
    out.line(`on = ${mask};`);
    if (this.isCheap(body)) {
      for (const statement of body) this.assign(statement as StatementOf<'assign'>, true);
      return;
    }
    out.braces('if (lanes_any(on))', () => {
      if (!escapes) return this.body(body);
      this.until(`after_${mask}`, body);
      out.line(`${mask} = on;`);
    });
  }

  private isCheap(body: readonly Statement[]): boolean {
    let cost = 0;
    const isCostly = (statement: Statement): boolean => {
      if (statement.kind !== 'assign') return true;
      forEachExpression(statement.value, (each) => {
        if (each.kind === 'operation') cost += costOfOperation(each).cost;
      });
      return ++cost > MAX_UNGUARDED_COST || this.lanes.ofVariable(statement.target) !== 'varying';
    };
    return !someStatement(body, isCostly);
  }

  private block(statement: StatementOf<'block'>): void {
    const { label, body } = statement;
    const { out, lanes } = this;
    const number = this.scalar.unique();
    this.blocks.set(label, number);
    if (!lanes.awaitedLabels.has(label)) {
      this.body(body);
      return out.line(`rejoin${number}:;`);
    }
    const escapes = breaksOutOf([statement]).some((each) => lanes.partialBreaks.has(each));
    out.line(`v_bool left${number} = {0}, before${number} = on;`);
    this.until(`rejoin${number}`, body);
    out.line(escapes ? `on |= left${number};` : `on = before${number};`);
    if (escapes) this.skipIfNoneOn();
  }

  private leave(statement: StatementOf<'break'>): void {
    const number = this.blocks.get(statement.label);
    if (!this.lanes.partialBreaks.has(statement)) return this.out.line(`goto rejoin${number};`);
    this.out.line(`left${number} |= on;`, 'on = (v_bool){0};', `goto ${this.rejoin};`);
  }

  private until(rejoin: string, body: readonly Statement[]): void {
    const outer = this.rejoin;
    this.rejoin = rejoin;
    this.body(body);
    this.rejoin = outer;
    this.out.line(`${rejoin}:;`);
  }

  private skipIfNoneOn(): void {
    this.out.line(`if (!lanes_any(on)) goto ${this.rejoin};`);
  }

  /** Runs the scalar form of the statement for each lane of `mask`. */
  private byLane(statement: Statement, mask: string): void {
    const { out, scalar, values } = this;
    const operands = new Map<Expression, Variable>();
    for (const each of expressionsOf(statement)) {
      if (this.lanes.of(each) === 'uniform') continue;
      operands.set(each, { id: -1, name: 'operand', type: each.type });
    }
    const inLane = mapExpressions(statement, (each) =>
      operands.has(each) ? read(operands.get(each)!) : each,
    );
    out.braces('', () => {
      for (const [value, operand] of operands) {
        out.line(`const v_${value.type} ${scalar.name(operand)}v = ${bare(values.vector(value))};`);
      }
      for (const id of this.ids)
        out.line(`const long long ${scalar.name(id)}_first = ${scalar.name(id)};`);
      out.braces(`for (unsigned bits = lanes_bits(${mask}); bits; bits &= bits - 1)`, () => {
        out.line('const int lane = __builtin_ctz(bits);');
        for (const id of this.ids) scalar.define(id, `${scalar.name(id)}_first + lane`);
        for (const operand of operands.values())
          scalar.define(operand, `${scalar.name(operand)}v[lane]`);
        scalar.routine([inLane]);
      });
    });
  }
}
