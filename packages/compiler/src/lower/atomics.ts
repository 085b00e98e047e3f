/** `Atomics` and `sycl.atomic`. */
import { isFloat, read } from '../ir/build';
import type { AtomicOperator } from '../ir/nodes';
import { atomic } from '../kernel-library';
import { offsetOf, refuseIfReadOnly, sourceTypeOf, toSubscript } from './arrays';
import type { Lowering } from './context';
import { forStore } from './operators';
import { describe, scalar, UNDEFINED, type Implementation, type Value } from './values';

const STANDARD = [
  'add',
  'sub',
  'and',
  'or',
  'xor',
  'exchange',
  'compareExchange',
  'load',
  'store',
] as const;

export const ATOMIC_FUNCTIONS: [unknown, Implementation][] = [
  ...STANDARD.map((operator) => entry(Atomics[operator], operator, true)),
  ...[...STANDARD, 'min' as const, 'max' as const].map((operator) =>
    entry(atomic[operator], operator, /^(and|or|xor)$/.test(operator)),
  ),
  [atomic.fence, lowerFence],
];

function entry(
  host: unknown,
  operator: AtomicOperator,
  integersOnly: boolean,
): [unknown, Implementation] {
  return [host, (lowering, args) => lowerAtomic(lowering, operator, integersOnly, args)];
}

function lowerAtomic(
  lowering: Lowering,
  operator: AtomicOperator,
  integersOnly: boolean,
  [row = UNDEFINED, key = UNDEFINED, ...operands]: readonly Value[],
): Value {
  if (row.kind !== 'array' || row.extents.length > 1 || row.array.space === 'private') {
    lowering.refuse(
      `An atomic needs a captured array of one dimension, but this is ${describe(row)}.`,
      'Pass a captured array, a local accessor, or a row such as `grid[y]`.',
    );
  }
  const { array } = row;
  const { element } = array;
  if (element.bytes < 4) {
    lowering.refuse(
      `Atomics need elements of 32 or 64 bits, and ${array.name} is a ${element.Array.name}.`,
      'Use an Int32Array or a Uint32Array.',
    );
  }
  if (integersOnly && isFloat(element.type)) {
    lowering.refuse(
      `This atomic needs integers, and ${array.name} is a ${element.Array.name}.`,
      'sycl.atomic has add, sub, min, max and the exchanges for floats.',
    );
  }
  if (operator !== 'load') refuseIfReadOnly(lowering, row);
  const operand = (k: number) => forStore(lowering, element, operands[k] ?? UNDEFINED);
  const compares = operator === 'compareExchange';
  const target = lowering.builder.variable('old', sourceTypeOf(element));
  lowering.builder.emit({
    kind: 'atomic',
    operator,
    target,
    array,
    index: offsetOf(lowering, row, toSubscript(lowering, key)),
    expected: compares ? operand(0) : undefined,
    value: operator === 'load' ? undefined : operand(compares ? 1 : 0),
  });
  if (operator !== 'store') return scalar(read(target));
  return { kind: 'absent', description: 'the result of an atomic store', is: 'unknown' };
}

function lowerFence(lowering: Lowering, [named]: readonly Value[]): Value {
  const scope = named ? named.kind === 'text' && named.text : 'device';
  if (scope !== 'group' && scope !== 'device') {
    lowering.refuse("A fence's scope is 'group' or 'device'.", 'Write one of those, or nothing.');
  }
  lowering.builder.emit({ kind: 'fence', scope });
  return UNDEFINED;
}
