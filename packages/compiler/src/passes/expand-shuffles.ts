import { constant, convert, FIRST_IDS, linearLocalId, operation, product, read } from '../ir/build';
import { CARRIERS, type Element } from '../ir/elements';
import type { ArrayVariable, Kernel, MachineType, Statement, StatementOf } from '../ir/nodes';
import { contains, mapBodies } from '../ir/walk';

type Shuffle = StatementOf<'shuffle'>;

/**
 * Passes shuffled values through local memory. The shuffles of a run take turns at two arrays, so
 * each needs one barrier, and the run one more at its end.
 */
export function expandShuffles(kernel: Kernel, keepInSubGroups: boolean): Kernel {
  const exchanges = new Map<string, ArrayVariable>();
  let nextId = FIRST_IDS.expandShuffles;

  function exchangeFor(element: Element, turn: number): ArrayVariable {
    const key = `${element.name} ${turn % 2}`;
    if (!exchanges.has(key)) {
      const length = product(kernel.shape.localRange!);
      exchanges.set(key, { id: nextId++, name: 'exchange', element, space: 'local', length });
    }
    return exchanges.get(key)!;
  }

  function expand({ span, scope, target, value, index }: Shuffle, turn: number): Statement[] {
    const array = exchangeFor(CARRIERS[target.type as MachineType], turn);
    const { type } = array.element;
    const item = linearLocalId(kernel);
    const lane = operation('rem', 'i32', item, constant(kernel.subGroupSize, 'i32'));
    const first = operation('sub', 'i32', item, lane);
    const source = scope === 'group' ? index : operation('add', 'i32', first, index);
    const loaded = { id: nextId++, name: target.name, type };
    return [
      { kind: 'store', span, array, index: item, value: convert(value, type) },
      { kind: 'barrier', span, scope, ofShuffle: true },
      { kind: 'load', span, target: loaded, array, index: source },
      { kind: 'assign', span, target, value: convert(read(loaded), target.type as MachineType) },
    ];
  }

  function rewrite(body: Statement[]): Statement[] {
    let turn = 0;
    return body.flatMap((statement, k) => {
      if (statement.kind !== 'shuffle') return mapBodies(statement, rewrite);
      const { span, scope } = statement;
      if (keepInSubGroups && scope === 'subGroup') return statement;
      const expanded = expand(statement, turn++);
      let next = k + 1;
      while (next < body.length && !contains([body[next]], 'shuffle', 'break')) next++;
      if (body[next]?.kind === 'shuffle' && (body[next] as Shuffle).scope === scope)
        return expanded;
      turn = 0;
      return [...expanded, { kind: 'barrier', span, scope, ofShuffle: true }];
    });
  }

  const body = rewrite(kernel.body);
  return { ...kernel, body, arrays: [...kernel.arrays, ...exchanges.values()] };
}
