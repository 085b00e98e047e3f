import type { Expression, Label, Statement, StatementOf, Variable } from '../ir/nodes';
import { targetOf } from '../ir/walk';
import { Liveness } from './liveness';

/**
 * How a value differs among the active lanes of a vector. A `consecutive` integer is one more in
 * each lane than in the lane before.
 */
export type Spread = 'uniform' | 'consecutive' | 'varying';

/** A point where lanes that were switched off go on again, and what they will read there. */
interface Rejoin {
  readonly label?: Label;
  readonly live: ReadonlySet<Variable>;
  awaited: boolean;
}

export interface LaneSetup {
  /** The ids along which work-items are dealt to lanes. */
  readonly ids: readonly Variable[];
  /** Each lane has its own, which outlives the body. */
  readonly accumulators: readonly Variable[];
  /** No lane is off at the start. */
  readonly startsFull: boolean;
}

/**
 * What it takes to run a work-item's code for several neighbours in step. Unlike `Uniformity` it
 * compares only the lanes that run a statement, so a counter stays uniform under a varying test.
 */
export class Lanes {
  /** Statements that may run with some lanes off. */
  readonly masked = new Set<Statement>();
  /** Assignments and loads that must leave the old value in those lanes. */
  readonly blended = new Set<Statement>();
  /** Breaks that only some of the lanes in their block take. */
  readonly partialBreaks = new Set<Statement>();
  /** The blocks of those breaks. */
  readonly awaitedLabels = new Set<Label>();

  private readonly spreads = new Map<Variable, Spread>();
  private readonly liveness: Liveness;
  private readonly rejoins: Rejoin[] = [];
  /** The blocks that lanes may have left in an earlier iteration. */
  private readonly leftInLoop = new Map<Statement, Set<Label | undefined>>();
  private changed = true;

  constructor(body: readonly Statement[], { ids, accumulators, startsFull }: LaneSetup) {
    for (const id of ids) this.spreads.set(id, isSigned(id) ? 'consecutive' : 'varying');
    for (const accumulator of accumulators) this.spreads.set(accumulator, 'varying');
    const live = new Set(accumulators);
    this.liveness = new Liveness(body, live);
    while (this.changed) {
      this.changed = false;
      this.within({ live, awaited: !startsFull }, body);
    }
  }

  ofVariable(variable: Variable): Spread {
    return this.spreads.get(variable) ?? 'uniform';
  }

  of(expression: Expression): Spread {
    if (expression.kind === 'constant') return 'uniform';
    if (expression.kind === 'read') return this.ofVariable(expression.variable);
    const spreads = expression.operands.map((operand) => this.of(operand));
    if (spreads.every((spread) => spread === 'uniform')) return 'uniform';
    const consecutive = KEEP_CONSECUTIVE.has(`${expression.operator} ${spreads.join(' ')}`);
    return consecutive && isSigned(expression) ? 'consecutive' : 'varying';
  }

  private within(rejoin: Rejoin, body: readonly Statement[]): void {
    this.rejoins.push(rejoin);
    this.visitAll(body);
    this.rejoins.pop();
  }

  private visitAll(body: readonly Statement[]): void {
    for (const statement of body) this.visit(statement);
  }

  private visit(statement: Statement): void {
    const { after, beforeOtherwise } = this.liveness;
    if (this.rejoins.some(({ awaited }) => awaited)) this.masked.add(statement);
    switch (statement.kind) {
      case 'if': {
        const awaited = this.of(statement.condition) !== 'uniform';
        this.within({ live: beforeOtherwise.get(statement)!, awaited }, statement.then);
        return this.within({ live: after.get(statement)!, awaited }, statement.otherwise);
      }
      case 'block': {
        const { label, body } = statement;
        return this.within({ label, live: after.get(statement)!, awaited: false }, body);
      }
      case 'loop':
        return this.visitLoop(statement);
      case 'break':
        return this.visitBreak(statement);
      case 'assign':
        return this.assign(statement, this.of(statement.value));
      case 'load': {
        const shared =
          statement.array.space !== 'private' && this.of(statement.index) === 'uniform';
        return this.assign(statement, shared ? 'uniform' : 'varying');
      }
    }
  }

  private visitLoop(loop: StatementOf<'loop'>): void {
    const left = this.leftInLoop.get(loop) ?? new Set();
    const blocks = this.rejoins.filter(({ label }) => label);
    for (const block of blocks) block.awaited ||= left.has(block.label);
    const countBefore = blocks.filter(({ awaited }) => awaited).length;
    this.visitAll(loop.body);
    const awaited = blocks.filter(({ awaited }) => awaited);
    this.changed ||= awaited.length > countBefore;
    this.leftInLoop.set(loop, new Set(awaited.map(({ label }) => label)));
  }

  private visitBreak(statement: StatementOf<'break'>): void {
    const depth = this.rejoins.findLastIndex(({ label }) => label === statement.label);
    if (!this.rejoins.slice(depth + 1).some(({ awaited }) => awaited)) return;
    this.rejoins[depth].awaited = true;
    this.partialBreaks.add(statement);
    this.awaitedLabels.add(statement.label);
  }

  private assign(statement: Statement, value: Spread): void {
    const target = targetOf(statement)!;
    const blends = this.rejoins.some(({ awaited, live }) => awaited && live.has(target));
    if (blends) this.blended.add(statement);
    const known = this.spreads.get(target);
    const spread = blends || (known && known !== value) ? 'varying' : value;
    this.changed ||= spread !== known;
    this.spreads.set(target, spread);
  }
}

const KEEP_CONSECUTIVE = new Set([
  'add consecutive uniform',
  'add uniform consecutive',
  'sub consecutive uniform',
  'convert consecutive',
]);

/** Arithmetic in these types never wraps. */
function isSigned({ type }: Variable | Expression): boolean {
  return type === 'i32' || type === 'i64';
}
