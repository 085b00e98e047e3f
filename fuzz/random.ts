/** A seeded source of choices. */
export class Random {
  private state: number;

  constructor(
    seed: number,
    stream = 0,
    private readonly subnormals = true,
  ) {
    this.state = Math.imul(seed, 0x2c1b3c6d) ^ Math.imul(stream + 1, 0x297a2d39);
  }

  /** From 0 up to 1: a Weyl sequence through an integer hash. */
  fraction(): number {
    let x = (this.state = (this.state + 0x9e3779b9) | 0);
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  between(lo: number, hi: number): number {
    return lo + Math.floor(this.fraction() * (hi - lo + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)];
  }

  /** A whole number within ±2^bits, often at an edge. */
  integer(bits: number): number {
    const width = this.pick([bits, this.between(0, bits), this.pick([2, 3, 8, 16, 24, 31, 32])]);
    const limit = 2 ** Math.min(width, bits);
    const size = this.pick([limit, limit - 1, this.between(0, limit), this.between(0, 3)]);
    return Math.min(size, limit) * (size > 0 && this.chance(0.3) ? -1 : 1);
  }

  /** Mostly ordinary, sometimes whole, a tie, huge, tiny or not finite. */
  real(): number {
    if (this.chance(0.15)) {
      const value = this.pick(AWKWARD_REALS);
      return this.subnormals || !isSubnormal(Math.fround(value)) ? value : value * 1e10;
    }
    if (this.chance(0.25)) return this.between(-20, 20) / this.pick([1, 2, 4]);
    return (this.fraction() * 2 - 1) * this.pick([1, 1, 10, 10, 300, 1e5, 1e10]);
  }
}

/** Of an f32. */
export function isSubnormal(value: number): boolean {
  return value !== 0 && Math.abs(value) < 2 ** -126;
}

const AWKWARD_REALS = [NaN, Infinity, 0, 0.49999999999999994, 254.5, 2 ** 24, 2 ** 31, 2 ** 32]
  .concat([2 ** 31 - 0.5, 2 ** 53, 2 ** 63, 1e21, 3e38, 1e308, 1e-40, 5e-324])
  .flatMap((value) => [value, -value]);
