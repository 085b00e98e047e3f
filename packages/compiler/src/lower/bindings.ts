/** Names and destructuring patterns: reading, declaring and assigning them. */
import type { ArrayPattern, Identifier, ObjectPattern, Pattern } from 'acorn';
import { constant } from '../ir/build';
import type { Binding } from '../parse/bindings';
import { Cell, keep, newList, newRecord } from './cells';
import type { Lowering } from './context';
import { lowerExpression, lowerKey, lowerReference } from './expressions';
import { hostValue } from './host-values';
import { constantKey, elementsOf, entriesOf, isList, readMember, writeMember } from './members';
import { refuseTest, toScalar } from './operators';
import { describe, scalar, type Value } from './values';

export type BindMode = 'declare' | 'parameter' | 'assign';

export function readName(lowering: Lowering, identifier: Identifier): Value {
  const { frame, captures } = lowering;
  const { name } = identifier;
  const binding = frame.source.bindings.of.get(identifier);
  if (!binding) return hostValue(lowering, captures.read('variable', frame.slot, name), name);
  const found = frame.lookUp(binding);
  const value = found?.kind === 'cell' ? found.value : found;
  if (!value) {
    lowering.refuse(
      `${name} may be read before it has a value.`,
      'Give it one where it is declared.',
    );
  }
  return binding.assignedInClosure ? keep(lowering, value, name) : value;
}

export function bindPattern(
  lowering: Lowering,
  pattern: Pattern,
  value: Value,
  mode: BindMode,
): void {
  lowering.at(pattern, () => {
    switch (pattern.type) {
      case 'Identifier':
        return bindName(lowering, pattern, value, mode);
      case 'AssignmentPattern': {
        if (value.kind === 'absent' && value.is === 'unknown') {
          refuseTest(lowering, 'A default value', value);
        }
        const missing = value.kind === 'absent' && value.is === 'undefined';
        const chosen = missing ? lowerExpression(lowering, pattern.right) : value;
        return bindPattern(lowering, pattern.left, chosen, mode);
      }
      case 'MemberExpression': {
        const held = keep(lowering, value);
        const [object, key] = lowerReference(lowering, pattern);
        return writeMember(lowering, object, key, held);
      }
      case 'ArrayPattern':
        return bindElements(lowering, pattern, keepWhole(lowering, value, mode), mode);
      case 'ObjectPattern':
        return bindProperties(lowering, pattern, keepWhole(lowering, value, mode), mode);
      case 'RestElement':
        return bindPattern(lowering, pattern.argument, value, mode);
    }
  });
}

/** Gives a name its first value. */
export function define(lowering: Lowering, binding: Binding, value: Value): void {
  if (value.kind === 'closure') value.name ??= binding.name;
  if (!binding.reassigned && !binding.hoisted) {
    if (value.kind === 'array' && value.array.space === 'private') {
      Object.assign(value.array, { name: value.array.name.replace(/^\w+Array$/, binding.name) });
    }
    const kept = keep(lowering, value, binding.name);
    noteName(lowering, binding, () => kept);
    return lowering.frame.define(binding, kept);
  }
  const cell = new Cell(lowering, binding.name);
  noteName(lowering, binding, () => cell.storage);
  cell.assign(value);
  lowering.frame.define(binding, cell);
}

function noteName(lowering: Lowering, { name }: Binding, held: () => Value | undefined): void {
  const { functionName, shownAs } = lowering.frame;
  if (!shownAs) lowering.names.push({ name, functionName, held });
}

function bindName(lowering: Lowering, identifier: Identifier, value: Value, mode: BindMode): void {
  const { frame } = lowering;
  const binding = frame.source.bindings.of.get(identifier);
  if (!binding) {
    lowering.refuse(
      `A kernel cannot assign to the captured variable ${identifier.name}: its work-items run at the same time.`,
      'Put the value in a typed array or a Buffer, or use sycl.reduction.',
    );
  }
  if (
    mode === 'parameter' &&
    value.kind === 'record' &&
    value.overwritable &&
    !binding.reassigned &&
    !binding.usedInClosure
  ) {
    // The callee cannot reassign its caller's variable, so it may share that variable's storage.
    return frame.define(binding, value);
  }
  if (mode !== 'assign' && !binding.hoisted) return define(lowering, binding, value);
  const cell = frame.lookUp(binding);
  if (binding.constant || cell?.kind !== 'cell') {
    lowering.refuse(`${identifier.name} cannot be assigned here.`, 'Declare it first, with `let`.');
  }
  if (value.kind === 'absent') toScalar(lowering, value);
  cell.assign(value);
}

/** Assigning to one target must not change what the later ones get. */
function keepWhole(lowering: Lowering, value: Value, mode: BindMode): Value {
  return mode === 'assign' ? keep(lowering, value) : value;
}

function bindElements(
  lowering: Lowering,
  pattern: ArrayPattern,
  list: Value,
  mode: BindMode,
): void {
  // Anything else is not iterable, or is iterated by code that a kernel cannot run.
  const indexed = list.kind === 'array' || (list.kind === 'builtin' && list.elements);
  if (!indexed && !isList(lowering, list)) {
    lowering.refuse(
      `Expected an array, but this is ${describe(list)}.`,
      'Use a plain or typed array.',
    );
  }
  pattern.elements.forEach((element, index) => {
    if (!element) return;
    const value =
      element.type === 'RestElement'
        ? newList(lowering, elementsOf(lowering, list).slice(index))
        : readMember(lowering, list, scalar(constant(index)));
    bindPattern(lowering, element, value, mode);
  });
}

function bindProperties(
  lowering: Lowering,
  pattern: ObjectPattern,
  object: Value,
  mode: BindMode,
): void {
  const taken = new Set<string | undefined>();
  const keys = pattern.properties.map((each) =>
    each.type === 'Property' && !each.computed && each.key.type === 'Identifier'
      ? each.key.name
      : undefined,
  );
  // A field that is taken twice has two names, so a copy cannot stand in for it.
  if (keys.some((key, k) => k !== keys.indexOf(key) || (key === undefined && keys.length > 1))) {
    object = keep(lowering, object);
  }
  for (const property of pattern.properties) {
    if (property.type === 'RestElement') {
      const rest = entriesOf(lowering, object).filter(([key]) => !taken.has(key));
      bindPattern(lowering, property, newRecord(lowering, false, rest), mode);
    } else {
      const key = lowerKey(lowering, property.key, property.computed);
      taken.add(constantKey(key));
      bindPattern(lowering, property.value, readMember(lowering, object, key), mode);
    }
  }
}
