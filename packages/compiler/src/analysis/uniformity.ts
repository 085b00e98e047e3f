import type { Kernel, Label, Statement, Variable } from '../ir/nodes';
import { allState, readsOf, targetOf } from '../ir/walk';
import { Worklist } from './worklist';

/** What may differ among the items of one work-group. */
export class Uniformity {
  readonly varying: Set<Variable>;
  /** Statements that some items of a group may run while others do not. */
  readonly divergent = new Set<Statement>();

  constructor(kernel: Kernel) {
    const accumulators = allState(kernel).map(({ accumulator }) => accumulator);
    this.varying = new Set([...kernel.ids.global, ...kernel.ids.local, ...accumulators]);
    const worklist = new Worklist(kernel.body, 'forwards', readsOf);
    worklist.run((statement) => {
      const target = targetOf(statement);
      if (!target || this.varying.has(target)) return;
      if (statement.kind === 'assign' && !this.readsVarying(statement)) return;
      this.varying.add(target);
      worklist.changed(target);
    });
    // What is left varies because of where it is assigned.
    for (let known = -1; known < this.varying.size + this.divergent.size;) {
      known = this.varying.size + this.divergent.size;
      this.visit(kernel.body, false, new Set());
    }
  }

  private readsVarying(statement: Statement): boolean {
    return readsOf(statement).some((read) => this.varying.has(read));
  }

  /** `left` holds the enclosing blocks that only some items have broken out of. */
  private visit(body: readonly Statement[], underVaryingTest: boolean, left: Set<Label>): void {
    for (const statement of body) {
      const divergent = underVaryingTest || left.size > 0 || this.divergent.has(statement);
      if (divergent) this.divergent.add(statement);
      const varies = divergent || this.readsVarying(statement);
      const target = targetOf(statement);
      if (target && varies) this.varying.add(target);
      switch (statement.kind) {
        case 'break':
          if (divergent) left.add(statement.label);
          break;
        case 'if':
          this.visit(statement.then, varies, left);
          this.visit(statement.otherwise, varies, left);
          break;
        case 'block':
          this.visit(statement.body, divergent, left);
          left.delete(statement.label);
          break;
        case 'loop':
          this.visit(statement.body, divergent, left);
          // Items that have left miss the whole of the next iteration.
          if (left.size > 0) this.divergent.add(statement);
      }
    }
  }
}
