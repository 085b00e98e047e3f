import { CompileError } from '@tsycl/compiler';
import { UrError, UrResult } from '@tsycl/ur';

/** SYCL's `errc`. */
export type ErrorCode =
  | 'runtime'
  | 'kernel'
  | 'accessor'
  | 'nd_range'
  | 'event'
  | 'kernel_argument'
  | 'build'
  | 'invalid'
  | 'memory_allocation'
  | 'platform'
  | 'profiling'
  | 'feature_not_supported'
  | 'kernel_not_supported'
  | 'backend_mismatch';

/** Every error of tsycl. Its `code` is SYCL's `errc`. */
export class SyclError extends Error {
  override name = 'SyclError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}

/** A work-item failed. Ids have one entry for each dimension of the kernel's range. */
export class KernelFault extends SyclError {
  override name = 'KernelFault';
  readonly file: string;
  readonly line: number;
  readonly globalId: readonly number[];
  readonly localId: readonly number[];
  /** The array's name, for an index out of bounds. */
  readonly array?: string;
  readonly index?: number;
  readonly length?: number;
  /** The function that holds the assert or the `throw` that failed. */
  readonly function?: string;
  /** The assert's condition as it was written, or the message of the `throw`. */
  readonly expression?: string;

  constructor(message: string, details: Omit<KernelFault, keyof SyclError>) {
    super('kernel', message);
    this.file = details.file;
    this.line = details.line;
    this.globalId = details.globalId;
    this.localId = details.localId;
    this.array = details.array;
    this.index = details.index;
    this.length = details.length;
    this.function = details.function;
    this.expression = details.expression;
  }
}

const CODES_OF_RESULTS = new Map<UrResult, ErrorCode>([
  [UrResult.ERROR_OUT_OF_DEVICE_MEMORY, 'memory_allocation'],
  [UrResult.ERROR_OUT_OF_HOST_MEMORY, 'memory_allocation'],
  [UrResult.ERROR_UNSUPPORTED_SIZE, 'memory_allocation'],
  [UrResult.ERROR_PROGRAM_BUILD_FAILURE, 'build'],
  [UrResult.ERROR_PROGRAM_LINK_FAILURE, 'build'],
  [UrResult.ERROR_INVALID_BINARY, 'build'],
  [UrResult.ERROR_INVALID_WORK_GROUP_SIZE, 'nd_range'],
  [UrResult.ERROR_INVALID_WORK_DIMENSION, 'nd_range'],
  [UrResult.ERROR_INVALID_KERNEL_ARGUMENT_INDEX, 'kernel_argument'],
  [UrResult.ERROR_INVALID_KERNEL_ARGUMENT_SIZE, 'kernel_argument'],
  [UrResult.ERROR_UNSUPPORTED_FEATURE, 'feature_not_supported'],
  [UrResult.ERROR_INVALID_VALUE, 'invalid'],
]);

const LOST = 'The device was lost, with the data on it, and works again only in a new process: ';

/** An adapter's or the compiler's error as a SyclError. Any other error is left as it is. */
export function toUserError(error: unknown): unknown {
  if (error instanceof CompileError) return new SyclError(error.code, error.message);
  // An adapter may have been built against another copy of this package.
  if ((error as Error | undefined)?.name !== UrError.name) return error;
  const { result, message } = error as UrError;
  const code = CODES_OF_RESULTS.get(result) ?? 'runtime';
  const lost = result === UrResult.ERROR_DEVICE_LOST ? LOST : '';
  return new SyclError(code, `${lost}${message} [${UrResult[result] ?? result}]`, { cause: error });
}

export function withUserErrors<T>(action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw toUserError(error);
  }
}
