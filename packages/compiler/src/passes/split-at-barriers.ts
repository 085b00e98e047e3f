/**
 * For a device that runs a work-group on one thread. The code between barriers becomes loops over
 * the group's items, inside control flow that runs once for the whole group.
 *
 * If only some items break out of such control flow, they sleep until the end of the block that
 * they left. A barrier that is reached while some items sleep is a fault.
 */
import { Uniformity } from '../analysis/uniformity';
import { assign, FIRST_IDS, int, linearLocalId, operation, product, read, when } from '../ir/build';
import { ELEMENTS } from '../ir/elements';
import type {
  ArrayVariable,
  Expression,
  Kernel,
  Label,
  Span,
  Statement,
  StatementOf,
  Variable,
} from '../ir/nodes';
import {
  bodiesOf,
  contains,
  countAssignments,
  escapesOf,
  forEachStatement,
  mapBodies,
  readsOf,
  targetOf,
} from '../ir/walk';
import { carryAcrossRegions } from './carry-across-regions';

export function splitAtBarriers(kernel: Kernel): Kernel {
  return new Splitter(kernel).split();
}

class Splitter {
  private readonly uniformity: Uniformity;
  private readonly assignments: Map<Variable, number>;
  private readonly groupSize: Expression;
  /** Variables with one copy for the whole group. */
  private readonly shared: Set<Variable>;
  /** For each block that items may sleep through, how many do. */
  private readonly sleepers = new Map<Label, Variable>();
  /** For each item, the id of the block that it sleeps through, or 0. */
  private readonly sleeping: ArrayVariable;
  private nextId = FIRST_IDS.splitAtBarriers;

  constructor(private readonly kernel: Kernel) {
    this.uniformity = new Uniformity(kernel);
    this.assignments = countAssignments(kernel.body);
    const length = product(kernel.shape.localRange!);
    this.groupSize = int(length);
    this.sleeping = {
      id: this.nextId++,
      name: 'sleeping',
      element: ELEMENTS.i32,
      space: 'local',
      length,
    };
    this.shared = new Set(
      [...this.assignments.keys()].filter((v) => !this.uniformity.varying.has(v)),
    );
    for (let known = -1; known !== this.shared.size;) {
      known = this.shared.size;
      this.unshareWhatItemsAssign(kernel.body);
    }
  }

  split(): Kernel {
    const { kernel, sleepers } = this;
    let body = this.addSleep(this.partition(kernel.body, []), new Set());
    let { arrays } = kernel;
    if (sleepers.size > 0) {
      const { span } = body[0];
      const counts = [...sleepers.values()].map((count) => assign(span, count, int(0)));
      body = [...counts, { kind: 'forEachItem', span, body: [this.setSleep(span, 0)] }, ...body];
      arrays = [...arrays, this.sleeping];
    }
    const shared = new Set([...this.shared, ...sleepers.values()]);
    return carryAcrossRegions({ ...kernel, arrays, body }, shared, () => this.nextId++);
  }

  /** Whether the group can run the statement once, in place of each item running it. */
  private isGroupWide(statement: Statement, withNested = true): boolean {
    const { varying, divergent } = this.uniformity;
    const isShared = (variable: Variable): boolean =>
      this.assignments.has(variable) ? this.shared.has(variable) : !varying.has(variable);
    const target = targetOf(statement);
    return (
      /^(assign|if|block|loop|break)$/.test(statement.kind) &&
      !divergent.has(statement) &&
      (!target || isShared(target)) &&
      readsOf(statement).every(isShared) &&
      (!withNested || bodiesOf(statement).every((body) => body.every((s) => this.isGroupWide(s))))
    );
  }

  private unshareWhatItemsAssign(body: readonly Statement[]): void {
    for (const statement of body) {
      if (contains([statement], 'barrier')) {
        for (const nested of bodiesOf(statement)) this.unshareWhatItemsAssign(nested);
      } else if (!this.isGroupWide(statement)) {
        for (const variable of countAssignments([statement]).keys()) this.shared.delete(variable);
      }
    }
  }

  /** Gathers runs of per-item statements into regions. `ending` lists blocks that end with `body`. */
  private partition(body: readonly Statement[], ending: readonly Label[]): Statement[] {
    const result: Statement[] = [];
    let region: Statement[] = [];
    const flush = (): void => {
      if (region.length > 0)
        result.push({ kind: 'forEachItem', span: region[0].span, body: region });
      region = [];
    };
    body.forEach((statement, k) => {
      if (contains([statement], 'barrier')) {
        flush();
        result.push(this.partitionControl(statement, k === body.length - 1 ? ending : []));
      } else if (!this.isGroupWide(statement)) {
        region.push(statement);
      } else {
        // A variable's only assignment can go ahead of the open region, which cannot have read it.
        const hoists = statement.kind === 'assign' && this.assignments.get(statement.target) === 1;
        if (!hoists || contains(region, 'break', 'fault')) flush();
        result.push(statement);
      }
    });
    // In the last region, leaving one of those blocks is just finishing early.
    for (const label of ending) {
      if (escapesOf(region).has(label)) region = [this.catching(region, label, [])];
    }
    flush();
    return result;
  }

  private partitionControl(statement: Statement, ending: readonly Label[]): Statement {
    if (statement.kind === 'if' && !this.isGroupWide(statement, false)) {
      return this.partitionControl(this.ifAsBlocks(statement), ending);
    }
    if (statement.kind === 'block') ending = [...ending, statement.label];
    return mapBodies(statement, (body) =>
      this.partition(body, statement.kind === 'loop' ? [] : ending),
    );
  }

  private ifAsBlocks({ span, condition, then, otherwise }: StatementOf<'if'>): Statement {
    const [skip, end] = [{ id: this.nextId++ }, { id: this.nextId++ }];
    const leave = (label: Label): Statement => {
      const statement: Statement = { kind: 'break', span, label };
      this.uniformity.divergent.add(statement);
      return statement;
    };
    const test = when(span, operation('not', 'bool', condition), [leave(skip)]);
    const first: Statement = {
      kind: 'block',
      span,
      label: skip,
      body: [test, ...then, leave(end)],
    };
    return { kind: 'block', span, label: end, body: [first, ...otherwise] };
  }

  /** A block in which each break to `label` runs `onBreak` and then goes to the block's own end. */
  private catching(body: Statement[], label: Label, onBreak: Statement[]): Statement {
    const end = { id: this.nextId++ };
    const redirect = (statements: Statement[]): Statement[] =>
      statements.flatMap((statement) =>
        statement.kind === 'break' && statement.label === label
          ? [...onBreak, { ...statement, label: end }]
          : mapBodies(statement, redirect),
      );
    return { kind: 'block', span: body[0].span, label: end, body: redirect(body) };
  }

  /** `asleep` holds the blocks that some items may be sleeping through at this point. */
  private addSleep(body: readonly Statement[], asleep: Set<Label>): Statement[] {
    return body.flatMap((statement): Statement[] => {
      const { span } = statement;
      switch (statement.kind) {
        case 'forEachItem':
          return this.sleepInRegion(statement, asleep);
        case 'barrier': {
          if (asleep.size === 0 || statement.scope === 'subGroup') return [];
          const total = this.totalAsleep(asleep);
          const some = [int(0), this.groupSize].map((count) =>
            operation('ne', 'bool', total, count),
          );
          const site = { reason: 'divergentBarrier', subject: '', span } as const;
          return [
            when(span, operation('and', 'bool', ...some), [
              { kind: 'fault', span, site, details: [] },
            ]),
          ];
        }
        case 'block': {
          const block = mapBodies(statement, (nested) => this.addSleep(nested, asleep));
          return asleep.delete(statement.label)
            ? [block, ...this.wake(span, statement.label)]
            : [block];
        }
        case 'loop':
          return [this.sleepInLoop(statement, asleep)];
        default:
          return [mapBodies(statement, (nested) => this.addSleep(nested, asleep))];
      }
    });
  }

  private sleepInLoop(loop: StatementOf<'loop'>, asleep: Set<Label>): Statement {
    const { span } = loop;
    const outer = escapesOf([loop]);
    forEachStatement(loop.body, (statement) => {
      if (statement.kind !== 'forEachItem') return;
      for (const label of escapesOf(statement.body)) if (outer.has(label)) asleep.add(label);
    });
    const label = { id: this.nextId++ };
    const stop = asleep.size > 0 ? [this.leaveIfAll(span, this.totalAsleep(asleep), label)] : [];
    const body = [...stop, ...this.addSleep(loop.body, asleep)];
    return { kind: 'block', span, label, body: [{ ...loop, body }] };
  }

  private sleepInRegion(region: StatementOf<'forEachItem'>, asleep: Set<Label>): Statement[] {
    const { span } = region;
    let { body } = region;
    const escapes = [...escapesOf(body)];
    for (const label of escapes) {
      const count = this.sleepersOf(label);
      const increment = assign(span, count, operation('add', 'i32', read(count), int(1)));
      body = [this.catching(body, label, [this.setSleep(span, label.id), increment])];
    }
    if (asleep.size > 0) body = this.ifSleepIs(span, 0, body);
    for (const label of escapes) asleep.add(label);
    const jumps = escapes.map((label) =>
      this.leaveIfAll(span, read(this.sleepersOf(label)), label),
    );
    return [{ ...region, body }, ...jumps];
  }

  private wake(span: Span, label: Label): Statement[] {
    const body = this.ifSleepIs(span, label.id, [this.setSleep(span, 0)]);
    return [{ kind: 'forEachItem', span, body }, assign(span, this.sleepersOf(label), int(0))];
  }

  private leaveIfAll(span: Span, count: Expression, label: Label): Statement {
    return when(span, operation('eq', 'bool', count, this.groupSize), [
      { kind: 'break', span, label },
    ]);
  }

  private ifSleepIs(span: Span, id: number, body: Statement[]): Statement[] {
    const target: Variable = { id: this.nextId++, name: 'sleep', type: 'i32' };
    const index = linearLocalId(this.kernel);
    return [
      { kind: 'load', span, target, array: this.sleeping, index },
      when(span, operation('eq', 'bool', read(target), int(id)), body),
    ];
  }

  private setSleep(span: Span, id: number): Statement {
    const index = linearLocalId(this.kernel);
    return { kind: 'store', span, array: this.sleeping, index, value: int(id) };
  }

  private sleepersOf(label: Label): Variable {
    if (!this.sleepers.has(label)) {
      this.sleepers.set(label, { id: this.nextId++, name: 'sleepers', type: 'i32' });
    }
    return this.sleepers.get(label)!;
  }

  private totalAsleep(asleep: ReadonlySet<Label>): Expression {
    return [...asleep]
      .map((label): Expression => read(this.sleepersOf(label)))
      .reduce((a, b) => operation('add', 'i32', a, b));
  }
}
