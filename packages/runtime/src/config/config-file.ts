import { parse, printParseErrorCode, visit, type ParseError } from 'jsonc-parser';
import { lilconfigSync } from 'lilconfig';
import { SyclError } from '../errors';

const LOADERS = {
  '.json': parseJson,
  '.jsonc': parseJson,
  '.js': loadModule,
  '.cjs': loadModule,
  '.mjs': loadModule,
  '.ts': refuseTypeScript,
  '.cts': refuseTypeScript,
  '.mts': refuseTypeScript,
};
const SEARCH_PLACES = [...Object.keys(LOADERS).map((end) => `tsycl.config${end}`), 'package.json'];

/** The nearest config file in `directory` or above it. */
export function findConfigFile(directory: string): { path: string; contents: unknown } | undefined {
  const found = lilconfigSync('tsycl', {
    searchPlaces: SEARCH_PLACES,
    cache: false,
    ignoreEmptySearchPlaces: false,
    loaders: LOADERS,
  }).search(directory);
  return found ? { path: found.filepath, contents: found.config ?? {} } : undefined;
}

function parseJson(path: string, contents: string): unknown {
  const text = contents.replace(/^\uFEFF/, '');
  if (text.includes('\0')) throw new SyclError('invalid', `${path}: save the file as UTF-8.`);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0) {
    const line = text.slice(0, errors[0].offset).split(/\r\n|\r|\n/).length;
    const cause = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new SyclError('invalid', `${path}:${line}: not valid JSON: ${cause}.`);
  }
  refuseRepeatedKeys(path, text);
  return value ?? {};
}

function refuseRepeatedKeys(path: string, text: string): void {
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(name, _offset, _length, line, _column, parents) {
      const key = [...parents(), name].join('.');
      const ours = !path.endsWith('package.json') || key.startsWith('tsycl.');
      if (ours && seen.has(key)) {
        throw new SyclError('invalid', `${path}:${line + 1}: the key "${key}" is given twice.`);
      }
      seen.add(key);
    },
  });
}

function loadModule(path: string): unknown {
  try {
    const exported = require(path) as { default?: unknown };
    return exported?.default ?? exported;
  } catch (error) {
    throw new SyclError('invalid', `${path}: ${(error as Error).message}`, { cause: error });
  }
}

/** It would load under some runners and not others, and must not be passed over in silence. */
function refuseTypeScript(path: string): never {
  throw new SyclError(
    'invalid',
    `${path}: a config file cannot be TypeScript. Save it as tsycl.config.json or tsycl.config.js.`,
  );
}
