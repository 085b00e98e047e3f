/** The operators that reductions and group algorithms take by name. */
import type { Operator } from '../ir/nodes';

/** The built-in combiners, named after SYCL's function objects. */
export type ReductionOperator =
  | 'plus'
  | 'multiplies'
  | 'minimum'
  | 'maximum'
  | 'bitAnd'
  | 'bitOr'
  | 'bitXor'
  | 'logicalAnd'
  | 'logicalOr';

/** `native` is the operator's symbol, where JavaScript and C have the same one. */
export const COMBINERS = {
  plus: { operator: 'add', native: '+', identity: 0 },
  multiplies: { operator: 'mul', native: '*', identity: 1 },
  minimum: { operator: 'min', native: undefined, identity: Infinity },
  maximum: { operator: 'max', native: undefined, identity: -Infinity },
  bitAnd: { operator: 'bitAnd', native: '&', identity: -1 },
  bitOr: { operator: 'bitOr', native: '|', identity: 0 },
  bitXor: { operator: 'bitXor', native: '^', identity: 0 },
  logicalAnd: { operator: 'and', native: undefined, identity: 1 },
  logicalOr: { operator: 'or', native: undefined, identity: 0 },
} satisfies Record<ReductionOperator, { operator: Operator; native?: string; identity: number }>;

export const REDUCTION_OPERATORS = Object.keys(COMBINERS) as readonly ReductionOperator[];

export type BuiltInCombiner = (typeof COMBINERS)[ReductionOperator];
