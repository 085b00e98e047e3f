import { getLineInfo, tokenizer } from 'acorn';
import { readFileSync } from 'node:fs';
import type { SourceMapping } from 'node:module';
import { isAbsolute } from 'node:path';
import type { Slot, Span } from '../ir/nodes';
import type { AnyFunction } from './inspector';
import { findInScript, LINE_BREAK, pathOf, type LoadedMap } from './scripts';

/** A place in the user's own source. Lines and columns count from 1. */
export interface SourceLocation {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The whole file. */
  readonly text: string;
  /** How many characters of the line the place covers. */
  readonly width: number;
  /** A source map led here, so `text` is not what runs. */
  readonly mapped?: boolean;
}

const EXCERPT_WIDTH = 120;

/** Finds a stretch of one function's text in the file it was written in. */
type Locator = (start: number, end: number) => SourceLocation;

/** Goes through a source map if there is one. This can take tens of milliseconds, so it is only for reports. */
function locator(fn: AnyFunction): Locator {
  const functionText = Function.prototype.toString.call(fn);
  let found: ReturnType<typeof findInScript>;
  try {
    found = findInScript(fn, functionText);
  } catch {
    // A report with a vague place is better than a second error.
    found = { file: `<${fn.name || 'kernel'}>`, text: functionText, offset: 0 };
  }
  const { file, text, offset, map } = found;
  return (start, end) => {
    const generated = place(file, text, offset + start, end - start);
    return (map && mapBack(generated, map)) ?? generated;
  };
}

export function locate(fn: AnyFunction, start: number, end: number): SourceLocation {
  return locator(fn)(start, end);
}

/** For many spans of one launch, whose captured values are `values`. */
export function spanLocator(values: readonly unknown[]): (span: Span) => SourceLocation {
  const locators = new Map<Slot, Locator>();
  return ({ slot, start, end }) => {
    if (!locators.has(slot)) locators.set(slot, locator(values[slot] as AnyFunction));
    return locators.get(slot)!(start, end);
  };
}

/**
 * The text of the first argument of the call that starts here. Source maps do not say where an
 * expression ends, and the text may be TypeScript, so this only balances brackets.
 */
export function firstArgument({ text, line, column }: SourceLocation): string | undefined {
  const rest = text
    .split(LINE_BREAK)
    .slice(line - 1)
    .join('\n')
    .slice(column - 1);
  let depth = 0;
  let start: number | undefined;
  let end = 0;
  try {
    for (const token of tokenizer(rest, { ecmaVersion: 'latest' })) {
      const { label } = token.type;
      if (depth === 1 && (label === ',' || label === ')')) return rest.slice(start ?? end, end);
      if (depth > 0) start ??= token.start;
      if (label === '(' || (depth > 0 && ['[', '{', '${'].includes(label))) depth++;
      else if (depth > 0 && [')', ']', '}'].includes(label)) depth--;
      end = token.end;
    }
  } catch {
    // It is not JavaScript or TypeScript.
  }
  return undefined;
}

/** The line, and an underline below it. */
export function excerpt({ text, line, column, width }: SourceLocation): string {
  const from = column > EXCERPT_WIDTH ? column - EXCERPT_WIDTH / 2 : 0;
  const shown = (text.split(LINE_BREAK)[line - 1] ?? '').slice(from, from + EXCERPT_WIDTH * 1.5);
  const indent = shown.slice(0, column - 1 - from).replace(/[^\t]/g, ' ');
  return `${shown}\n${indent}${'^'.repeat(Math.max(1, Math.min(width, shown.length - indent.length)))}`;
}

function place(file: string, text: string, offset: number, width: number): SourceLocation {
  const { line, column } = getLineInfo(text, offset);
  return { file, line, column: column + 1, text, width };
}

function mapBack(generated: SourceLocation, { map, base }: LoadedMap): SourceLocation | undefined {
  try {
    const { line, column, width } = generated;
    const start = map.findEntry(line - 1, column - 1) as SourceMapping;
    const end = map.findEntry(line - 1, column - 1 + width) as SourceMapping;
    const source = start.originalSource;
    const file = isAbsolute(source) ? source : pathOf(new URL(source, base).href);
    const endIsMapped =
      end.generatedColumn === column - 1 + width && end.originalLine === start.originalLine;
    return {
      file,
      line: start.originalLine + 1,
      column: start.originalColumn + 1,
      text:
        map.payload.sourcesContent?.[map.payload.sources.indexOf(source)] ??
        readFileSync(file, 'utf8'),
      mapped: true,
      width: endIsMapped ? end.originalColumn - start.originalColumn : width,
    };
  } catch {
    return undefined;
  }
}
