import { constant, convert, FIRST_IDS, operation, read, when } from '../ir/build';
import { CARRIERS, ELEMENTS, type Element } from '../ir/elements';
import type {
  ArrayVariable,
  Expression,
  Kernel,
  LogArgument,
  MachineType,
  Statement,
  StatementOf,
  Variable,
} from '../ir/nodes';
import { mapBodies, mapCode, mapScalars } from '../ir/walk';
import { LOG_BYTES, LOG_CELL_BYTES } from '../log-buffer';

const word = (value: number): Expression => constant(value, 'u32');

/** Turns each print into the atomics and stores that append a line to the log buffer. */
export function expandPrints(kernel: Kernel): Kernel {
  const formats: LogArgument[][] = [];
  const views = new Map<Element, ArrayVariable>();
  let nextId = FIRST_IDS.expandPrints;

  function viewFor(element: Element): ArrayVariable {
    if (!views.has(element)) {
      views.set(element, { id: nextId++, name: 'log', element, space: 'log', formats });
    }
    return views.get(element)!;
  }

  function expand({ span, format, details }: StatementOf<'print'>): Statement[] {
    const types = details.map(({ type }) => type as MachineType);
    const typed = (): LogArgument => ({ kind: 'scalar', type: types.shift()! });
    const number = formats.push(format.map((argument) => mapScalars(argument, typed)));
    const cells = [word(number), ...details];
    const newWord = (name: string): Variable => ({ id: nextId++, name, type: 'u32' });
    const claimed = newWord('claimed');
    const atomic = { kind: 'atomic', span, array: viewFor(ELEMENTS.u32) } as const;
    const room = word(LOG_BYTES / LOG_CELL_BYTES - cells.length);
    const fits = operation('lt', 'bool', read(claimed), room);
    const stores = cells.map((value, k): Statement => {
      const element = CARRIERS[value.type as MachineType];
      const cell = operation('add', 'u32', read(claimed), word(k + 1));
      const index = operation('mul', 'u32', cell, word(LOG_CELL_BYTES / element.bytes));
      const array = viewFor(element);
      return { kind: 'store', span, array, index, value: convert(value, element.type) };
    });
    const add = (target: Variable, index: number, amount: number): Statement => ({
      ...atomic,
      operator: 'add',
      target,
      index: word(index),
      value: word(amount),
    });
    // Looking first keeps the count of a full log from wrapping around to zero.
    return [
      { ...atomic, operator: 'load', target: claimed, index: word(0) },
      when(span, fits, [add(claimed, 0, cells.length)]),
      when(span, fits, stores, [add(newWord('dropped'), 1, 1)]),
    ];
  }

  const rewrite = (body: Statement[]): Statement[] =>
    body.flatMap((each) => (each.kind === 'print' ? expand(each) : mapBodies(each, rewrite)));
  return { ...mapCode(kernel, rewrite), arrays: [...kernel.arrays, ...views.values()] };
}
