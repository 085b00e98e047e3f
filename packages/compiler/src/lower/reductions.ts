import { constant, isBig, isFloat, read } from '../ir/build';
import { ELEMENTS, type Element } from '../ir/elements';
import type { Expression, Reduction, Variable } from '../ir/nodes';
import { readElement, sourceTypeOf, writeElement } from './arrays';
import { callValue } from './calls';
import { COMBINERS, type BuiltInCombiner, type ReductionOperator } from './combiners';
import type { Lowering } from './context';
import { hostProperty } from './host-values';
import { apply, forStore, not, toCondition, toInt32, toUint32 } from './operators';
import { scalar, UNDEFINED, type ArrayValue, type HostObject, type Value } from './values';
import { objectOf } from './work-item';

/** One reduction of a launch, as the compiler reads it from the host. */
export interface ReductionRequest {
  /** An array of one element. */
  readonly variable: object;
  readonly combiner: ReductionOperator | ((a: never, b: never) => unknown);
  readonly identity?: number | bigint;
  readonly initializeToIdentity: boolean;
}

/** Builds one reduction: the reducer that the kernel gets, and then the code around the kernel. */
export class ReductionLowering {
  private readonly target: ArrayValue;
  private readonly element: Element;
  private readonly combiner: Value;
  private readonly accumulator: Variable;
  /** Without an identity, this says whether the accumulator holds a value yet. */
  private readonly filled?: Variable;
  private combinedInLoop = false;

  constructor(
    private readonly lowering: Lowering,
    private readonly request: HostObject,
  ) {
    const { builder } = lowering;
    this.target = this.field('variable') as ArrayValue;
    this.element = this.target.array.element;
    this.combiner = this.field('combiner');
    const storage = this.builtIn && this.element.limits ? wordFor(this.element) : this.element;
    this.accumulator = builder.mutableVariable('total', sourceTypeOf(storage), storage);
    if (!this.builtIn && this.field('identity').kind === 'absent') {
      this.filled = builder.mutableVariable('filled', 'number', ELEMENTS.i32);
    }
  }

  reducer(): Value {
    return objectOf('the reducer', {
      combine: ([value = UNDEFINED]) => {
        this.combinedInLoop ||= this.lowering.builder.loopDepth > 0;
        const logical = this.combiner.kind === 'text' && this.combiner.text.startsWith('logical');
        this.absorb(
          this.asElement(logical ? this.asFlag(toCondition(this.lowering, value)) : value),
        );
        return UNDEFINED;
      },
    });
  }

  /** `serial` says that the target adds up long runs of items in one accumulator. */
  finish(serial: boolean): Reduction {
    const { builder } = this.lowering;
    const { accumulator, filled, target, builtIn } = this;
    // A long run of f32 additions would stall at 2^24.
    if (builtIn === COMBINERS.plus && this.element === ELEMENTS.f32) {
      if (serial || this.combinedInLoop) accumulator.storage = ELEMENTS.f64;
    }
    const state = [accumulator, ...(filled ? [filled] : [])].map((variable) => ({
      accumulator: variable,
      other: builder.mutableVariable('other', variable.type, variable.storage),
      partials: builder.array({ name: 'partials', element: variable.storage!, space: 'partials' }),
    }));
    const reset = builder.routine(() => {
      builder.assign(accumulator, this.identity());
      if (filled) builder.assign(filled, constant(0));
    });
    const merge = builder.routine(() =>
      builder.branch(filled ? apply('truthy', 'bool', read(state[1].other)) : constant(true), () =>
        this.absorb(read(state[0].other)),
      ),
    );
    const finish = builder.routine(() => {
      const { captures } = this.lowering;
      if (!captures.pin(captures.read('property', this.request.slot, 'initializeToIdentity'))) {
        this.absorb(this.asElement(readElement(this.lowering, target, constant(0))));
      }
      writeElement(this.lowering, target, constant(0), scalar(read(accumulator)));
    });
    const native = builtIn?.native;
    const wraps = accumulator.storage!.type !== 'i32' && accumulator.storage!.type !== 'bigI64';
    return { state, reset, merge, finish, nativeOperator: wraps ? native : undefined };
  }

  private get builtIn(): BuiltInCombiner | undefined {
    const { combiner } = this;
    return combiner.kind === 'text' ? COMBINERS[combiner.text as ReductionOperator] : undefined;
  }

  private field(name: keyof ReductionRequest): Value {
    return hostProperty(this.lowering, this.request, name);
  }

  private identity(): Expression {
    const { builtIn, element, accumulator } = this;
    if (!builtIn && !this.filled) return this.asElement(this.field('identity'));
    const identity = builtIn?.identity ?? 0;
    if (isFloat(element.type)) return constant(identity);
    const [least, greatest] =
      element.limits ??
      (element.name === 'i64' ? [-(2n ** 63n), 2n ** 63n - 1n] : [0n, 2n ** 64n - 1n]);
    if (!Number.isFinite(identity)) return constant(identity > 0 ? greatest : least);
    // Clamping would turn the -1 that has every bit set into 0.
    if (identity < 0 && element.name === 'clamped') return constant(greatest);
    const value = constant(isBig(element.type) ? BigInt(identity) : identity);
    return forStore(this.lowering, accumulator.storage!, scalar(value));
  }

  /** The value as it would be after a round trip through the reduction's variable. */
  private asElement(value: Value): Expression {
    const { element } = this;
    const stored = forStore(this.lowering, element, value);
    if (isBig(element.type)) {
      return apply(element.name === 'i64' ? 'toBigI64' : 'toBigU64', 'bigint', stored);
    }
    if (!element.limits || element.bytes === 4 || element.name === 'clamped') return stored;
    const spare = constant(32 - element.bytes * 8);
    const high = apply('shl', 'number', stored, spare);
    return apply('shr', 'number', element.limits[0] < 0 ? high : toUint32(high), spare);
  }

  private asFlag(condition: Expression): Value {
    const flag = apply('toNumber', 'number', condition);
    return scalar(isBig(this.element.type) ? apply('toBigI64', 'bigint', flag) : flag);
  }

  private absorb(operand: Expression): void {
    const { builder } = this.lowering;
    const { accumulator, filled } = this;
    const value = builder.hold(operand);
    builder.branch(
      filled ? not(apply('truthy', 'bool', read(filled))) : constant(false),
      () => {
        builder.assign(accumulator, value);
        builder.assign(filled!, constant(1));
      },
      () => builder.assign(accumulator, this.combine(read(accumulator), value)),
    );
  }

  private combine(a: Expression, b: Expression): Expression {
    const { lowering, builtIn, element } = this;
    if (!builtIn) return this.asElement(callValue(lowering, this.combiner, [scalar(a), scalar(b)]));
    const { operator } = builtIn;
    const store = (value: Value): Expression =>
      forStore(lowering, this.accumulator.storage!, value);
    if (operator === 'and' || operator === 'or') {
      const [left, right] = [a, b].map((each) => apply('truthy', 'bool', each));
      return store(this.asFlag(apply(operator, 'bool', left, right)));
    }
    if (element.limits && element.name !== 'clamped' && /^(mul|bit)/.test(operator)) {
      const onBits = operator === 'mul' ? 'imul' : operator;
      return store(scalar(apply(onBits, 'number', toInt32(a), toInt32(b))));
    }
    return store(scalar(apply(operator, a.type, a, b)));
  }
}

/** Integers of any width combine as 32-bit words, whose low bits the final store keeps. */
function wordFor(element: Element): Element {
  if (element.name === 'clamped') return element;
  return element.limits![0] < 0 ? ELEMENTS.i32 : ELEMENTS.u32;
}
