import type { Statement, Variable } from '../ir/nodes';
import { forEachStatement } from '../ir/walk';

/**
 * Visits every statement, and then again each one that depends on a variable whose facts changed.
 * Repeating whole passes would take one for each link of a chain of assignments in a loop.
 */
export class Worklist {
  private readonly pending: Set<Statement>;
  private readonly dependents = new Map<Variable, Statement[]>();

  constructor(
    code: readonly Statement[],
    order: 'forwards' | 'backwards',
    dependenciesOf: (statement: Statement) => readonly Variable[],
  ) {
    const statements: Statement[] = [];
    forEachStatement(code, (statement) => {
      statements.push(statement);
      for (const variable of dependenciesOf(statement)) {
        if (!this.dependents.has(variable)) this.dependents.set(variable, []);
        this.dependents.get(variable)!.push(statement);
      }
    });
    this.pending = new Set(order === 'forwards' ? statements : statements.reverse());
  }

  changed(variable: Variable): void {
    for (const statement of this.dependents.get(variable) ?? []) this.pending.add(statement);
  }

  run(visit: (statement: Statement) => void): void {
    for (const statement of this.pending) {
      this.pending.delete(statement);
      visit(statement);
    }
  }
}
