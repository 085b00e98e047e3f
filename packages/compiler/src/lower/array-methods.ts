/** The methods of arrays. On a typed array they are loops, and on a plain array they are unrolled. */
import { constant } from '../ir/build';
import type { Expression, Label } from '../ir/nodes';
import { callValue } from './calls';
import { Cell, keep, newList } from './cells';
import type { Lowering } from './context';
import { elementsOf, readMember, writeMember } from './members';
import { not, toCondition } from './operators';
import { builtinFunction, scalar, UNDEFINED, type Builtin, type Value } from './values';

type Method = (lowering: Lowering, array: Value, args: readonly Value[]) => Value;

/** Builds the body for each element, which is read only when its turn comes. */
export function forEachElement(
  lowering: Lowering,
  array: Value,
  build: (element: Value, index: Expression, exit: Label) => void,
): void {
  const { builder } = lowering;
  const length =
    array.kind === 'array' ? array.extents[0] : array.kind === 'builtin' && array.elements?.length;
  const visit = (index: Expression, exit: Label): void =>
    build(readMember(lowering, array, scalar(index)), index, exit);
  if (length) return builder.repeat(length, visit);
  builder.block((exit) =>
    elementsOf(lowering, array).forEach((_, k) => builder.reachable && visit(constant(k), exit)),
  );
}

/** `some` if `decisive` is true, and `every` if it is false. */
function search(decisive: boolean): Method {
  return (lowering, array, [test = UNDEFINED]) => {
    const { builder } = lowering;
    const result = new Cell(lowering, 'found');
    result.assign(scalar(constant(!decisive)));
    forEachElement(lowering, array, (element, index, exit) => {
      const outcome = toCondition(
        lowering,
        callValue(lowering, test, [element, scalar(index), array]),
      );
      builder.branch(decisive ? outcome : not(outcome), () => {
        result.assign(scalar(constant(decisive)));
        builder.emit({ kind: 'break', label: exit });
      });
    });
    return result.close();
  };
}

const METHODS: Record<string, Method> = {
  forEach(lowering, array, [visit = UNDEFINED]) {
    forEachElement(lowering, array, (element, index) =>
      callValue(lowering, visit, [element, scalar(index), array]),
    );
    return UNDEFINED;
  },

  map(lowering, array, [convert = UNDEFINED]) {
    if (array.kind === 'array') {
      lowering.refuse(
        'A kernel cannot map a typed array.',
        'Write a loop, or map an array literal.',
      );
    }
    const results: Value[] = [];
    forEachElement(lowering, array, (element, index) => {
      const result = callValue(lowering, convert, [element, scalar(index), array]);
      results.push(result.kind === 'record' && result.fresh ? result : keep(lowering, result));
    });
    return newList(lowering, results);
  },

  reduce(lowering, array, [combine = UNDEFINED, initial]) {
    if (!initial) lowering.refuse('In a kernel, `reduce` needs an initial value.', 'Pass one.');
    const total = new Cell(lowering, 'The total');
    const current = (): Value =>
      total.value ?? lowering.refuse('The total may be undefined.', 'Return it on every path.');
    total.assign(initial);
    forEachElement(lowering, array, (element, index) =>
      total.assign(callValue(lowering, combine, [current(), element, scalar(index), array])),
    );
    return total.close();
  },

  some: search(true),
  every: search(false),

  fill(lowering, array, [value = UNDEFINED, ...bounds]) {
    if (bounds.length > 0) lowering.refuse('In a kernel, `fill` takes no bounds.', 'Write a loop.');
    const held = keep(lowering, value);
    const store = (index: Expression): void => writeMember(lowering, array, scalar(index), held);
    if (array.kind === 'array') lowering.builder.repeat(array.extents[0], store);
    else elementsOf(lowering, array).forEach((_, k) => store(constant(k)));
    return array;
  },
};

export function arrayMethod(lowering: Lowering, array: Value, name: string): Builtin | undefined {
  if (!Object.hasOwn(METHODS, name)) return undefined;
  const held = keep(lowering, array);
  return builtinFunction(name, (args) => METHODS[name](lowering, held, args));
}
