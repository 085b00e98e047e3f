import assert from 'node:assert';
import * as sycl from '@tsycl/sycl';

// Under jest each use of a global is slow, which shows over a million elements.
const { is } = Object;

/** Defines one test. On a device that lacks one of `needs` it is skipped, and must be refused. */
export type Test = (title: string, run: (q: sycl.Queue) => unknown, needs?: sycl.Aspect[]) => void;
export type Suite = (test: Test) => void;

/** Equal element by element. NaN equals NaN, and -0 differs from 0. */
export function same(
  actual: Iterable<unknown>,
  expected: Iterable<unknown>,
  tolerance = 0,
  subject = 'the result',
): void {
  const [got, wanted] = [[...actual], [...expected]];
  assert.strictEqual(got.length, wanted.length, `${subject} has the wrong length`);
  const wrong = wanted.findIndex(
    (value, k) => !is(value, got[k]) && !isClose(got[k], value, tolerance),
  );
  assert.ok(
    wrong < 0,
    `element ${wrong} of ${subject} is ${show(got[wrong])}, not ${show(wanted[wrong])}`,
  );
}

/** Runs the kernel on the device and as plain JavaScript, on separate copies of the arrays. */
export async function agrees<Arrays extends Record<string, sycl.TypedArray>>(
  q: sycl.Queue,
  count: number,
  arrays: Arrays,
  makeKernel: (arrays: Arrays) => (i: number) => unknown,
  tolerance = 0,
): Promise<void> {
  const copies = Object.fromEntries(
    Object.entries(arrays).map(([name, array]) => [name, array.slice()]),
  );
  const onHost = makeKernel(copies as Arrays);
  for (let i = 0; i < count; i++) onHost(i);
  await q.parallelFor(count, makeKernel(arrays));
  for (const name of Object.keys(arrays)) same(arrays[name], copies[name], tolerance, name);
}

/** Checks that the action throws or rejects with a SyclError, and returns the error. */
export async function fails(
  action: () => unknown,
  code: sycl.ErrorCode,
  message: RegExp,
): Promise<sycl.SyclError> {
  try {
    await action();
  } catch (error) {
    assert.ok(error instanceof sycl.SyclError, `expected a SyclError, got ${String(error)}`);
    assert.match(error.message, message);
    assert.strictEqual(error.code, code);
    return error;
  }
  assert.fail(`expected the error ${code}`);
}

export function sequence<T>(length: number, at: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => at(index));
}

/** Every pairing of the values, as a list of left operands and a list of right ones. */
export function pairs<T>(values: readonly T[]): [T[], T[]] {
  return [values.flatMap((left) => values.map(() => left)), values.flatMap(() => values)];
}

/** Repeatable numbers from 0 up to 1. */
export function noise(length: number, seed = 1): number[] {
  return sequence(length, () => (seed = (seed * 48271) % 2147483647) / 2147483647);
}

function isClose(actual: unknown, expected: unknown, tolerance: number): boolean {
  if (tolerance === 0 || !Number.isFinite(expected)) return false;
  return (
    Math.abs(Number(actual) - Number(expected)) <=
    tolerance * Math.max(1, Math.abs(Number(expected)))
  );
}

function show(value: unknown): string {
  return Object.is(value, -0) ? '-0' : String(value);
}
