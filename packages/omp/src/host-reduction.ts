import {
  elementOfArray,
  type Element,
  type ReductionOperator,
  type ReductionRequest,
  type TypedArray,
} from '@tsycl/compiler';
import type { Reducer } from '@tsycl/sycl';
import { builtInCombiner, ensure } from '@tsycl/sycl/internal';

// BigInts go through the same code, with the same operators.
type Combine = (a: number, b: number) => number;

const IDENTITIES: Record<ReductionOperator, number> = {
  plus: 0,
  multiplies: 1,
  minimum: Infinity,
  maximum: -Infinity,
  bitAnd: -1,
  bitOr: 0,
  bitXor: 0,
  logicalAnd: 1,
  logicalOr: 0,
};

/** A reduction of a loop on the host, with the conversions that a device makes. */
export class HostReduction implements Reducer {
  private readonly element: Element;
  private readonly cell: TypedArray;
  private readonly combiner: Combine;
  private total?: number;

  constructor(private readonly request: ReductionRequest) {
    const { variable, combiner, identity } = request;
    const element = elementOfArray(variable);
    ensure(element, 'On the host, the variable of a reduction must be a typed array.');
    this.element = element;
    this.cell = new element.Array(1);
    if (typeof combiner === 'function') {
      this.combiner = combiner as Combine;
      if (identity !== undefined) this.total = this.asElement(identity as number);
    } else {
      // Clamping would turn the -1 that has every bit set into 0.
      const neutral =
        combiner === 'bitAnd' && element.name === 'clamped' ? 255 : IDENTITIES[combiner];
      this.combiner = builtInCombiner(combiner, this.cell) as Combine;
      this.total = this.ownValue(Number.isFinite(neutral) ? neutral : this.extreme(neutral));
    }
  }

  combine(value: number): void {
    const { combiner } = this.request;
    const logical = combiner === 'logicalAnd' || combiner === 'logicalOr';
    const operand = logical ? this.ownValue(Number(!!value)) : this.asElement(value);
    const next = this.total === undefined ? operand : this.combiner(this.total, operand);
    // A long run of f32 additions would stall at 2^24.
    this.total = combiner === 'plus' && this.element.name === 'f32' ? next : this.ownValue(next);
  }

  store(): void {
    const variable = this.request.variable as Float64Array;
    if (!this.request.initializeToIdentity) this.combine(variable[0]);
    variable[0] = this.total!;
  }

  /** The greatest value of the type for Infinity, and the least for -Infinity. */
  private extreme(infinity: number): number {
    const { limits, name } = this.element;
    const wide = { i64: [-(2n ** 63n), 2n ** 63n - 1n], u64: [0n, 2n ** 64n - 1n] };
    const range = name === 'i64' || name === 'u64' ? wide[name] : limits;
    return (range?.[infinity > 0 ? 1 : 0] ?? infinity) as number;
  }

  private ownValue(value: number): number {
    return this.asElement(typeof this.cell[0] === 'bigint' ? (BigInt(value) as never) : value);
  }

  private asElement(value: number): number {
    this.cell[0] = value;
    return this.cell[0] as number;
  }
}
