import { arrayAccesses, precisionOfData, type ArrayAccess } from './analysis/access';
import { Demands } from './analysis/demands';
import { between, exactly, UNKNOWN, type Interval } from './analysis/interval';
import { Kind, kindOfValue, Kinds } from './analysis/kinds';
import { Ranges } from './analysis/ranges';
import { intervalOfType, MAX_SIZE_BUILT_AHEAD, type ScalarType } from './argument-types';
import type { CapturePlan } from './capture/plan';
import { EMITTERS } from './emit';
import { kernelFacts, type KernelFacts } from './explanation';
import { imageOf } from './fusion/machine-code';
import type { Aliasing, Image, Target } from './image';
import type { Kernel, Precision, Slot, Variable } from './ir/nodes';
import { adaptToDevice } from './passes/device-support';
import { emulatesF64, refuseRealDoubles } from './passes/real-doubles';
import { selectTypes } from './passes/select-types';
import { simplify } from './passes/simplify';
import { trackSigns } from './passes/track-signs';
import { Refusal } from './refusal';
import { covers, Widening, type Assumption, type Fact } from './widening';

export type Scalar = number | boolean | bigint;

export interface CodeOptions {
  readonly precision?: Precision;
  readonly boundsChecks: boolean;
  readonly fastMath?: boolean;
}

/** Whole numbers whose very value is not worth an analysis fall in the first of these that fits. */
const MAGNITUDES: readonly Assumption[] = [
  between(1, 2 ** 20),
  between(-(2 ** 20), 2 ** 20),
  between(1, 2 ** 31 - 1),
  between(-(2 ** 31), 2 ** 31 - 1),
  between(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
].map((interval) => ({ kind: Kind.Whole, interval }));

const UNBOUNDED = new Map(
  [Kind.Literal, Kind.Whole, Kind.Ratio, Kind.Real, Kind.BigSigned, Kind.BigUnsigned].map(
    (kind) => [kind, { kind, interval: UNKNOWN }],
  ),
);
/** As exact as a whole number wherever one would be, but never put in an integer type. */
const PERHAPS_WHOLE = UNBOUNDED.get(Kind.Ratio)!;
const ASSUMPTIONS = [...MAGNITUDES, ...UNBOUNDED.values()];

/** After this many different programs, a kernel is compiled for magnitudes alone. */
const MAX_TAILORED_IMAGES = 12;
const MAX_REMEMBERED_LAUNCHES = 512;

/**
 * A lowered kernel, and the code generated from it.
 *
 * Sizes, and captured numbers that reach an index, are analysed with the launch's own values. That
 * proves most bounds checks and 32-bit arithmetic. The values themselves stay run-time arguments,
 * so launches for which the same things are proved share one program.
 */
export class Template {
  /** The captured arrays that the kernel loads from or stores to. */
  readonly accesses: readonly ArrayAccess[];
  readonly precision: Precision;
  /** For each input: whether any use needs it whole, and whether its value may decide a check. */
  private readonly needs: readonly { exact: boolean; ranged: boolean }[];
  private readonly images = new Map<string, Image>();
  private readonly launches = new Map<string, Image>();
  private readonly builtAhead = new Map<string, Image>();
  private readonly widenings: Partial<Record<Aliasing, Widening<Image>>> = {};
  private last?: { facts: readonly Fact[]; aliasing: Aliasing; image: Image };

  constructor(
    readonly plan: CapturePlan,
    readonly kernel: Kernel,
    private readonly options: CodeOptions,
    private readonly target: Target,
  ) {
    const accesses = arrayAccesses(kernel);
    this.accesses = accesses.filter(({ array }) => array.space === 'global');
    this.precision = options.precision ?? precisionOfData(accesses);
    const asIfWhole = new Kinds(kernel, (input) =>
      input.type === 'bigint' ? Kind.BigSigned : isSize(input) ? Kind.Integer : Kind.Whole,
    );
    const { exact, ranged } = new Demands(kernel, asIfWhole);
    this.needs = kernel.inputs.map((input) => ({
      exact: exact.has(input) || isSize(input) || input.type !== 'number',
      ranged: ranged.has(input) || isSize(input),
    }));
  }

  /** `values` has the value of each of the kernel's inputs. */
  imageFor(values: readonly Scalar[], aliasing: Aliasing): Image {
    const facts = this.factsFor(values);
    const { last } = this;
    if (last?.aliasing === aliasing && facts.every((fact, k) => covers(last.facts[k], fact))) {
      return last.image;
    }
    const widening = (this.widenings[aliasing] ??= new Widening((wider, image) =>
      this.leadsTo(wider, aliasing, image),
    ));
    const wide = widening.find(facts);
    if (wide) return (this.last = { facts: wide.facts, aliasing, image: wide.code }).image;
    const key = `${aliasing} ${keyOf(facts)}`;
    let image = this.launches.get(key);
    if (!image) {
      if (this.launches.size >= MAX_REMEMBERED_LAUNCHES) this.launches.clear();
      this.launches.set(key, (image = this.generate(facts, aliasing)));
      widening.learn(facts, image);
    }
    this.last = { facts, aliasing, image };
    return image;
  }

  /** If `imageFor` last gave this image: a test of whether it serves for another value of one input. */
  inputsServedBy(image: Image): ((position: number, value: Scalar) => boolean) | undefined {
    const facts = this.last?.image === image ? this.last.facts : undefined;
    return facts && ((position, value) => covers(facts[position], this.factOf(value, position)));
  }

  /** Code for every launch whose arguments have these types, and whose sizes are not past the limit. */
  imageForTypes(typeOf: (slot: Slot) => ScalarType): Image {
    const facts = this.kernel.inputs.map(({ input }, k): Assumption => {
      if (input!.kind !== 'captured') {
        const least = input!.kind === 'range' ? 1 : 0;
        return { kind: Kind.Whole, interval: between(least, MAX_SIZE_BUILT_AHEAD) };
      }
      const type = typeOf(input!.slot);
      if (type === 'i64' || type === 'u64') {
        return UNBOUNDED.get(type === 'i64' ? Kind.BigSigned : Kind.BigUnsigned)!;
      }
      if (!this.needs[k].exact) return UNBOUNDED.get(Kind.Real)!;
      const interval = intervalOfType(type);
      return interval ? { kind: Kind.Whole, interval } : PERHAPS_WHOLE;
    });
    const key = facts.map(({ kind, interval }) => `${kind} ${interval.lo} ${interval.hi}`).join();
    if (!this.builtAhead.has(key))
      this.builtAhead.set(key, this.generate(facts, this.worstAliasing()));
    return this.builtAhead.get(key)!;
  }

  private worstAliasing(): Aliasing {
    const { accesses } = this;
    if (accesses.length < 2 || !accesses.some(({ writes }) => writes)) return 'none';
    return new Set(accesses.map(({ array }) => array.element)).size > 1 ? 'mixedTypes' : 'sameType';
  }

  explain(values: readonly Scalar[]): KernelFacts {
    return kernelFacts(this.kernel, this.analyse(this.factsFor(values)));
  }

  /** The same options and captures, with the code as a pass has rewritten it. */
  withKernel(kernel: Kernel): Template {
    return new Template(this.plan, kernel, this.options, this.target);
  }

  rangesFor(values: readonly Scalar[]): Ranges {
    return this.analyse(this.factsFor(values)).ranges;
  }

  /** Values with equal keys have equal ranges. */
  keyFor(values: readonly Scalar[]): string {
    return keyOf(this.factsFor(values));
  }

  private factsFor(values: readonly Scalar[]): Fact[] {
    return values.map((value, position) => this.factOf(value, position));
  }

  private factOf(value: Scalar, position: number): Fact {
    const { exact, ranged } = this.needs[position];
    const kind = exact ? kindOfValue(value, Kind.Whole) : Kind.Real;
    if (kind !== Kind.Whole || !Number.isSafeInteger(value)) return UNBOUNDED.get(kind)!;
    if (Object.is(value, -0)) return PERHAPS_WHOLE;
    const whole = value as number;
    if (ranged && this.images.size < MAX_TAILORED_IMAGES) return whole;
    return MAGNITUDES.find(({ interval }) => interval.lo <= whole && whole <= interval.hi)!;
  }

  private analyse(facts: readonly Fact[], kernel = this.kernel) {
    const { precision } = this;
    const assumptions = new Map(
      kernel.inputs.map((input, k): [Variable, Assumption] => {
        const fact = facts[k];
        const { kind, interval } =
          typeof fact === 'number' ? { kind: Kind.Whole, interval: exactly(fact) } : fact;
        return [input, { kind: isSize(input) ? Kind.Integer : kind, interval }];
      }),
    );
    const intervalOf = (input: Variable): Interval => assumptions.get(input)!.interval;
    const kindOf = (input: Variable): Kind => assumptions.get(input)!.kind;
    const kinds = new Kinds(kernel, kindOf);
    const asIfWhole = facts.includes(PERHAPS_WHOLE)
      ? new Kinds(kernel, (input) => (kindOf(input) === Kind.Ratio ? Kind.Whole : kindOf(input)))
      : kinds;
    const demands = new Demands(kernel, asIfWhole);
    const ranges = new Ranges(
      kernel,
      kinds,
      (ratio) => precision === 'f64' || demands.exact.has(ratio),
      intervalOf,
    );
    return { precision, kinds, demands, ranges, intervalOf };
  }

  private generate(facts: readonly Fact[], aliasing: Aliasing): Image {
    const image = this.print(facts, aliasing);
    const identity = identityOf(image);
    if (!this.images.has(identity)) this.images.set(identity, image);
    return this.images.get(identity)!;
  }

  private leadsTo(facts: readonly Fact[], aliasing: Aliasing, image: Image): boolean {
    try {
      return identityOf(this.print(facts, aliasing)) === identityOf(image);
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }

  private print(facts: readonly Fact[], aliasing: Aliasing): Image {
    const { target } = this;
    let analyses = this.analyse(facts);
    const kernel = trackSigns(this.kernel, analyses);
    if (kernel !== this.kernel) analyses = this.analyse(facts, kernel);
    if (emulatesF64(target)) refuseRealDoubles(kernel, analyses);
    const typed = simplify(selectTypes(kernel, analyses, this.options.boundsChecks));
    const machine = adaptToDevice(typed, target);
    const rangeBounds = kernel.range.map(analyses.intervalOf);
    return imageOf({
      kernel: machine,
      options: { target, aliasing, rangeBounds, fastMath: this.options.fastMath },
      emit: EMITTERS[target.format](),
    });
  }
}

/** Equal text can still differ in which checks remain, and so in what a site's number means. */
function identityOf({ source, sites }: Image): string {
  return source + sites.map(({ span }) => `${span.slot}:${span.start}`).join();
}

function keyOf(facts: readonly Fact[]): string {
  return facts
    .map((fact) => (typeof fact === 'number' ? fact : `~${ASSUMPTIONS.indexOf(fact)}`))
    .join();
}

function isSize(input: Variable): boolean {
  return input.input!.kind !== 'captured';
}
