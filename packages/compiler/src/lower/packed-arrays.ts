/** Arrays of structs and of f16s. Each type of field is reached through its own view of the bytes. */
import { constant, read } from '../ir/build';
import { ELEMENTS, type Element } from '../ir/elements';
import type { ArrayVariable, Expression } from '../ir/nodes';
import { bytesOf, type Layout } from '../kernel-library/packed-array';
import { checkedIndex, refuseIfReadOnly, sourceTypeOf } from './arrays';
import { callValue } from './calls';
import type { Lowering } from './context';
import { hostProperty } from './host-values';
import { readMember } from './members';
import { apply, forStore, toNumber } from './operators';
import { scalar, UNDEFINED } from './values';
import type { ArrayValue, Builtin, HostObject, Text, Value } from './values';

/** A field or an element: its layout, the element's index, and its offset in bytes within that. */
type Place = readonly [layout: Layout, index: Expression, offset: number];

export function packedArray(lowering: Lowering, host: HostObject): Builtin {
  const { builder } = lowering;
  const { name } = host;
  const whole = JSON.parse((hostProperty(lowering, host, 'layoutText') as Text).text) as Layout;
  const data = hostProperty(lowering, host, 'data') as ArrayValue;
  const stride = constant(bytesOf(whole) / data.array.element.bytes);
  const length = apply('trunc', 'number', apply('div', 'number', data.extents[0], stride));
  const views = new Map<Element, ArrayVariable>([[data.array.element, data.array]]);

  function viewFor(element: Element): ArrayVariable {
    const { space, slot } = data.array;
    if (space === 'local') {
      if (element.Array === data.array.element.Array) return data.array;
      lowering.refuse(
        `${name} is in local memory, where all fields of a struct must have one type.`,
        'Use a local accessor for each type of field.',
      );
    }
    if (!views.has(element)) views.set(element, builder.array({ name, element, space, slot }));
    return views.get(element)!;
  }

  function addressOf(element: Element, index: Expression, offset: number) {
    const first = apply('mul', 'number', index, constant(bytesOf(whole) / element.bytes));
    const within = constant(offset / element.bytes);
    return { array: viewFor(element), index: apply('add', 'number', first, within) };
  }

  function convertHalf(direction: 'encode' | 'decode', value: Value): Value {
    const half = hostProperty(lowering, host, 'half') as HostObject;
    const operand = scalar(toNumber(lowering, value));
    return callValue(lowering, hostProperty(lowering, half, direction), [operand]);
  }

  function load([layout, index, offset]: Place): Value {
    if (typeof layout === 'string') {
      const element = ELEMENTS[layout];
      const target = builder.variable(name, sourceTypeOf(element));
      builder.emit({ kind: 'load', target, ...addressOf(element, index, offset) });
      return layout === 'f16' ? convertHalf('decode', scalar(read(target))) : scalar(read(target));
    }
    const places = new Map(
      layout.fields.map(([key, at, field]): [string, Place] => [key, [field, index, offset + at]]),
    );
    const write = (key: string, value: Value): void =>
      store(
        places.get(key) ??
          lowering.refuse(
            `The elements of ${name} have no field ${key}.`,
            'Declare it in the struct.',
          ),
        value,
      );
    return {
      kind: 'builtin',
      name: `an element of ${name}`,
      member: (key) =>
        places.has(key)
          ? load(places.get(key)!)
          : { ...UNDEFINED, description: `the missing field ${key}` },
      fields: { names: [...places.keys()], write },
    };
  }

  function store([layout, index, offset]: Place, value: Value): void {
    refuseIfReadOnly(lowering, data);
    if (typeof layout !== 'string') {
      for (const [key, at, field] of layout.fields) {
        store(
          [field, index, offset + at],
          readMember(lowering, value, { kind: 'text', text: key }),
        );
      }
      return;
    }
    const element = ELEMENTS[layout];
    const stored = forStore(
      lowering,
      element,
      layout === 'f16' ? convertHalf('encode', value) : value,
    );
    builder.emit({ kind: 'store', ...addressOf(element, index, offset), value: stored });
  }

  const placeOf = (subscript: Expression): Place => [
    whole,
    checkedIndex(lowering, name, subscript, length),
    0,
  ];
  const members = new Map<string, Value>([
    ['length', scalar(length)],
    ['data', data],
  ]);
  return {
    kind: 'builtin',
    name: `the array ${name}`,
    member: (key) => members.get(key),
    elements: {
      length,
      read: (subscript) => load(placeOf(subscript)),
      write: (subscript, value) => store(placeOf(subscript), value),
    },
  };
}
