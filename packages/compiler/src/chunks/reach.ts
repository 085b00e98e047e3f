/** Which subscripts a launch can use, as far as the intervals of its numbers tell. */
import { effectsOf } from '../analysis/access';
import type { Interval } from '../analysis/interval';
import type { Ranges } from '../analysis/ranges';
import type { ArrayView } from '../capture/array-view';
import type { Access, Expression, Kernel, Label, Slot, Statement } from '../ir/nodes';
import { isGlobalAccess, subscriptFinder } from './subscripts';

/** The subscripts from `offset` up to `offset + range`, in each dimension. */
export interface Box {
  readonly offset: readonly number[];
  readonly range: readonly number[];
}

/** Each box holds every element that may be used in that way, and perhaps others. */
export interface Reach {
  reads?: Box;
  writes?: Box;
}

export interface SlabReach {
  readonly bySlot: ReadonlyMap<Slot, Reach>;
  /** A path that may be taken ends in a fault, and what lies beyond that is left out. */
  readonly meetsFault: boolean;
}

export function boxAround(a: Box | undefined, b: Box): Box {
  if (!a) return b;
  const offset = a.offset.map((first, d) => Math.min(first, b.offset[d]));
  const range = offset.map(
    (first, d) => Math.max(a.offset[d] + a.range[d], b.offset[d] + b.range[d]) - first,
  );
  return { offset, range };
}

export function reachFinder(
  kernel: Kernel,
): (ranges: Ranges, viewOf: (slot: Slot) => ArrayView) => SlabReach {
  const subscriptsOf = subscriptFinder(kernel);
  return (ranges, viewOf) => {
    const reaches = new Map<Slot, Reach>();
    const { meetsFault } = forEachPossibleAccess(kernel, ranges, (access) => {
      const { slot, element } = access.array;
      const view = viewOf(slot!);
      const scale = view.element.bytes / element.bytes;
      const intervals = subscriptsOf(access).map((subscript) => ranges.of(subscript));
      const offset = intervals.map(({ lo }) => Math.max(Math.floor(lo / scale), 0));
      const range = intervals.map(
        ({ hi }, d) => Math.min(Math.floor(hi / scale) + 1, view.extents[d]) - offset[d],
      );
      if (range.some((size) => size <= 0)) return;
      const reach = reaches.get(slot!) ?? {};
      const { reads, writes } = effectsOf(access);
      if (reads) reach.reads = boxAround(reach.reads, { offset, range });
      if (writes) reach.writes = boxAround(reach.writes, { offset, range });
      reaches.set(slot!, reach);
    });
    return { bySlot: reaches, meetsFault };
  };
}

/** Skips what the intervals rule out, such as the boundary's branch in a chunk far from it. */
function forEachPossibleAccess(
  kernel: Kernel,
  ranges: Ranges,
  visit: (access: Access) => void,
): Pick<SlabReach, 'meetsFault'> {
  const left = new Set<Label>();
  let meetsFault = false;
  const reachesEnd = (body: readonly Statement[]): boolean => body.every(step);
  function step(statement: Statement): boolean {
    if (isGlobalAccess(statement)) visit(statement);
    switch (statement.kind) {
      case 'if': {
        const outcome = outcomeOf(statement.condition, ranges);
        const afterThen = outcome !== false && reachesEnd(statement.then);
        return (outcome !== true && reachesEnd(statement.otherwise)) || afterThen;
      }
      case 'block':
        return reachesEnd(statement.body) || left.has(statement.label);
      case 'loop':
        reachesEnd(statement.body);
        return false;
      case 'break':
        left.add(statement.label);
        return false;
      case 'checkIndex': {
        const { lo, hi } = ranges.of(statement.value);
        const mayPass = hi >= 0 && lo < ranges.of(statement.extent).hi;
        meetsFault ||= !mayPass;
        return mayPass;
      }
      case 'fault':
        meetsFault = true;
        return false;
      default:
        return true;
    }
  }
  reachesEnd(kernel.body);
  for (const { merge, finish } of kernel.reductions) [merge, finish].forEach(reachesEnd);
  return { meetsFault };
}

/** Undefined if it can be either. */
function outcomeOf(condition: Expression, ranges: Ranges): boolean | undefined {
  if (condition.kind !== 'operation') return undefined;
  const { operator, operands } = condition;
  const negated = (outcome?: boolean): boolean | undefined =>
    outcome === undefined ? undefined : !outcome;
  if (operator === 'not') return negated(outcomeOf(operands[0], ranges));
  const [a, b] = operands.map((operand) => ranges.of(operand));
  if (!b || a.maybeNaN || b.maybeNaN) return undefined;
  const less = (x: Interval, y: Interval): boolean | undefined =>
    x.hi < y.lo ? true : x.lo >= y.hi ? false : undefined;
  const differ = (): boolean | undefined => {
    const [below, above] = [less(a, b), less(b, a)];
    return below || above ? true : below === false && above === false ? false : undefined;
  };
  switch (operator) {
    case 'lt':
      return less(a, b);
    case 'gt':
      return less(b, a);
    case 'le':
      return negated(less(b, a));
    case 'ge':
      return negated(less(a, b));
    case 'ne':
      return differ();
    case 'eq':
      return negated(differ());
    default:
      return undefined;
  }
}
