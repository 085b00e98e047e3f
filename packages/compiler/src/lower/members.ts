/** Reading and writing `object.key` and `object[key]`. */
import { constant } from '../ir/build';
import type { Expression } from '../ir/nodes';
import { LIMITS } from '../limits';
import { arrayMethod } from './array-methods';
import { checkedIndex, readElement, toSubscript, writeElement } from './arrays';
import { Cell, copyInto } from './cells';
import type { Lowering } from './context';
import { hostEntries, hostProperty, isHostList } from './host-values';
import { apply } from './operators';
import { describe, scalar, UNDEFINED, type RecordValue, type Value } from './values';

export function readMember(lowering: Lowering, object: Value, key: Value): Value {
  const name = constantKey(key);
  if (object.kind === 'array' && key.kind === 'scalar') {
    return readElement(lowering, object, toSubscript(lowering, key));
  }
  if (object.kind === 'builtin' && object.elements && key.kind === 'scalar') {
    return object.elements.read(toSubscript(lowering, key));
  }
  if (name === undefined) return readChosenElement(lowering, object, toSubscript(lowering, key));
  const member = namedMember(lowering, object, name);
  if (member) return member;
  return lowering.refuse(
    `A kernel cannot use \`${name}\` of ${describe(object)}.`,
    'See docs/kernels.md for what kernels can use.',
  );
}

export function writeMember(lowering: Lowering, object: Value, key: Value, value: Value): void {
  if (object.kind === 'array' && key.kind === 'scalar') {
    return writeElement(lowering, object, toSubscript(lowering, key), value);
  }
  if (object.kind === 'builtin' && object.elements && key.kind === 'scalar') {
    return object.elements.write(toSubscript(lowering, key), value);
  }
  if (object.kind === 'builtin' && object.fields && key.kind === 'text') {
    return object.fields.write(key.text, value);
  }
  if (object.kind !== 'record') {
    lowering.refuse(
      `A kernel cannot change a property of ${describe(object)}.`,
      'Put values that the kernel changes in a typed array or a Buffer.',
    );
  }
  const name = constantKey(key);
  if (name !== undefined) return writeField(lowering, object, name, value);
  const held = value.kind === 'scalar' ? scalar(lowering.builder.hold(value.expression)) : value;
  choose(lowering, elementsOf(lowering, object).length, toSubscript(lowering, key), (index) =>
    writeField(lowering, object, String(index), held),
  );
}

/** The elements of something whose length is known before the launch. */
export function elementsOf(lowering: Lowering, list: Value): Value[] {
  if (list.kind === 'record' && list.isList) return [...list.fields.values()];
  if (list.kind === 'hostObject' && isHostList(lowering, list)) {
    return hostEntries(lowering, list).map(([, value]) => value);
  }
  const extent = list.kind === 'array' ? list.extents[0] : undefined;
  if (extent?.kind === 'constant' && Number(extent.value) <= LIMITS.listLength) {
    return Array.from({ length: Number(extent.value) }, (_, index) =>
      readMember(lowering, list, scalar(constant(index))),
    );
  }
  return lowering.refuse(
    `Expected a short array of fixed length, but this is ${describe(list)}.`,
    'Use an array literal, or name each element.',
  );
}

export function isList(lowering: Lowering, value: Value): boolean {
  return value.kind === 'record'
    ? value.isList
    : value.kind === 'hostObject' && isHostList(lowering, value);
}

export function entriesOf(lowering: Lowering, object: Value): [string, Value][] {
  if (object.kind === 'record') return [...object.fields];
  if (object.kind === 'hostObject') return hostEntries(lowering, object);
  if (object.kind === 'builtin' && object.fields) {
    return object.fields.names.map((name) => [name, object.member!(name)!]);
  }
  return lowering.refuse(
    `Expected an object, but this is ${describe(object)}.`,
    'Name each field.',
  );
}

export function constantKey(key: Value): string | undefined {
  if (key.kind === 'text') return key.text;
  return key.kind === 'scalar' && key.expression.kind === 'constant'
    ? String(key.expression.value)
    : undefined;
}

function namedMember(lowering: Lowering, object: Value, name: string): Value | undefined {
  const method =
    (object.kind === 'array' || isList(lowering, object)) && arrayMethod(lowering, object, name);
  if (method) return method;
  switch (object.kind) {
    case 'array':
      return name === 'length' ? scalar(object.extents[0]) : undefined;
    case 'record':
      if (object.isList && name === 'length') return scalar(constant(object.fields.size));
      if (name in (object.isList ? Array : Object).prototype) return object.fields.get(name);
      if (!object.fields.has(name)) lowering.copiesOf(object.isList).noteMissing(name);
      return object.fields.get(name) ?? { ...UNDEFINED, description: `the missing field ${name}` };
    case 'hostObject':
      return hostProperty(lowering, object, name);
    case 'hostFunction':
      return hostProperty(lowering, { ...object, kind: 'hostObject' }, name);
    case 'builtin':
      return object.member?.(name);
    default:
      return undefined;
  }
}

function writeField(lowering: Lowering, record: RecordValue, name: string, value: Value): void {
  const field = record.fields.get(name);
  if (field?.kind !== 'scalar') {
    lowering.refuse(
      field
        ? `A kernel cannot replace the field ${name}, which holds ${describe(field)}.`
        : `A kernel cannot add the field ${name} to ${describe(record)}.`,
      'Give the literal all its fields, and assign only to numbers and booleans.',
    );
  }
  record.changedAt ??= lowering.builder.span;
  copyInto(lowering, field, value, `The field ${name}`);
}

function readChosenElement(lowering: Lowering, list: Value, subscript: Expression): Value {
  const elements = elementsOf(lowering, list);
  const result = new Cell(lowering, 'The element');
  choose(lowering, elements.length, subscript, (index) => result.assign(elements[index]));
  return result.close();
}

/** Builds each case of a run-time index into a list, as a binary search. */
function choose(
  lowering: Lowering,
  length: number,
  subscript: Expression,
  build: (index: number) => void,
): void {
  const index = checkedIndex(lowering, 'a plain array', subscript, constant(length));
  const search = (from: number, to: number): void => {
    if (to - from === 1) return build(from);
    const middle = (from + to) >> 1;
    lowering.builder.branch(
      apply('lt', 'bool', index, constant(middle)),
      () => search(from, middle),
      () => search(middle, to),
    );
  };
  lowering.spend(length);
  if (length > 0) search(0, length);
}
