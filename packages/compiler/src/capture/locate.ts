import { readFileSync } from 'node:fs';
import type { Debugger } from 'node:inspector';
import { SourceMap, type SourceMapping } from 'node:module';
import { isAbsolute } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { getLineInfo, tokenizer } from 'acorn';
import { Inspector, type AnyFunction } from './inspector';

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

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;
const EXCERPT_WIDTH = 120;

/** Finds a stretch of one function's text in the file it was written in. */
export type Locator = (start: number, end: number) => SourceLocation;

/** Goes through a source map if there is one. This takes tens of milliseconds, so it is only for reports. */
export function locator(fn: AnyFunction): Locator {
  const text = Function.prototype.toString.call(fn);
  let script: Script;
  try {
    script = findScript(fn, text);
  } catch {
    // A report with a vague place is better than a second error.
    script = { file: `<${fn.name || 'kernel'}>`, text, offset: 0 };
  }
  const map = readSourceMap(script);
  return (start, end) => {
    const generated = place(script.file, script.text, script.offset + start, end - start);
    return (map && mapBack(generated, map)) ?? generated;
  };
}

export function locate(fn: AnyFunction, start: number, end: number): SourceLocation {
  return locator(fn)(start, end);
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

interface Script {
  file: string;
  text: string;
  /** Where the function starts in `text`. */
  offset: number;
  sourceMapUrl?: string;
}

function findScript(fn: AnyFunction, functionText: string): Script {
  const inspector = Inspector.shared;
  const at = inspector.internalProperty(fn, '[[FunctionLocation]]') as Debugger.Location;
  let script: Debugger.ScriptParsedEventDataType | undefined;
  inspector.session.on('Debugger.scriptParsed', ({ params }) => {
    if (params.scriptId === at.scriptId) script = params;
  });
  try {
    inspector.post('Debugger.enable');
    const text = inspector.post<Debugger.GetScriptSourceReturnType>('Debugger.getScriptSource', {
      scriptId: at.scriptId,
    }).scriptSource;
    const { url, sourceMapURL, startLine, startColumn } = script!;
    const line = at.lineNumber - startLine;
    const column = at.columnNumber! - (line === 0 ? startColumn : 0);
    const lineBreaks = [...text.matchAll(new RegExp(LINE_BREAK, 'g'))];
    const lineStart = line === 0 ? 0 : lineBreaks[line - 1].index + lineBreaks[line - 1][0].length;
    // The engine's location is that of the parameter list, a little way into the function.
    const offset = text.lastIndexOf(functionText, lineStart + column);
    if (offset < 0) throw new Error('The function is not in its script.');
    return { file: pathOf(url || '<anonymous>'), text, offset, sourceMapUrl: sourceMapURL };
  } finally {
    inspector.session.removeAllListeners('Debugger.scriptParsed');
    inspector.post('Debugger.disable');
  }
}

interface LoadedMap {
  readonly map: SourceMap;
  /** Where its relative paths start. */
  readonly base: URL;
}

function readSourceMap({ file, sourceMapUrl }: Script): LoadedMap | undefined {
  if (!sourceMapUrl) return undefined;
  try {
    const inline = sourceMapUrl.startsWith('data:');
    const base = new URL(inline ? '' : sourceMapUrl, pathToFileURL(file));
    const json = inline ? Buffer.from(sourceMapUrl.split(',')[1], 'base64') : readFileSync(base);
    return { map: new SourceMap(JSON.parse(json.toString())), base };
  } catch {
    return undefined;
  }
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

function pathOf(url: string): string {
  return url.startsWith('file:') ? fileURLToPath(url) : url;
}
