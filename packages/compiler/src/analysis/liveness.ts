import type { Label, Statement, Variable } from '../ir/nodes';
import { readsOf, targetOf } from '../ir/walk';

type Live = ReadonlySet<Variable>;

/** The variables whose values may still be read, at the points where control flow meets. */
export class Liveness {
  /** For each `if` and `block`. */
  readonly after = new Map<Statement, Live>();
  /** For each `if`. */
  readonly beforeOtherwise = new Map<Statement, Live>();
  private readonly atLabel = new Map<Label, Live>();
  private readonly atLoopHead = new Map<Statement, Live>();
  private grew = true;

  constructor(body: readonly Statement[], atEnd: Live) {
    while (this.grew) {
      this.grew = false;
      this.before(body, atEnd);
    }
  }

  private before(body: readonly Statement[], atEnd: Live): Set<Variable> {
    let live = new Set(atEnd);
    for (const statement of [...body].reverse()) {
      live = this.across(statement, live);
      for (const variable of readsOf(statement)) live.add(variable);
    }
    return live;
  }

  /** May change `live`. */
  private across(statement: Statement, live: Set<Variable>): Set<Variable> {
    switch (statement.kind) {
      case 'if': {
        const otherwise = this.before(statement.otherwise, live);
        this.after.set(statement, live);
        this.beforeOtherwise.set(statement, otherwise);
        return new Set([...this.before(statement.then, live), ...otherwise]);
      }
      case 'block':
        this.after.set(statement, live);
        this.atLabel.set(statement.label, live);
        return this.before(statement.body, live);
      case 'loop': {
        const known = this.atLoopHead.get(statement) ?? new Set();
        const head = this.before(statement.body, known);
        this.grew ||= head.size > known.size;
        this.atLoopHead.set(statement, head);
        return new Set(head);
      }
      case 'break':
        return new Set(this.atLabel.get(statement.label));
      case 'fault':
        return new Set();
      default:
        live.delete(targetOf(statement)!);
        return live;
    }
  }
}
