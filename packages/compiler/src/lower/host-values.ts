/** Turns captured host values into lowering's values. */
import { arrayViewOf, type ArrayView } from '../capture/array-view';
import { constant, product, read } from '../ir/build';
import { fold } from '../ir/fold';
import type { Expression, Slot } from '../ir/nodes';
import * as library from '../kernel-library';
import { HALF } from '../kernel-library/half';
import { PackedArray } from '../kernel-library/packed-array';
import { LIMITS } from '../limits';
import { builtinFor } from './builtins';
import type { Lowering } from './context';
import { packedArray } from './packed-arrays';
import {
  NULL,
  scalar,
  type ArrayValue,
  type HostObject,
  type RecordValue,
  type Value,
} from './values';

const LIBRARY = new Set<unknown>([...Object.values(library), HALF]);

export function hostValue(lowering: Lowering, slot: Slot, name: string): Value {
  let value = lowering.hostValues.get(slot);
  if (!value) lowering.hostValues.set(slot, (value = classify(lowering, slot, name)));
  return value;
}

export function hostProperty(lowering: Lowering, owner: HostObject, key: string): Value {
  const slot = lowering.captures.read('property', owner.slot, key);
  if (key === 'length' && isHostList(lowering, owner)) {
    return scalar(constant(lowering.captures.pin(slot) as number));
  }
  // A compiled import reads `module_1.name`, where the user wrote only the name.
  const isModule = (lowering.captures.values[owner.slot] as { __esModule?: boolean }).__esModule;
  return hostValue(lowering, slot, isModule ? key : `${owner.name}.${key}`);
}

export function isHostList(lowering: Lowering, value: HostObject): boolean {
  return Array.isArray(lowering.captures.values[value.slot]);
}

export function hostEntries(lowering: Lowering, object: HostObject): [string, Value][] {
  const { captures } = lowering;
  const keys = JSON.parse(captures.pin(captures.read('keys', object.slot)) as string) as string[];
  if (keys.length > LIMITS.listLength) {
    lowering.refuse(
      `${object.name} has ${keys.length} entries, past the limit of ${LIMITS.listLength} for plain arrays and objects.`,
      'Put the data in a typed array, for example with Float64Array.from().',
    );
  }
  const isDense = (): boolean =>
    keys.length === captures.pin(captures.read('property', object.slot, 'length')) &&
    keys.every((key, index) => key === String(index));
  if (isHostList(lowering, object) && !isDense()) {
    lowering.refuse(`${object.name} has holes or named properties.`, 'Use a typed array.');
  }
  return keys.map((key) => [key, hostProperty(lowering, object, key)]);
}

/** The object's entries, all the way down, as a record that must not be changed. */
export function copyOfHostObject(lowering: Lowering, object: HostObject, depth = 0): RecordValue {
  if (depth > 16) {
    lowering.refuse(
      `${object.name} is cyclic or too deep to copy.`,
      'Read only the fields you need.',
    );
  }
  const entries = hostEntries(lowering, object).map(([key, value]): [string, Value] => [
    key,
    value.kind === 'hostObject' ? copyOfHostObject(lowering, value, depth + 1) : value,
  ]);
  lowering.spend(entries.length);
  const isList = isHostList(lowering, object);
  lowering.copiesOf(isList).noteCopy(object.slot);
  return {
    kind: 'record',
    isList,
    fields: new Map(entries),
    fresh: false,
    overwritable: false,
    copied: true,
  };
}

/** A value made of constants and captured numbers, on which the compiled code then depends. */
export function knownNumber(
  lowering: Lowering,
  expression: Expression,
  budget = { nodes: 200 },
): number | undefined {
  if (expression.type !== 'number' || budget.nodes-- <= 0) return undefined;
  if (expression.kind === 'constant') return expression.value as number;
  if (expression.kind === 'read') {
    const { input } = expression.variable;
    if (input?.kind === 'captured') return lowering.captures.pin(input.slot) as number;
    const definition = lowering.builder.definitions.get(expression.variable);
    return definition && knownNumber(lowering, definition, budget);
  }
  const operands = expression.operands.map((operand) => knownNumber(lowering, operand, budget));
  if (operands.includes(undefined)) return undefined;
  return fold(
    expression.operator,
    (operands as number[]).map((value) => constant(value)),
  )?.value as number | undefined;
}

function classify(lowering: Lowering, slot: Slot, name: string): Value {
  const { captures, builder } = lowering;
  const value = captures.values[slot];
  const builtin = builtinFor(lowering, value);
  if (builtin) {
    captures.pin(slot);
    return builtin;
  }
  if (LIBRARY.has(value)) captures.markAsLibrary(slot);
  if (value instanceof PackedArray)
    return packedArray(lowering, { kind: 'hostObject', slot, name });
  switch (typeof value) {
    case 'number':
    case 'boolean':
    case 'bigint': {
      const known = constant(value);
      if (captures.isFixed(slot) || name === 'NaN' || name === 'Infinity') {
        captures.pin(slot);
        return scalar(known);
      }
      return scalar(read(builder.input(name, known.type, { kind: 'captured', slot })));
    }
    case 'string':
      return { kind: 'text', text: value };
    case 'function':
      return { kind: 'hostFunction', slot, name };
    case 'object': {
      if (value === null) return NULL;
      const view = arrayViewOf(value);
      // A local accessor is its own memory, however many names lead to it.
      const first = view?.space === 'local' ? captures.firstSlotOf(slot) : slot;
      if (first !== slot) return hostValue(lowering, first, name);
      return view ? arrayValue(lowering, slot, name, view) : { kind: 'hostObject', slot, name };
    }
    default: {
      const description = name === 'undefined' ? name : `${name}, which is ${String(value)}`;
      return { kind: 'absent', description, is: value === undefined ? 'undefined' : 'unknown' };
    }
  }
}

function arrayValue(lowering: Lowering, slot: Slot, name: string, view: ArrayView): ArrayValue {
  const { builder } = lowering;
  const { element, space, writable } = view;
  const local = space === 'local';
  if (local && !lowering.isNdRange) {
    lowering.refuse(
      `The local accessor ${name} is used in a kernel that has no work-groups.`,
      'Launch the kernel over sycl.ndRange(global, local).',
      'kernel_argument',
    );
  }
  const length = local ? product(view.extents) : undefined;
  const size = (kind: 'extent' | 'stride', known: number, dimension: number): Expression =>
    local || (kind === 'stride' && dimension === view.extents.length - 1)
      ? constant(known)
      : read(builder.input(`${name}_${kind}`, 'number', { kind, slot, dimension }));
  return {
    kind: 'array',
    array: builder.array({ name, element, space, slot, length }),
    extents: view.extents.map((extent, dimension) => size('extent', extent, dimension)),
    strides: view.strides.map((stride, dimension) => size('stride', stride, dimension)),
    subscripts: [],
    writable,
  };
}
