const WORD_BITS = 1024;

/** A set of small whole numbers. Each branch copies one, so that must cost far less than its size. */
export class PlaceSet {
  /** Has no word that is zero. */
  constructor(private readonly words = new Map<number, bigint>()) {}

  has(place: number): boolean {
    return ((this.words.get(wordOf(place)) ?? 0n) & bitOf(place)) !== 0n;
  }

  set(place: number, present: boolean): void {
    const before = this.words.get(wordOf(place)) ?? 0n;
    const after = present ? before | bitOf(place) : before & ~bitOf(place);
    if (after) this.words.set(wordOf(place), after);
    else this.words.delete(wordOf(place));
  }

  /** A new set, also if there is no `other`. */
  union(other?: PlaceSet): PlaceSet {
    const words = new Map(this.words);
    other?.words.forEach((bits, word) => words.set(word, bits | (words.get(word) ?? 0n)));
    return new PlaceSet(words);
  }
}

const wordOf = (place: number): number => Math.floor(place / WORD_BITS);
const bitOf = (place: number): bigint => 1n << BigInt(place % WORD_BITS);
