import { constant, FIRST_IDS, operation, product, read } from '../ir/build';
import type { Element } from '../ir/elements';
import type { ArrayVariable, Kernel, MachineType, Statement, StatementOf } from '../ir/nodes';
import { mapBodies } from '../ir/walk';
import { CARRIERS, linearLocalId } from './carry-across-regions';
import { convert } from './machine-expressions';

/** Passes shuffled values through local memory, between two barriers. */
export function expandShuffles(kernel: Kernel, keepInSubGroups: boolean): Kernel {
  const exchanges = new Map<Element, ArrayVariable>();
  let nextId = FIRST_IDS.expandShuffles;

  function exchangeFor(element: Element): ArrayVariable {
    if (!exchanges.has(element)) {
      const length = product(kernel.shape.localRange!);
      exchanges.set(element, { id: nextId++, name: 'exchange', element, space: 'local', length });
    }
    return exchanges.get(element)!;
  }

  function expand({ span, scope, target, value, index }: StatementOf<'shuffle'>): Statement[] {
    const array = exchangeFor(CARRIERS[target.type as MachineType]);
    const { type } = array.element;
    const item = linearLocalId(kernel);
    const lane = operation('rem', 'i32', item, constant(kernel.subGroupSize, 'i32'));
    const source =
      scope === 'group'
        ? index
        : operation('add', 'i32', operation('sub', 'i32', item, lane), index);
    const loaded = { id: nextId++, name: target.name, type };
    return [
      { kind: 'store', span, array, index: item, value: convert(value, type) },
      { kind: 'barrier', span, scope },
      { kind: 'load', span, target: loaded, array, index: source },
      { kind: 'assign', span, target, value: convert(read(loaded), target.type as MachineType) },
      { kind: 'barrier', span, scope },
    ];
  }

  const rewrite = (body: Statement[]): Statement[] =>
    body.flatMap((statement) =>
      statement.kind === 'shuffle' && !(keepInSubGroups && statement.scope === 'subGroup')
        ? expand(statement)
        : mapBodies(statement, rewrite),
    );
  const body = rewrite(kernel.body);
  return { ...kernel, body, arrays: [...kernel.arrays, ...exchanges.values()] };
}
