/** Loads, stores and bounds checks of typed arrays, accessors and private arrays. */
import { constant, isBig, read } from '../ir/build';
import type { Element } from '../ir/elements';
import type { Expression } from '../ir/nodes';
import { LIMITS } from '../limits';
import type { Lowering } from './context';
import { knownNumber } from './host-values';
import { elementsOf } from './members';
import { apply, forStore, toScalar } from './operators';
import { describe, scalar, type ArrayValue, type Value } from './values';

export function checkedIndex(
  lowering: Lowering,
  subject: string,
  subscript: Expression,
  extent: Expression,
): Expression {
  const { builder } = lowering;
  const target = builder.variable('index', 'number');
  const site = { reason: 'index', subject, span: builder.span } as const;
  builder.emit({ kind: 'checkIndex', target, value: subscript, extent, site });
  return read(target);
}

export function toSubscript(lowering: Lowering, key: Value): Expression {
  const subscript = toScalar(lowering, key);
  if (subscript.type === 'number') return subscript;
  return lowering.refuse(`An index must be a number, not ${describe(key)}.`, 'Use Number().');
}

/** `array[subscript]`: an element, or a row if the array has more dimensions. */
export function readElement(lowering: Lowering, value: ArrayValue, subscript: Expression): Value {
  const { array, extents, strides, subscripts } = value;
  const offset = offsetOf(lowering, value, subscript);
  if (extents.length > 1) {
    const row = lowering.builder.hold(offset, 'row');
    const [stride] = strides;
    const isLastRow = array.space === 'local' && extents.length === 2 && row !== offset;
    if (isLastRow && row.kind === 'read' && stride.kind === 'constant')
      row.variable.rowLength = Number(stride.value);
    return {
      ...value,
      extents: extents.slice(1),
      strides: strides.slice(1),
      subscripts: [...subscripts, subscript],
      offset: row,
    };
  }
  const target = lowering.builder.variable(array.name, sourceTypeOf(array.element));
  lowering.builder.emit({ kind: 'load', target, array, index: offset });
  return scalar(read(target));
}

export function writeElement(
  lowering: Lowering,
  target: ArrayValue,
  subscript: Expression,
  value: Value,
): void {
  const { array } = target;
  refuseIfReadOnly(lowering, target);
  if (target.extents.length > 1) {
    lowering.refuse(
      `This assigns to a whole row of ${array.name}.`,
      'Give one index per dimension.',
    );
  }
  const subscripts = [...target.subscripts, subscript];
  const own =
    subscripts.length === lowering.globalIds.length &&
    subscripts.every((each, d) => each.kind === 'read' && each.variable === lowering.globalIds[d]);
  lowering.builder.emit({
    kind: 'store',
    array,
    value: forStore(lowering, array.element, value),
    index: offsetOf(lowering, target, subscript),
    own,
  });
}

export function refuseIfReadOnly(lowering: Lowering, { array, writable }: ArrayValue): void {
  if (writable) return;
  lowering.refuse(
    `${array.name} is written, but its accessor has the mode 'read'.`,
    "Ask for 'write' or 'readWrite' access.",
    'accessor',
  );
}

/** `new Float32Array(4)` or `new Float32Array([a, b])`: an array private to the work-item. */
export function newPrivateArray(lowering: Lowering, element: Element, contents: Value): ArrayValue {
  const { builder } = lowering;
  const values = contents.kind === 'scalar' ? undefined : elementsOf(lowering, contents);
  const length = values?.length ?? knownNumber(lowering, toScalar(lowering, contents));
  if (length === undefined || !Number.isInteger(length) || length < 0) {
    lowering.refuse(
      'An array made in a kernel needs a size that is a whole number known before the launch.',
      'Use a literal or a captured number as the size, or allocate the array on the host.',
    );
  }
  const array = builder.array({ name: element.Array.name, element, space: 'private', length });
  const bytes = builder.arrays
    .filter(({ space }) => space === 'private')
    .reduce((total, each) => total + each.length! * each.element.bytes, 0);
  if (bytes > LIMITS.privateBytes) {
    lowering.refuse(
      `The kernel's own arrays take ${bytes} bytes, past the limit of ${LIMITS.privateBytes}.`,
      'Give each work-item a slice of a captured array.',
    );
  }
  const store = (index: Expression, value: Value): void =>
    builder.emit({ kind: 'store', array, index, value: forStore(lowering, element, value) });
  const zero = scalar(constant(isBig(element.type) ? 0n : 0));
  if (values) values.forEach((value, index) => store(constant(index), value));
  else builder.repeat(constant(length), (index) => store(index, zero));
  const extents = [constant(length)];
  return { kind: 'array', array, extents, strides: [constant(1)], subscripts: [], writable: true };
}

export function sourceTypeOf(element: Element): 'number' | 'bigint' {
  return isBig(element.type) ? 'bigint' : 'number';
}

export function offsetOf(lowering: Lowering, value: ArrayValue, subscript: Expression): Expression {
  const { array, extents, strides, subscripts, offset } = value;
  const subject = array.name + '[…]'.repeat(subscripts.length);
  const index = checkedIndex(lowering, subject, subscript, extents[0]);
  const scaled = extents.length > 1 ? apply('mul', 'number', index, strides[0]) : index;
  return offset ? apply('add', 'number', offset, scaled) : scaled;
}
