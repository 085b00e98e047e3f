import type { Span } from './ir/nodes';

/** Thrown inside the compiler for source that it cannot honour. */
export class Refusal extends Error {
  constructor(
    readonly span: Span | undefined,
    problem: string,
    readonly remedy: string,
    readonly code: CompileError['code'] = 'kernel',
  ) {
    super(problem);
  }
}

/** A refusal as the user sees it, with the place in their source. `code` is one of SYCL's errc. */
export class CompileError extends Error {
  override readonly name = 'CompileError';

  constructor(
    readonly code:
      'kernel' | 'kernel_argument' | 'kernel_not_supported' | 'accessor' | 'nd_range' | 'invalid',
    message: string,
  ) {
    super(message);
  }
}
