/**
 * For a device on which every item of a group must reach the very same barrier, so that a failed
 * item may not return. After this pass a `fault` only reports, and a `break` after it ends the item.
 *
 * Control flow that the whole group follows stays as it is. A stretch of code in which an item may
 * fail before a barrier, or miss one, is run in turns, after each of which the group compares notes.
 */
import { Uniformity } from '../analysis/uniformity';
import { newLabel } from '../ir/build';
import type { Kernel, Label, Statement } from '../ir/nodes';
import {
  bodiesOf,
  breaksOutOf,
  contains,
  escapesOf,
  mapBodies,
  mapCode,
  someStatement,
} from '../ir/walk';
import { GroupTurns } from './group-turns';

/** With `neverSkips`, a kernel in which a group may skip a barrier runs in turns as a whole. */
export function convergeAtBarriers(kernel: Kernel, neverSkips = false): Kernel {
  const converger = new Converger(kernel);
  const converged = mapCode(kernel, (code) => converger.routine(code, neverSkips));
  const { turns } = converger;
  if (!turns.used) return converged;
  return {
    ...converged,
    body: [...turns.setUp(kernel.body[0].span), ...converged.body],
    arrays: [...kernel.arrays, turns.notes],
  };
}

class Converger {
  readonly turns: GroupTurns;
  private readonly divergent: ReadonlySet<Statement>;

  constructor(kernel: Kernel) {
    this.divergent = new Uniformity(kernel).divergent;
    this.turns = new GroupTurns(kernel, this.divergent);
  }

  routine(body: Statement[], neverSkips: boolean): Statement[] {
    if (!contains(body, 'fault', 'barrier')) return body;
    const label = newLabel();
    const inTurns =
      neverSkips &&
      someStatement(body, (each) =>
        each.kind === 'barrier' ? this.divergent.has(each) : maySkipBarrier(each),
      );
    const code = inTurns ? this.turns.run(body, label) : this.converge(body, label, false);
    return [{ kind: 'block', span: body[0].span, label, body: code }];
  }

  /** The whole group enters `body`. `followed` says that a barrier may come after it. */
  private converge(body: readonly Statement[], end: Label, followed: boolean): Statement[] {
    const result: Statement[] = [];
    const lastBarrier = body.findLastIndex((statement) => contains([statement], 'barrier'));
    let stretch: Statement[] = [];
    /** Returns whether the stretch now ends with a barrier. */
    const flush = (barrierFollows: boolean): boolean => {
      const inTurns =
        someStatement(stretch, (each) => each.kind === 'barrier' && this.divergent.has(each)) ||
        (contains(stretch, 'fault') && (barrierFollows || contains(stretch, 'barrier')));
      const code = inTurns ? this.turns.run(stretch, end) : leaveAtFaults(stretch, end);
      for (const statement of code) result.push(statement);
      stretch = [];
      return inTurns;
    };
    body.forEach((statement, position) => {
      if (!contains([statement], 'barrier') || !this.keepsGroupTogether(statement)) {
        stretch.push(statement);
      } else if (!flush(true) || statement.kind !== 'barrier') {
        const barrierFollows = followed || position < lastBarrier || statement.kind === 'loop';
        result.push(mapBodies(statement, (nested) => this.converge(nested, end, barrierFollows)));
      }
    });
    flush(followed);
    return result;
  }

  private keepsGroupTogether(statement: Statement): boolean {
    const entries = bodiesOf(statement).flatMap((body) => body.slice(0, 1));
    return ![statement, ...entries, ...breaksOutOf([statement])].some((each) =>
      this.divergent.has(each),
    );
  }
}

/** The end of a loop does not count. */
function maySkipBarrier(statement: Statement): boolean {
  if (statement.kind !== 'block')
    return statement.kind === 'if' && contains([statement], 'barrier');
  const { body, label } = statement;
  const last = body.findLastIndex((each) => contains([each], 'barrier'));
  if (last < 0) return false;
  return escapesOf(body.slice(0, body[last].kind === 'loop' ? last : last + 1)).has(label);
}

function leaveAtFaults(body: readonly Statement[], label: Label): Statement[] {
  return body.flatMap((statement) =>
    statement.kind === 'fault'
      ? [statement, { kind: 'break', span: statement.span, label }]
      : mapBodies(statement, (nested) => leaveAtFaults(nested, label)),
  );
}
