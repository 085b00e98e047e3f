import { inspect } from 'node:util';
import { SyclError, type ErrorCode } from '@tsycl/runtime';

/** HSA's `hsa_status_t` values, without the prefix `HSA_STATUS_ERROR_`. */
export enum Status {
  MEMORY_FAULT = 43,
  ERROR = 0x1000,
  INVALID_ARGUMENT = 0x1001,
  INVALID_ALLOCATION = 0x1003,
  INVALID_AGENT = 0x1004,
  INVALID_SIGNAL = 0x1006,
  INVALID_QUEUE = 0x1007,
  OUT_OF_RESOURCES = 0x1008,
  INVALID_PACKET_FORMAT = 0x1009,
  INCOMPATIBLE_ARGUMENTS = 0x100d,
  INVALID_CODE_OBJECT = 0x1010,
  INVALID_EXECUTABLE = 0x1011,
  FROZEN_EXECUTABLE = 0x1012,
  INVALID_SYMBOL_NAME = 0x1013,
  VARIABLE_ALREADY_DEFINED = 0x1014,
  EXCEPTION = 0x1016,
  INVALID_FILE = 0x1020,
}

const CODES: Partial<Record<Status, ErrorCode>> = {
  [Status.MEMORY_FAULT]: 'kernel',
  [Status.EXCEPTION]: 'kernel',
  [Status.ERROR]: 'runtime',
  [Status.OUT_OF_RESOURCES]: 'memory_allocation',
};

/** An error with HSA's status code. */
export class HsaError extends SyclError {
  override name = 'HsaError';

  constructor(
    readonly status: Status,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(CODES[status] ?? 'invalid', message, options);
  }
}

/** @internal */
export function check(
  condition: unknown,
  status: Status,
  message: string | (() => string),
): asserts condition {
  if (!condition) throw new HsaError(status, typeof message === 'string' ? message : message());
}

/**
 * Gives what `action` throws a status, unless it has one.
 * @internal
 */
export function withStatus<T>(status: Status, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw toHsaError(error, status);
  }
}

/** @internal */
export function toHsaError(cause: unknown, status: Status): HsaError {
  if (cause instanceof HsaError) return cause;
  return new HsaError(status, (cause as Error | undefined)?.message ?? inspect(cause), { cause });
}

/** @internal */
export function hex(value: bigint | number): string {
  return `0x${value.toString(16)}`;
}
