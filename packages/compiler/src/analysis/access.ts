import type { Access, ArrayVariable, Kernel, Precision, Statement } from '../ir/nodes';
import { allCode, forEachStatement, someStatement } from '../ir/walk';

export interface ArrayAccess {
  readonly array: ArrayVariable;
  reads: boolean;
  writes: boolean;
  /** Every work-item stores to the element at its own id. */
  storesOwnElement: boolean;
}

export function effectsOf(access: Access): { reads: boolean; writes: boolean } {
  const action = access.kind === 'atomic' ? access.operator : access.kind;
  return { reads: action !== 'store', writes: action !== 'load' };
}

/** How the kernel uses each array that it loads from or stores to. */
export function arrayAccesses(kernel: Kernel): ArrayAccess[] {
  const accesses = new Map<ArrayVariable, ArrayAccess>();
  forEachStatement(allCode(kernel), (statement) => {
    if (!('array' in statement)) return;
    const { array } = statement;
    let access = accesses.get(array);
    if (!access) {
      accesses.set(
        array,
        (access = { array, reads: false, writes: false, storesOwnElement: false }),
      );
    }
    const { reads, writes } = effectsOf(statement);
    access.reads ||= reads;
    access.writes ||= writes;
  });
  for (const statement of alwaysRun(kernel.body)) {
    if (statement.kind === 'store' && statement.own) {
      accesses.get(statement.array)!.storesOwnElement = true;
    }
  }
  return [...accesses.values()];
}

/** f32 if the kernel touches float arrays and all of them are f32 or narrower. */
export function precisionOfData(accesses: readonly ArrayAccess[]): Precision {
  const names = new Set(accesses.map(({ array }) => array.element.name));
  return (names.has('f32') || names.has('f16')) && !names.has('f64') ? 'f32' : 'f64';
}

/** The top-level statements that no early return can skip. */
function alwaysRun(body: readonly Statement[]): readonly Statement[] {
  const last = body.at(-1);
  if (last?.kind !== 'block') return body;
  const firstExit = last.body.findIndex((statement) =>
    someStatement([statement], (nested) => nested.kind === 'break' && nested.label === last.label),
  );
  return [...body, ...last.body.slice(0, firstExit)];
}
