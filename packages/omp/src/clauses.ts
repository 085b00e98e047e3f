/** The clauses of a construct, and their checks. */
import { arrayViewOf, elementOfArray, type TypedArray } from '@tsycl/compiler';
import { regionOf, type Region } from '@tsycl/runtime';
import type { Queue } from '@tsycl/sycl';
import { checkOptions, ensure, show } from '@tsycl/sycl/internal';
import { queueFor, type DeviceId } from './devices';

type MapType = 'to' | 'from' | 'tofrom' | 'alloc' | 'release' | 'delete';

/** Map-type modifiers. Each is true for all of a construct's arrays, or lists some of them. */
export interface Modifiers {
  /** Copies, as the map type says, whatever the reference count. */
  always?: boolean | readonly TypedArray[];
  /** It is an error if the array is not mapped already. */
  present?: boolean | readonly TypedArray[];
}

/** Where a construct runs. */
export interface Placement {
  /** By default, the default device. */
  device?: DeviceId;
  /** With false, a region runs on the host and nothing is mapped. */
  if?: boolean;
}

/** The clauses of a `target` or `target data` region. */
export interface MapClauses extends Modifiers, Placement {
  to?: readonly TypedArray[];
  from?: readonly TypedArray[];
  tofrom?: readonly TypedArray[];
  alloc?: readonly TypedArray[];
}

/** The clauses of `target enter data`. */
export type EnterClauses = Omit<MapClauses, 'from' | 'tofrom'>;

/** The clauses of `target exit data`. */
export interface ExitClauses extends Modifiers, Placement {
  from?: readonly TypedArray[];
  release?: readonly TypedArray[];
  delete?: readonly TypedArray[];
}

/** The clauses of `target update`. */
export type UpdateClauses = Omit<MapClauses, 'tofrom' | 'alloc' | 'always'>;

export const STRUCTURED: readonly MapType[] = ['to', 'from', 'tofrom', 'alloc'];

/** One array of a clause. */
export interface Item {
  /** For messages, such as `to[1]`. */
  readonly name: string;
  readonly type: MapType;
  readonly region: Region;
  readonly always: boolean;
  readonly present: boolean;
}

/** `queue` is undefined for the host. Arrays with no elements are left out. */
export function readClauses(
  construct: string,
  clauses: MapClauses & ExitClauses,
  types: readonly MapType[],
  modifiers: readonly (keyof Modifiers)[] = ['always', 'present'],
): { queue?: Queue; items: Item[] } {
  const lists = [...types, ...modifiers].map((key) => [key, 'any']);
  checkOptions(clauses, { ...Object.fromEntries(lists), device: 'any', if: 'boolean' }, construct);
  const listed = types.flatMap((type) =>
    arraysOf(clauses[type], `The clause ${type} of ${construct}`).map((array, position) => ({
      array,
      type,
      name: `${type}[${position}] of ${construct}`,
    })),
  );
  const [always, present] = (['always', 'present'] as const).map((modifier) => {
    const given = clauses[modifier] ?? false;
    if (typeof given === 'boolean') return () => given;
    const subject = `The modifier ${modifier} of ${construct}`;
    const chosen = arraysOf(given, subject);
    ensure(
      chosen.every((array) => listed.some((each) => each.array === array)),
      `${subject} lists an array that is in none of its map clauses.`,
    );
    return (array: TypedArray) => chosen.includes(array);
  });
  const items = listed
    .map(({ array, type, name }) => ({
      name,
      type,
      region: regionOf(array),
      always: always(array),
      present: present(array),
    }))
    .filter(({ region }) => region.start < region.end);
  return { queue: clauses.if === false ? undefined : queueFor(clauses.device), items };
}

export function arraysOf(list: unknown = [], subject: string): readonly TypedArray[] {
  ensure(Array.isArray(list), () => `${subject} takes a list such as [x, y], not ${show(list)}.`);
  for (const array of list) {
    ensure(elementOfArray(array), () => {
      const advice = arrayViewOf(array)
        ? 'Buffers and device memory need no mapping.'
        : elementOfArray(array?.data)
          ? 'For an array of structs or f16, map its `data`.'
          : 'A captured number needs no mapping; to get one back, put it in an array of one element.';
      return `${subject} takes typed arrays, not ${show(array)}. ${advice}`;
    });
  }
  return list;
}
