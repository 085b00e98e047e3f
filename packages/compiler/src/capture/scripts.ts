/** Finds the script that a function came from, and its source map. */
import { readFileSync } from 'node:fs';
import type { Debugger } from 'node:inspector';
import { SourceMap } from 'node:module';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Inspector, type AnyFunction } from './inspector';

export const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/;

export interface LoadedMap {
  readonly map: SourceMap;
  /** Where its relative paths start. */
  readonly base: URL;
}

interface Script {
  readonly file: string;
  readonly text: string;
  readonly map?: LoadedMap;
}

interface PlacedScript extends Script {
  readonly startLine: number;
  readonly startColumn: number;
}

/** Reading a script makes the debugger list every script of the process, so the latest are kept. */
const KEPT_SCRIPTS = 32;
const scripts = new Map<string, PlacedScript>();

/** `offset` is where the function starts in the script's text. */
export function findInScript(fn: AnyFunction, functionText: string): Script & { offset: number } {
  const at = Inspector.shared.internalProperty(fn, '[[FunctionLocation]]') as Debugger.Location;
  const script = scripts.get(at.scriptId) ?? readScript(at.scriptId);
  scripts.set(at.scriptId, script);
  if (scripts.size > KEPT_SCRIPTS) scripts.delete(scripts.keys().next().value!);

  const { text, startLine, startColumn } = script;
  const line = at.lineNumber - startLine;
  const column = at.columnNumber! - (line === 0 ? startColumn : 0);
  const lineBreaks = [...text.matchAll(new RegExp(LINE_BREAK, 'g'))];
  const lineStart = line === 0 ? 0 : lineBreaks[line - 1].index + lineBreaks[line - 1][0].length;
  // The engine's location is that of the parameter list, a little way into the function.
  const offset = text.lastIndexOf(functionText, lineStart + column);
  if (offset < 0) throw new Error('The function is not in its script.');
  return { ...script, offset };
}

function readScript(scriptId: string): PlacedScript {
  const inspector = Inspector.shared;
  let parsed: Debugger.ScriptParsedEventDataType | undefined;
  inspector.session.on('Debugger.scriptParsed', ({ params }) => {
    if (params.scriptId === scriptId) parsed = params;
  });
  try {
    inspector.post('Debugger.enable');
    const text = inspector.post<Debugger.GetScriptSourceReturnType>('Debugger.getScriptSource', {
      scriptId,
    }).scriptSource;
    const { url, sourceMapURL, startLine, startColumn } = parsed!;
    const file = pathOf(url || '<anonymous>');
    const map = sourceMapURL ? readSourceMap(file, sourceMapURL) : undefined;
    return { file, text, map, startLine, startColumn };
  } finally {
    inspector.session.removeAllListeners('Debugger.scriptParsed');
    inspector.post('Debugger.disable');
  }
}

function readSourceMap(file: string, url: string): LoadedMap | undefined {
  try {
    const inline = url.startsWith('data:');
    const base = new URL(inline ? '' : url, pathToFileURL(file));
    const json = inline ? Buffer.from(url.split(',')[1], 'base64') : readFileSync(base);
    return { map: new SourceMap(JSON.parse(json.toString())), base };
  } catch {
    return undefined;
  }
}

export function pathOf(url: string): string {
  return url.startsWith('file:') ? fileURLToPath(url) : url;
}
