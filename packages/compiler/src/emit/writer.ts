/** Indentation stops growing here, so that output stays proportional to the kernel's size. */
const MAX_INDENT = 24;

/** Builds indented source text. */
export class Writer {
  private readonly lines: string[] = [];
  private depth = 0;

  line(...texts: string[]): void {
    for (const text of texts) this.lines.push('  '.repeat(Math.min(this.depth, MAX_INDENT)) + text);
  }

  braces(head: string, writeBody: () => void): void {
    this.line(head ? `${head} {` : '{');
    this.depth++;
    writeBody();
    this.depth--;
    this.line('}');
  }

  toString(): string {
    return `${this.lines.join('\n')}\n`;
  }
}

/** Drops the parentheses around a whole expression. */
export function bare(text: string): string {
  if (!text.startsWith('(')) return text;
  let depth = 0;
  for (let k = 0; k < text.length - 1; k++) {
    if (text[k] === '(') depth++;
    if (text[k] === ')' && --depth === 0) return text;
  }
  return text.slice(1, -1);
}

export const INFIX_SYMBOLS: Partial<Record<string, string>> = {
  add: '+',
  sub: '-',
  mul: '*',
  div: '/',
  rem: '%',
  bitAnd: '&',
  bitOr: '|',
  bitXor: '^',
  shl: '<<',
  shr: '>>',
  lt: '<',
  le: '<=',
  gt: '>',
  ge: '>=',
  eq: '==',
  ne: '!=',
  and: '&&',
  or: '||',
};
