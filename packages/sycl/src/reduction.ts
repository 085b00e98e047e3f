import {
  arrayViewOf,
  product,
  REDUCTION_OPERATORS,
  type ReductionOperator,
  type ReductionRequest,
} from '@tsycl/compiler';
import type { Array1 } from './arrays';
import { asElement, checkOptions, ensure, show } from './checks';
import type { Handler } from './handler';

/** What a kernel gets for each reduction. */
export interface Reducer<E = number> {
  combine(value: E): void;
}

/** What a reduction starts from. */
export interface ReductionOptions<E = number> {
  /** Start from the identity. Otherwise the variable's earlier value takes part. */
  initializeToIdentity?: boolean;
  /** Of a combiner that is a function. It can do without, unless `initializeToIdentity` is set. */
  identity?: E;
}

type Combiner<E> = ReductionOperator | ((a: E, b: E) => E);

/** Goes to `parallelFor`, between the range and the kernel. */
export class Reduction<E = number> {
  /** Carries the type of the kernel's reducer. */
  declare readonly reducer?: Reducer<E>;
  /** @internal */
  readonly request: ReductionRequest;

  /** @internal */
  constructor(request: ReductionRequest) {
    this.request = request;
  }
}

/** Combines the values that work-items give into `variable`, an array of one element. */
export function reduction<E extends number | bigint>(
  variable: Array1<E>,
  handler: Handler,
  combiner: NoInfer<Combiner<E>>,
  options?: NoInfer<ReductionOptions<E>>,
): Reduction<E>;
export function reduction<E extends number | bigint>(
  variable: Array1<E>,
  combiner: NoInfer<Combiner<E>>,
  options?: NoInfer<ReductionOptions<E>>,
): Reduction<E>;
export function reduction(variable: object, ...rest: unknown[]): Reduction<unknown> {
  const afterHandler = typeof rest[0] === 'object' ? rest.slice(1) : rest;
  const [combiner, options = {}] = afterHandler as [
    Combiner<never>,
    ReductionOptions<number | bigint>?,
  ];
  checkOptions(options, { initializeToIdentity: 'boolean', identity: 'any' }, 'a reduction');
  const { identity, initializeToIdentity = false } = options;
  const view = arrayViewOf(variable);
  ensure(
    view?.space === 'global' && view.extents.length === 1 && product(view.extents) === 1,
    () =>
      `A reduction needs a buffer or an array of exactly one element, not ${view ? `one of range ${show(view.extents)}` : show(variable)}.`,
  );
  ensure(
    view.writable,
    "The variable of a reduction is an accessor with the mode 'read'.",
    'accessor',
  );
  if (identity !== undefined) asElement(view.element, identity, 'identity');
  if (typeof combiner === 'function') {
    ensure(
      !initializeToIdentity || identity !== undefined,
      'initializeToIdentity needs the option `identity` when the combiner is a function.',
    );
  } else {
    ensure(
      REDUCTION_OPERATORS.includes(combiner),
      () =>
        `A combiner is a function or one of ${REDUCTION_OPERATORS.join(', ')}, not ${show(combiner)}.`,
    );
    ensure(
      !combiner.startsWith('bit') || !view.element.name.startsWith('f'),
      `${combiner} needs a variable of integers.`,
    );
    ensure(identity === undefined, `${combiner} has an identity of its own.`);
  }
  return new Reduction({ variable, combiner, identity, initializeToIdentity });
}
