/**
 * Runs a stretch of code as a loop around a single barrier. Each turn takes an item from where it
 * stopped to its next barrier, to a fault or out of the stretch. The group then compares notes, and
 * leaves together if an item failed or all have finished.
 */
import { assign, int, linearLocalId, newLabel, NO_ID, operation, read, when } from '../ir/build';
import { ELEMENTS } from '../ir/elements';
import type {
  ArrayVariable,
  Comparison,
  Expression,
  Kernel,
  Label,
  Span,
  Statement,
  Variable,
} from '../ir/nodes';
import { contains, escapesOf, forEachStatement, mapBodies } from '../ir/walk';

/** Where an item has stopped, if not at a barrier. Barriers count from 1 in program order. */
const [RUNNING, FINISHED, CONFIRMED, FAILED] = [0, -1, -2, -3];

/** What all the stretches of one kernel share. */
export class GroupTurns {
  /**
   * Where the group's first item stopped, and whether any item failed. Alternate turns use
   * alternate pairs, so that no item overwrites what a slower one has yet to read.
   */
  readonly notes: ArrayVariable = {
    id: NO_ID,
    name: 'notes',
    element: ELEMENTS.i32,
    space: 'local',
    length: 4,
  };
  readonly pair = newVariable('pair');
  used = false;

  constructor(
    readonly kernel: Kernel,
    readonly divergent: ReadonlySet<Statement>,
  ) {}

  setUp(span: Span): Statement[] {
    const clear = (at: number): Statement => ({
      kind: 'store',
      span,
      array: this.notes,
      index: int(at),
      value: int(0),
    });
    return [
      assign(span, this.pair, int(0)),
      when(span, this.isFirstItem, [clear(1), clear(3)]),
      { kind: 'barrier', span },
    ];
  }

  /** The whole group enters `stretch`, and breaks to `onFailure` if any item fails in it. */
  run(stretch: readonly Statement[], onFailure: Label): Statement[] {
    this.used = true;
    return new Stretch(this, stretch, onFailure).code();
  }

  get isFirstItem(): Expression {
    return operation('eq', 'bool', linearLocalId(this.kernel), int(0));
  }
}

class Stretch {
  private readonly stop = newVariable('stop');
  /** The position in `exits` of the block that the item left, from 1. It goes there after the last turn. */
  private readonly exit = newVariable('exit');
  private readonly exits: Label[];
  private readonly endOfTurn = newLabel();
  private readonly barriers: Map<Statement, number>;
  private readonly span: Span;

  constructor(
    private readonly group: GroupTurns,
    private readonly body: readonly Statement[],
    private readonly onFailure: Label,
  ) {
    this.barriers = new Map(barriersIn(body).map((barrier, k) => [barrier, k + 1]));
    this.exits = [...escapesOf(body)];
    this.span = body[0].span;
  }

  code(): Statement[] {
    const { span, stop, exit, exits } = this;
    const work = [...this.resumable(this.body), this.assign(stop, FINISHED)];
    const turn = this.block(this.endOfTurn, [this.when(compare('ge', stop, RUNNING), work)]);
    const end = newLabel();
    const turns =
      this.barriers.size === 0
        ? [turn, ...this.leaveIfAnyFailed()]
        : [this.block(end, [{ kind: 'loop', span, body: [turn, ...this.compareNotes(end)] }])];
    return [
      this.assign(stop, RUNNING),
      ...(exits.length > 0 ? [this.assign(exit, 0)] : []),
      ...turns,
      ...exits.map((label, k) => this.when(compare('eq', exit, k + 1), [this.leave(label)])),
    ];
  }

  /** While `stop` names a barrier, the result skips everything up to that barrier. */
  private resumable(body: readonly Statement[]): Statement[] {
    const result: Statement[] = [];
    let run: Statement[] = [];
    const flush = (): void => {
      if (run.length > 0) result.push(this.when(this.running, this.stopping(run)));
      run = [];
    };
    for (const statement of body) {
      if (contains([statement], 'barrier')) {
        flush();
        result.push(this.enterable(statement));
      } else {
        run.push(statement);
      }
    }
    flush();
    return result;
  }

  /** Ends the turn at each fault, and at each break out of the stretch. */
  private stopping(body: readonly Statement[]): Statement[] {
    return body.flatMap((statement) => {
      if (statement.kind === 'fault') return [statement, ...this.stopAt(FAILED)];
      const exit = statement.kind === 'break' ? this.exits.indexOf(statement.label) + 1 : 0;
      if (exit > 0) return [this.assign(this.exit, exit), ...this.stopAt(FINISHED)];
      return mapBodies(statement, (nested) => this.stopping(nested));
    });
  }

  private enterable(statement: Statement): Statement {
    const { stop, running } = this;
    const numbers = barriersIn([statement]).map((barrier) => this.barriers.get(barrier)!);
    let inner = mapBodies(statement, (nested) => this.resumable(nested));
    if (statement.kind === 'barrier') {
      inner = this.when(running, this.stopAt(numbers[0]), [this.assign(stop, RUNNING)]);
    } else if (statement.kind === 'if' && inner.kind === 'if') {
      const inThen = compare('lt', stop, numbers[0] + barriersIn(statement.then).length);
      inner = {
        ...inner,
        condition: operation('select', 'bool', running, statement.condition, inThen),
      };
    }
    return this.when(compare('le', stop, numbers.at(-1)!), [inner]);
  }

  /** Holds the turn's barrier, and moves on to the other pair of notes. */
  private leaveIfAnyFailed(afterBarrier: Statement[] = []): Statement[] {
    const { span } = this;
    const { notes: array, pair } = this.group;
    const target = newVariable('groupFailed');
    const index = operation('add', 'i32', read(pair), int(1));
    return [
      this.when(compare('eq', this.stop, FAILED), [
        { kind: 'atomic', span, operator: 'exchange', target, array, index, value: int(1) },
      ]),
      { kind: 'barrier', span },
      ...afterBarrier,
      { kind: 'load', span, target, array, index },
      assign(span, pair, operation('sub', 'i32', int(2), read(pair))),
      this.when(compare('ne', target, 0), [this.leave(this.onFailure)]),
    ];
  }

  private compareNotes(end: Label): Statement[] {
    const { span, stop } = this;
    const { notes: array, pair, divergent, isFirstItem } = this.group;
    const missable = [...this.barriers].filter(([barrier]) => divergent.has(barrier));
    const leaveAt = (place: number): Statement =>
      this.when(compare('eq', stop, place), [this.leave(end)]);
    if (missable.length === 0) return [...this.leaveIfAnyFailed(), leaveAt(FINISHED)];

    const first = newVariable('firstStop');
    const blame = missable.map(([{ span }, number]) => {
      const waits = [stop, first].map((each) => compare('eq', each, number));
      const site = { reason: 'divergentBarrier', subject: '', span } as const;
      return this.when(operation('or', 'bool', ...waits), [
        { kind: 'fault', span, site, details: [] },
      ]);
    });
    return [
      this.when(isFirstItem, [
        { kind: 'store', span, array, index: read(pair), value: read(stop) },
      ]),
      ...this.leaveIfAnyFailed([{ kind: 'load', span, target: first, array, index: read(pair) }]),
      leaveAt(CONFIRMED),
      this.when(operation('ne', 'bool', read(stop), read(first)), [
        ...blame,
        this.assign(stop, FAILED),
      ]),
      // It takes one more turn to learn that no item disagreed.
      this.when(compare('eq', stop, FINISHED), [this.assign(stop, CONFIRMED)]),
    ];
  }

  private get running(): Expression {
    return compare('eq', this.stop, RUNNING);
  }

  private stopAt(place: number): Statement[] {
    return [this.assign(this.stop, place), this.leave(this.endOfTurn)];
  }

  private leave(label: Label): Statement {
    return { kind: 'break', span: this.span, label };
  }

  private block(label: Label, body: Statement[]): Statement {
    return { kind: 'block', span: this.span, label, body };
  }

  private assign(target: Variable, value: number): Statement {
    return assign(this.span, target, int(value));
  }

  private when(condition: Expression, then: Statement[], otherwise: Statement[] = []): Statement {
    return when(this.span, condition, then, otherwise);
  }
}

function barriersIn(body: readonly Statement[]): Statement[] {
  const barriers: Statement[] = [];
  forEachStatement(body, (statement) => {
    if (statement.kind === 'barrier') barriers.push(statement);
  });
  return barriers;
}

function newVariable(name: string): Variable {
  return { id: NO_ID, name, type: 'i32' };
}

function compare(comparison: Comparison, variable: Variable, value: number): Expression {
  return operation(comparison, 'bool', read(variable), int(value));
}
