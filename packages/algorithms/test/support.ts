import * as sycl from 'tsycl';
import { describeEachBackend } from '../../../test/support/devices';

export function describeEachQueue(define: (queue: () => sycl.Queue, device: sycl.Device) => void) {
  describeEachBackend((device) => {
    let q: sycl.Queue;
    beforeAll(() => void (q = new sycl.Queue({ device })));
    afterAll(() => q.dispose());
    define(() => q, device);
  });
}

/** Elements with pseudo-random bits, which for floats include NaNs of both signs. */
export function randomBits<T extends sycl.TypedArray>(Type: new (n: number) => T, n: number): T {
  const array = new Type(n);
  const bytes = new Uint8Array(array.buffer);
  for (let i = 0, state = n + 1; i < bytes.length; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    bytes[i] = state >>> 24;
  }
  return array;
}

/** Small whole numbers, whose sums are exact in any type and order. */
export function smallNumbers<T extends sycl.TypedArray>(
  Type: new (a: Int8Array) => T,
  n: number,
): T {
  return new Type(randomBits(Int8Array, n).map((value) => value >> 4));
}

/** Jest's own comparison takes seconds on long arrays. */
export function expectSame(actual: ArrayLike<unknown>, expected: ArrayLike<unknown>): void {
  expect(actual.length).toBe(expected.length);
  let i = 0;
  while (i < actual.length && Object.is(actual[i], expected[i])) i++;
  expect({ i, value: actual[i] }).toEqual({ i, value: expected[i] });
}
