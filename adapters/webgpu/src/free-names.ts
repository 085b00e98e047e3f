/** A member or an attribute's name is one token with its sign, and a number one with its suffix. */
const TOKEN = /[.@]\s*\p{XID_Continue}+|var\s*<[^>]*>|\p{XID_Continue}+|[{};:]/gu;
const DECLARES = /^(let|const|var)$|^var\s*</;

interface Scope {
  readonly names: Set<string>;
  /** The head of a `for` loop, which ends with the block after it. */
  readonly isHead?: boolean;
}

/** The words of a valid WGSL function, less those that name its own parameters and variables. */
export function freeNames(text: string): string[] {
  const tokens: string[] = text.match(TOKEN) ?? [];
  const body = tokens.indexOf('{');
  const parameters = tokens.slice(0, body).filter((_, k) => tokens[k + 1] === ':');
  const scopes: Scope[] = [{ names: new Set(parameters) }];
  const free: string[] = [];
  let declared: string | undefined;
  for (let k = body; k < tokens.length; k++) {
    const token = tokens[k];
    if (token === '{' || token === 'for') {
      scopes.push({ names: new Set(), isHead: token === 'for' });
    } else if (token === '}') {
      scopes.pop();
      if (scopes.at(-1)!.isHead) scopes.pop();
    } else if (DECLARES.test(token)) {
      declared = tokens[++k];
    } else if (token === ';') {
      // Within its own initialiser a name still has its outer meaning.
      if (declared) scopes.at(-1)!.names.add(declared);
      declared = undefined;
    } else if (!scopes.some(({ names }) => names.has(token))) {
      free.push(token);
    }
  }
  return free;
}
