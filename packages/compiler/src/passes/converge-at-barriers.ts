/**
 * For a device on which every item of a group must reach the very same barrier, so that a failed
 * item may not return. After this pass a `fault` only reports, and a `break` after it ends the item.
 *
 * If an item may fail before a barrier or miss one, the body becomes a loop around a single
 * barrier. Each turn runs an item from where it stopped to its next barrier, its end or a fault.
 * The group then compares notes, and leaves together if an item failed or all have finished.
 */
import { Uniformity } from '../analysis/uniformity';
import { constant, operation, read } from '../ir/build';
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
import { contains, forEachStatement, mapBodies, mapCode } from '../ir/walk';
import { linearLocalId } from './carry-across-regions';

/** Where an item has stopped, if not at a barrier. Barriers count from 1 in program order. */
const [RUNNING, FINISHED, FAILED] = [0, -1, -2];

/** This is the last pass, and printers tell things apart by identity alone. */
const NO_ID = -1;

export function convergeAtBarriers(kernel: Kernel): Kernel {
  const { divergent } = new Uniformity(kernel);
  const barriers = barriersIn(kernel.body);
  const missable = barriers.filter((barrier) => divergent.has(barrier));
  if (missable.length === 0 && !mayFailBeforeBarrier(kernel.body))
    return mapCode(kernel, endAtFaults);
  const turns = new Turns(kernel, barriers, missable);
  const converged = mapCode(kernel, (code) =>
    code === kernel.body ? turns.body() : endAtFaults(code),
  );
  return { ...converged, arrays: [...kernel.arrays, turns.notes] };
}

function endAtFaults(body: Statement[]): Statement[] {
  if (!contains(body, 'fault')) return body;
  const [{ span }, label] = [body[0], newLabel()];
  return [
    { kind: 'block', span, label, body: afterFaults(body, [{ kind: 'break', span, label }]) },
  ];
}

function afterFaults(body: readonly Statement[], after: readonly Statement[]): Statement[] {
  return body.flatMap((statement) =>
    statement.kind === 'fault'
      ? [statement, ...after]
      : mapBodies(statement, (nested) => afterFaults(nested, after)),
  );
}

function mayFailBeforeBarrier(body: readonly Statement[]): boolean {
  let [failed, found] = [false, false];
  forEachStatement(body, (statement) => {
    failed ||=
      statement.kind === 'fault' ||
      (statement.kind === 'loop' && contains(statement.body, 'fault'));
    found ||= failed && statement.kind === 'barrier';
  });
  return found;
}

function barriersIn(body: readonly Statement[]): Statement[] {
  const barriers: Statement[] = [];
  forEachStatement(body, (statement) => {
    if (statement.kind === 'barrier') barriers.push(statement);
  });
  return barriers;
}

class Turns {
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
  private readonly pair = newVariable('pair');
  private readonly stop = newVariable('stop');
  private readonly endOfTurn = newLabel();
  private readonly numbers: Map<Statement, number>;
  private readonly span: Span;

  constructor(
    private readonly kernel: Kernel,
    barriers: readonly Statement[],
    private readonly missable: readonly Statement[],
  ) {
    this.numbers = new Map(barriers.map((barrier, k) => [barrier, k + 1]));
    this.span = barriers[0].span;
  }

  body(): Statement[] {
    const { kernel, span, notes, pair, stop, endOfTurn } = this;
    const work = [...this.resumable(kernel.body), this.assign(stop, int(FINISHED))];
    const turn: Statement = {
      kind: 'block',
      span,
      label: endOfTurn,
      body: [this.when(compare('ge', stop, RUNNING), work)],
    };
    const end = newLabel();
    return [
      this.assign(stop, int(RUNNING)),
      this.assign(pair, int(0)),
      this.inFirstItem(
        [1, 3].map((at) => ({ kind: 'store', span, array: notes, index: int(at), value: int(0) })),
      ),
      { kind: 'barrier', span },
      {
        kind: 'block',
        span,
        label: end,
        body: [{ kind: 'loop', span, body: [turn, ...this.compareNotes(end)] }],
      },
    ];
  }

  /** While `stop` names a barrier, the result skips everything up to that barrier. */
  private resumable(body: readonly Statement[]): Statement[] {
    const result: Statement[] = [];
    let run: Statement[] = [];
    const flush = (): void => {
      if (run.length > 0)
        result.push(this.when(this.running, afterFaults(run, this.stopAt(FAILED))));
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

  private enterable(statement: Statement): Statement {
    const { stop, running } = this;
    const numbers = barriersIn([statement]).map((barrier) => this.numbers.get(barrier)!);
    let inner = mapBodies(statement, (nested) => this.resumable(nested));
    if (statement.kind === 'barrier') {
      inner = this.when(running, this.stopAt(numbers[0]), [this.assign(stop, int(RUNNING))]);
    } else if (statement.kind === 'if' && inner.kind === 'if') {
      const inThen = compare('lt', stop, numbers[0] + barriersIn(statement.then).length);
      inner = {
        ...inner,
        condition: operation('select', 'bool', running, statement.condition, inThen),
      };
    }
    return this.when(compare('le', stop, numbers.at(-1)!), [inner]);
  }

  private compareNotes(end: Label): Statement[] {
    const { span, notes: array, pair, stop } = this;
    const [first, failed] = [newVariable('firstStop'), newVariable('groupFailed')];
    const [firstAt, failedAt] = [read(pair), operation('add', 'i32', read(pair), int(1))];
    const leave: Statement = { kind: 'break', span, label: end };
    const blame = this.missable.map((barrier) => {
      const waits = [stop, first].map((each) => compare('eq', each, this.numbers.get(barrier)!));
      const site = { reason: 'divergentBarrier', subject: '', span: barrier.span } as const;
      return this.when(operation('or', 'bool', ...waits), [
        { kind: 'fault', span, site, details: [] },
      ]);
    });
    return [
      this.inFirstItem([{ kind: 'store', span, array, index: firstAt, value: read(stop) }]),
      this.when(compare('eq', stop, FAILED), [
        {
          kind: 'atomic',
          span,
          operator: 'exchange',
          target: failed,
          array,
          index: failedAt,
          value: int(1),
        },
      ]),
      { kind: 'barrier', span },
      { kind: 'load', span, target: first, array, index: firstAt },
      { kind: 'load', span, target: failed, array, index: failedAt },
      this.assign(pair, operation('sub', 'i32', int(2), read(pair))),
      this.when(compare('ne', failed, 0), [leave]),
      this.when(operation('ne', 'bool', read(stop), read(first)), [
        ...blame,
        this.assign(stop, int(FAILED)),
      ]),
      this.when(compare('eq', first, FINISHED), [leave]),
    ];
  }

  private get running(): Expression {
    return compare('eq', this.stop, RUNNING);
  }

  private stopAt(place: number): Statement[] {
    return [
      this.assign(this.stop, int(place)),
      { kind: 'break', span: this.span, label: this.endOfTurn },
    ];
  }

  private inFirstItem(body: Statement[]): Statement {
    return this.when(operation('eq', 'bool', linearLocalId(this.kernel), int(0)), body);
  }

  private assign(target: Variable, value: Expression): Statement {
    return { kind: 'assign', span: this.span, target, value };
  }

  private when(condition: Expression, then: Statement[], otherwise: Statement[] = []): Statement {
    return { kind: 'if', span: this.span, condition, then, otherwise };
  }
}

function newLabel(): Label {
  return { id: NO_ID };
}

function newVariable(name: string): Variable {
  return { id: NO_ID, name, type: 'i32' };
}

function compare(comparison: Comparison, variable: Variable, value: number): Expression {
  return operation(comparison, 'bool', read(variable), int(value));
}

function int(value: number): Expression {
  return constant(value, 'i32');
}
