/** What a function that runs on the host names, as far as its text tells. */
import type { AnyNode, MemberExpression } from 'acorn';
import { PackedArray } from '../kernel-library/packed-array';
import { childrenOf } from '../parse/bindings';
import { parseFunction, type ParsedFunction } from '../parse/parse-function';
import { Refusal } from '../refusal';
import type { AnyFunction } from './inspector';
import { HostReader } from './reader';

/** A free variable, and the properties that lead from it. */
type Path = readonly string[];

const knownPaths = new WeakMap<ParsedFunction, readonly Path[]>();

/**
 * The values of its free variables and of paths such as `state.data`, which is also how an imported
 * variable looks in CommonJS. There are none if its source cannot be read.
 */
export function capturedValues(fn: AnyFunction): unknown[] {
  try {
    const parsed = parseFunction(fn);
    if (!knownPaths.has(parsed)) knownPaths.set(parsed, pathsIn(parsed));
    const reader = new HostReader();
    const values: unknown[] = [];
    for (const [name, ...keys] of knownPaths.get(parsed)!) {
      values.push(reader.variable(fn, name));
      for (const key of keys) values.push(peek(values.at(-1), key));
    }
    return values.map((value) => (value instanceof PackedArray ? value.data : value));
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

function pathsIn({ node: root, bindings }: ParsedFunction): Path[] {
  const paths = new Map<string, Path>();
  const pending = [root as AnyNode];
  for (let node; (node = pending.pop());) {
    const keys: string[] = [];
    for (let key; node.type === 'MemberExpression' && (key = fixedKeyOf(node)); node = node.object)
      keys.unshift(key);
    if (node.type !== 'Identifier') for (const child of childrenOf(node)) pending.push(child);
    else if (!bindings.of.has(node)) paths.set(`${node.name} ${keys}`, [node.name, ...keys]);
  }
  return [...paths.values()];
}

function fixedKeyOf({ computed, property }: MemberExpression): string | undefined {
  if (property.type === 'Literal') return String(property.value);
  return !computed && property.type === 'Identifier' ? property.name : undefined;
}

/** Runs no getter but a module's, which only forwards an export. An array's elements are data, not names. */
function peek(owner: unknown, key: string): unknown {
  if (Object(owner) !== owner || ArrayBuffer.isView(owner)) return undefined;
  const property = Object.getOwnPropertyDescriptor(owner, key);
  const forwards = property?.get && Object.hasOwn(owner as object, '__esModule');
  return forwards ? property.get!.call(owner) : property?.value;
}
