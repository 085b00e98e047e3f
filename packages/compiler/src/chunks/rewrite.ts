/**
 * Makes a kernel run as one chunk of its range, on windows of its arrays. The sizes that this needs
 * reach the code as the extents of extra slots, so they are analysed and passed as any others are.
 */
import { constant, FIRST_IDS, operation, read } from '../ir/build';
import type { Access, Expression, FaultSite, Kernel, Slot, Statement, Variable } from '../ir/nodes';
import { mapBodies, mapCode, mapExpressions, mapReads } from '../ir/walk';
import { isGlobalAccess, sizeInput, subscriptFinder } from './subscripts';

/** The check of one subscript against a window. Its index counts from the window's start. */
export interface WindowSite extends FaultSite {
  readonly window?: { readonly slot: Slot; readonly dimension: number; readonly scale: number };
}

/** The extents of slot `place` are the chunk's first id, and the size of the whole range. */
export function shiftIds(kernel: Kernel, place: Slot): Kernel {
  const { ids, range, shape } = kernel;
  if (shape.dimensions === 0) return kernel;
  let nextId = FIRST_IDS.shiftIds;
  const [start, whole] = ['chunkStart', 'wholeRange'].map((name, dimension) =>
    extentInput(nextId++, name, place, dimension),
  );
  const replacements = new Map([[range[0], whole]]);
  const prologue: Statement[] = [];
  const shift = (id: Variable, by: Expression): void => {
    const target = { ...id, id: nextId++ };
    const value = operation('add', 'number', read(id), by);
    prologue.push({ kind: 'assign', span: kernel.body[0]?.span ?? NO_SPAN, target, value });
    replacements.set(id, target);
  };
  shift(ids.global[0], read(start));
  if (shape.localRange) {
    const groups = operation('div', 'number', read(start), constant(shape.localRange[0]));
    shift(ids.group[0], operation('trunc', 'number', groups));
  }
  const replaced = (variable: Variable): Variable => replacements.get(variable) ?? variable;
  const substitute = (expression: Expression): Expression =>
    mapReads(expression, ({ variable }) => read(replaced(variable)));
  const rewrite = (body: Statement[]): Statement[] =>
    body.map((statement) => mapBodies(mapExpressions(statement, substitute), rewrite));
  return {
    ...kernel,
    inputs: [...kernel.inputs, start, whole],
    body: [...prologue, ...rewrite(kernel.body)],
    declarations: kernel.declarations.map((each) => ({
      ...each,
      variable: replaced(each.variable),
    })),
  };
}

/**
 * Each global array's memory then starts at its window's first element. The extents of the slot
 * `windowSlot(slot)` are the window's offset and size in dimension 0, then in dimension 1, and so on.
 * `bytesOf` gives the size of the elements that they count.
 */
export function confineToWindows(
  kernel: Kernel,
  windowSlot: (slot: Slot) => Slot,
  bytesOf: (slot: Slot) => number,
): Kernel {
  const subscriptsOf = subscriptFinder(kernel);
  const inputs = new Map<string, Variable>();
  let nextId = FIRST_IDS.confineToWindows;

  function confine(access: Access): Statement[] {
    const { array, span } = access;
    const slot = array.slot!;
    // The fields of a struct are reached through narrower elements than the array's own.
    const scale = bytesOf(slot) / array.element.bytes;
    const bound = (name: string, position: number): Expression => {
      const key = `${slot} ${position}`;
      if (!inputs.has(key))
        inputs.set(key, extentInput(nextId++, `${array.name}_${name}`, windowSlot(slot), position));
      const value = read(inputs.get(key)!);
      return scale === 1 ? value : operation('mul', 'number', value, constant(scale));
    };
    const checks: Statement[] = [];
    const terms = subscriptsOf(access).map((subscript, dimension): Expression => {
      const target: Variable = { id: nextId++, name: 'inWindow', type: 'number' };
      const subject = array.name + '[…]'.repeat(dimension);
      const window = { slot, dimension, scale };
      const site: WindowSite = { reason: 'index', subject, span, window };
      const value = operation('sub', 'number', { ...subscript }, bound('first', 2 * dimension));
      const extent = bound('count', 2 * dimension + 1);
      checks.push({ kind: 'checkIndex', span, target, value, extent, site });
      const stride = sizeInput(kernel, array, 'stride', dimension);
      return stride ? operation('mul', 'number', read(target), read(stride)) : read(target);
    });
    const index = terms.reduce((sum, term) => operation('add', 'number', sum, term));
    return [...checks, { ...access, index, ...(access.kind === 'store' && { own: false }) }];
  }

  const rewrite = (body: Statement[]): Statement[] =>
    body.flatMap((each) => (isGlobalAccess(each) ? confine(each) : mapBodies(each, rewrite)));
  return { ...mapCode(kernel, rewrite), inputs: [...kernel.inputs, ...inputs.values()] };
}

const NO_SPAN = { slot: 0, start: 0, end: 0 };

function extentInput(id: number, name: string, slot: Slot, dimension: number): Variable {
  return { id, name, type: 'number', input: { kind: 'extent', slot, dimension } };
}
