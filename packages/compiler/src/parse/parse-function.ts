import { parseExpressionAt, type Function as FunctionNode, type Options } from 'acorn';
import type { AnyFunction } from '../capture/inspector';
import { LIMITS } from '../limits';
import { Refusal } from '../refusal';
import { resolveBindings, type Bindings } from './bindings';

export interface ParsedFunction {
  readonly text: string;
  readonly node: FunctionNode;
  readonly bindings: Bindings;
  /** What to subtract from a node's position to get its offset in `text`. */
  readonly origin: number;
}

const OPTIONS: Options = {
  ecmaVersion: 'latest',
  allowImportExportEverywhere: true,
  allowSuperOutsideMethod: true,
  checkPrivateFields: false,
};

const MAX_CACHED = 2000;
const cache = new Map<string, ParsedFunction>();

export function parseFunction(fn: AnyFunction): ParsedFunction {
  const text = Function.prototype.toString.call(fn);
  let parsed = cache.get(text);
  if (!parsed) {
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(text, (parsed = parse(text, fn.name)));
  }
  return parsed;
}

function parse(text: string, name: string): ParsedFunction {
  const subject = name ? `The function ${name}` : 'The function';
  if (text.length > LIMITS.sourceCharacters) {
    throw new Refusal(
      undefined,
      `${subject} has ${text.length} characters, past the limit of ${LIMITS.sourceCharacters}.`,
      'Split it into several kernels.',
    );
  }
  if (/\{\s*\[native code\]\s*\}$/.test(text.slice(-40))) {
    throw new Refusal(
      undefined,
      `${subject} is built in or bound, so it has no source to compile.`,
      'Use a function written in JavaScript or TypeScript, and no `bind`.',
    );
  }
  const attempt = (wrapped: string): ReturnType<typeof parseExpressionAt> | undefined => {
    try {
      return parseExpressionAt(wrapped, 0, OPTIONS);
    } catch {
      return undefined;
    }
  };
  // A method's text, `name(x) { … }`, is an expression only inside an object literal.
  const node = [attempt(`[${text}\n]`), attempt(`{${text}\n}`)]
    .map((wrapper) => {
      if (wrapper?.type === 'ArrayExpression') return wrapper.elements[0];
      const property = wrapper?.type === 'ObjectExpression' ? wrapper.properties[0] : undefined;
      return property?.type === 'Property' ? property.value : undefined;
    })
    .find((found) => found?.type.endsWith('FunctionExpression')) as FunctionNode | undefined;
  if (!node) {
    throw new Refusal(
      undefined,
      `${subject} is a class, or is nested too deeply to parse.`,
      'Use a plain function, and split long expressions into statements.',
    );
  }
  return { text, node, bindings: resolveBindings(node), origin: 1 };
}
