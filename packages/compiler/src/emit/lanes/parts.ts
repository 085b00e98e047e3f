import type { Writer } from '../writer';

/** Ends the name of something that each part has its own of. */
export const PART = '#';
/** Follows a value of the first part's lane 0, and makes it that of this part's. */
export const PART_OFFSET = '@';

/**
 * Writes each line that has these marks once for every part: a vector of work-items of its own.
 * The parts do not depend on each other, so the processor overlaps their long chains of operations.
 */
export class Parts {
  constructor(
    readonly out: Writer,
    readonly count: number,
  ) {}

  line(...texts: string[]): void {
    for (const text of texts) this.out.line(...new Set(this.copiesOf(text)));
  }

  /** A test of whether the mask has a lane on in any part. */
  any(mask: string): string {
    return `lanes_any(${this.copiesOf(mask).join(' | ')})`;
  }

  copiesOf(text: string): string[] {
    return Array.from({ length: this.count }, (_, part) => this.inPart(text, part));
  }

  inPart(text: string, part: number): string {
    return text
      .replaceAll(PART, this.count > 1 ? 'ABCD'[part] : '')
      .replaceAll(PART_OFFSET, part > 0 ? ` + ${part} * LANES` : '');
  }
}

/** The mask of the lanes that run the current statement. */
export const ON = `on${PART}`;
