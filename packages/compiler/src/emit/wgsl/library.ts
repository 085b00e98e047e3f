import { DOUBLES } from './library-doubles';
import { FLOATS } from './library-floats';
import { INTEGERS } from './library-integers';
import { MATH } from './library-math';

let parsed: Map<string, string> | undefined;

/** Each declaration by its name, without comments. */
function declarations(): Map<string, string> {
  return (parsed ??= new Map(
    [INTEGERS, DOUBLES, FLOATS, MATH]
      .join('')
      .replace(/^ *\/\/.*\n/gm, '')
      .trim()
      .split(/\n+(?=fn |const |struct )/)
      .map((text) => [/ (\w+)/.exec(text)![1], text]),
  ));
}

export function inLibrary(name: string): boolean {
  return declarations().has(name);
}

/** The declarations that `code` needs, directly or through each other. */
export function libraryFor(code: string): string[] {
  const needed = new Set([code]);
  for (const text of needed) {
    for (const word of new Set(text.match(/\w+/g))) {
      const declaration = declarations().get(word);
      if (declaration) needed.add(declaration);
    }
  }
  return [...needed].slice(1);
}
