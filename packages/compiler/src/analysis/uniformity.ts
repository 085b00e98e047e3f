import type { Kernel, Label, Statement, Variable } from '../ir/nodes';
import { readsOf, targetOf } from '../ir/walk';

/** What may differ among the items of one work-group. */
export class Uniformity {
  readonly varying: Set<Variable>;
  /** Statements that some items of a group may run while others do not. */
  readonly divergent = new Set<Statement>();

  constructor(kernel: Kernel) {
    const accumulators = kernel.reductions.flatMap(({ state }) => state.map((s) => s.accumulator));
    this.varying = new Set([...kernel.ids.global, ...kernel.ids.local, ...accumulators]);
    for (let known = -1; known < this.varying.size + this.divergent.size;) {
      known = this.varying.size + this.divergent.size;
      this.visit(kernel.body, false, new Set());
    }
  }

  /** `left` holds the enclosing blocks that only some items have broken out of. */
  private visit(body: readonly Statement[], underVaryingTest: boolean, left: Set<Label>): void {
    for (const statement of body) {
      const divergent = underVaryingTest || left.size > 0 || this.divergent.has(statement);
      if (divergent) this.divergent.add(statement);
      const varies = divergent || readsOf(statement).some((read) => this.varying.has(read));
      const target = targetOf(statement);
      if (target && (varies || statement.kind !== 'assign')) this.varying.add(target);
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
