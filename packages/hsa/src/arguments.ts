/** Checks of what users pass in. Each failure has the status INVALID_ARGUMENT. */
import { asType } from '@tsycl/runtime';
import { checkOptions as checkSyclOptions, show } from '@tsycl/sycl/internal';
import type { ValueType } from '@tsycl/ur';
import { check, Status, withStatus } from './status';

export function checkArgument(
  condition: unknown,
  message: string | (() => string),
): asserts condition {
  check(condition, Status.INVALID_ARGUMENT, message);
}

export const checkOptions: typeof checkSyclOptions = (options, allowed, owner) =>
  withStatus(Status.INVALID_ARGUMENT, () => checkSyclOptions(options, allowed, owner));

/** Typed arrays and DataViews would wrap a value that does not fit. */
export function fitted<T extends ValueType>(
  type: T,
  value: unknown,
  what: string,
): T extends 'i64' | 'u64' ? bigint : number {
  const converted = asType(type, value);
  checkArgument(
    converted !== undefined,
    () => `${what} must be a value of type ${type}, not ${show(value)}.`,
  );
  return converted as never;
}
