/**
 * A step or an offset that changes at each launch would cost an analysis each time. So once two
 * launches have led to the same code, a whole interval of values is tried, and then ever wider ones.
 */
import { between, exactly, type Interval } from './analysis/interval';
import { Kind } from './analysis/kinds';

/** What a variant assumes of one input. */
export interface Assumption {
  readonly kind: Kind;
  readonly interval: Interval;
}

/** The very value, or a class of values. */
export type Fact = Assumption | number;

/** A kernel that is launched in only a few ways is not worth an attempt. */
const FIRST_ATTEMPT = 8;
/** Each success earns some more. A kernel whose checks hang on exact values soon runs out. */
const FAILURES_ALLOWED = 8;
const FAILURES_PER_SUCCESS = 2;

export function covers(wide: Fact, fact: Fact): boolean {
  if (wide === fact) return true;
  if (typeof wide === 'number' || typeof fact !== 'number') return false;
  return wide.kind === Kind.Whole && wide.interval.lo <= fact && fact <= wide.interval.hi;
}

/** The widest facts that are known to lead to one piece of code. */
export class Widening<Code> {
  private known?: { readonly facts: readonly Fact[]; readonly code: Code };
  private analyses = 0;
  private failuresLeft = FAILURES_ALLOWED;
  /** How far past a new value the next attempt reaches, as a share of the interval. */
  private growth = 1;

  /** `leadsTo` makes an analysis. */
  constructor(private readonly leadsTo: (facts: readonly Fact[], code: Code) => boolean) {}

  find(facts: readonly Fact[]): { facts: readonly Fact[]; code: Code } | undefined {
    return this.known?.facts.every((wide, k) => covers(wide, facts[k])) ? this.known : undefined;
  }

  /** Tells it of an analysis that had to be made. */
  learn(facts: readonly Fact[], code: Code): void {
    if (++this.analyses < FIRST_ATTEMPT || this.failuresLeft === 0) return;
    const wider = this.known?.facts.map((wide, k) => this.widen(wide, facts[k]));
    if (this.known?.code !== code || !wider?.every((fact) => fact !== undefined)) {
      this.known = { facts, code };
    } else if (this.leadsTo(wider, code)) {
      this.known = { facts: wider, code };
      this.failuresLeft += FAILURES_PER_SUCCESS;
    } else {
      this.failuresLeft--;
      this.growth /= 4;
    }
  }

  private widen(wide: Fact, fact: Fact): Fact | undefined {
    if (covers(wide, fact)) return wide;
    if (typeof fact !== 'number') return undefined;
    if (typeof wide !== 'number' && wide.kind !== Kind.Whole) return undefined;
    const { lo, hi } = typeof wide === 'number' ? exactly(wide) : wide.interval;
    const reach = Math.floor(this.growth * (Math.max(hi, fact) - Math.min(lo, fact)));
    const interval = fact > hi ? between(lo, fact + reach) : between(fact - reach, hi);
    const safe = [interval.lo, interval.hi].every(Number.isSafeInteger);
    return safe ? { kind: Kind.Whole, interval } : undefined;
  }
}
