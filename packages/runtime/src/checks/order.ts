/** Groups are shuffled within blocks of this many, so that a long range needs no long table. */
const BLOCK = 1024;

/** The order of a launch's work-items. Without a seed it is ascending. */
export class Order {
  private state: number;

  constructor(private readonly seed?: number) {
    this.state = seed ?? 0;
  }

  /** Returns a function that gives each id below `count` once. */
  groups(count: number): () => number {
    const blocks = Math.ceil(count / BLOCK);
    let [block, stride] = [blocks - 1, 1];
    if (this.seed !== undefined) {
      [block, stride] = [this.below(blocks), this.below(blocks) + 1];
      // A stride that shares no factor with the count visits every block.
      while (greatestCommonDivisor(stride, blocks) > 1) stride++;
    }
    let ids: number[] = [];
    let position = 0;
    return () => {
      if (position === ids.length) {
        block = (block + stride) % blocks;
        [ids, position] = [this.shuffled(block * BLOCK, BLOCK, count), 0];
      }
      return ids[position++];
    };
  }

  /** The ids below `count`, with each run of `size` neighbours kept together. */
  runs(count: number, size: number): number[][] {
    const runs = this.shuffled(0, Math.ceil(count / size), Infinity);
    return runs.map((run) => this.shuffled(run * size, size, count));
  }

  private shuffled(first: number, length: number, limit: number): number[] {
    const ids: number[] = [];
    for (let k = 0; k < length && first + k < limit; k++) {
      const other = this.seed === undefined ? k : this.below(k + 1);
      ids.push(other === k ? 0 : ids[other]);
      ids[other] = first + k;
    }
    return ids;
  }

  /** A counter, scrambled so that neighbouring seeds give unrelated orders. */
  private below(limit: number): number {
    let bits = (this.state = (this.state + 0x9e3779b9) | 0);
    bits = imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % limit;
  }
}

// Under jest each use of a global is slow.
const { imul } = Math;

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
