import type { Expression, Kernel, Statement, Variable } from '../ir/nodes';
import {
  allCode,
  countAssignments,
  forEachStatement,
  mapBodies,
  mapCode,
  mapExpressions,
  mapReads,
  readsOf,
  targetOf,
} from '../ir/walk';

/** Removes copies and unused values, so that generated code reads like the source. */
export function simplify(kernel: Kernel): Kernel {
  return removeUnused(propagateCopies(kernel));
}

function propagateCopies(kernel: Kernel): Kernel {
  const assignments = countAssignments(allCode(kernel));
  const isSettled = (variable: Variable): boolean =>
    !variable.storage && (assignments.get(variable) ?? 0) <= 1;
  const originals = new Map<Variable, Expression>();
  const substitute = (expression: Expression): Expression =>
    mapReads(expression, (read) => originals.get(read.variable) ?? read);

  function rewrite(body: Statement[]): Statement[] {
    return body.map((source) => {
      const statement = mapExpressions(source, substitute);
      if (statement.kind === 'assign' && isSettled(statement.target)) {
        const { target, value } = statement;
        const isCopy =
          value.kind === 'constant' || (value.kind === 'read' && isSettled(value.variable));
        if (isCopy) originals.set(target, value);
      }
      return mapBodies(statement, rewrite);
    });
  }

  return mapCode(kernel, rewrite);
}

export function removeUnused(kernel: Kernel): Kernel {
  const sources = new Map<Variable, Variable[]>();
  const pending = [...kernel.range];
  const isRemovable = (statement: Statement): boolean =>
    (statement.kind === 'assign' || statement.kind === 'load' || statement.kind === 'shuffle') &&
    !statement.target.storage;
  forEachStatement(allCode(kernel), (statement) => {
    if (!isRemovable(statement)) return void pending.push(...readsOf(statement));
    const target = targetOf(statement)!;
    if (!sources.has(target)) sources.set(target, []);
    sources.get(target)!.push(...readsOf(statement));
  });
  const used = new Set<Variable>();
  for (let variable; (variable = pending.pop());) {
    if (used.has(variable)) continue;
    used.add(variable);
    for (const source of sources.get(variable) ?? []) pending.push(source);
  }
  const sweep = (body: Statement[]): Statement[] =>
    body
      .filter((statement) => !isRemovable(statement) || used.has(targetOf(statement)!))
      .map((statement) => mapBodies(statement, sweep));
  return { ...mapCode(kernel, sweep), inputs: kernel.inputs.filter((input) => used.has(input)) };
}
