/** A typed array, a buffer, device memory, or an accessor or one of its rows. */
interface Elements<E> {
  [index: number]: E;
}

type Update = <E extends number | bigint>(array: Elements<E>, index: number, value: E) => E;

/** The arithmetic is also right for BigInts, which TypeScript cannot express. */
function update(combine: (old: number, value: number) => number): Update {
  return (array, index, value) => {
    const old = array[index];
    // Passing through the array converts the operand as a store does.
    array[index] = value;
    array[index] = combine(old as number, array[index] as number) as typeof old;
    return old;
  };
}

/**
 * Indivisible operations on an element of 32 or 64 bits, in global or local memory. Each returns
 * the old value, and none orders other accesses. On the host they are plain reads and writes.
 */
export const atomic = {
  add: update((a, b) => a + b),
  sub: update((a, b) => a - b),
  min: update((a, b) => (typeof a === 'number' ? Math.min(a, b) : a < b ? a : b)),
  max: update((a, b) => (typeof a === 'number' ? Math.max(a, b) : a > b ? a : b)),
  and: update((a, b) => a & b),
  or: update((a, b) => a | b),
  xor: update((a, b) => a ^ b),
  exchange: update((_, b) => b),

  load<E extends number | bigint>(array: Elements<E>, index: number): E {
    return array[index];
  },

  store<E extends number | bigint>(array: Elements<E>, index: number, value: E): void {
    array[index] = value;
  },

  /** Stores `value` if the element has the same bits as `expected`. */
  compareExchange<E extends number | bigint>(
    array: Elements<E>,
    index: number,
    expected: E,
    value: E,
  ): E {
    const old = array[index];
    array[index] = expected;
    array[index] = Object.is(array[index], old) ? value : old;
    return old;
  },

  /** Makes the item's earlier accesses happen before its later ones, for all items in `scope`. */
  fence(_scope: 'group' | 'device' = 'device'): void {},
};
