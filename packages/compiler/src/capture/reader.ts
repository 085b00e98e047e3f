import { Inspector, type AnyFunction } from './inspector';

interface Scope {
  readonly description: string;
  readonly object: Record<string, unknown>;
}

// A function's scopes never gain a name, so these need no second look through the inspector.
const knownGlobals = new WeakMap<AnyFunction, Set<string>>();

/** Reads host values. One reader sees each function's variables as they were at its first look. */
export class HostReader {
  private scopes?: Map<AnyFunction, Scope[]>;

  variable(fn: AnyFunction, name: string): unknown {
    const globals = knownGlobals.get(fn);
    if (!globals?.has(name)) {
      const scope = this.scopesOf(fn).find(({ object }) => Object.hasOwn(object, name));
      if (scope) return scope.object[name];
      knownGlobals.set(fn, (globals ?? new Set<string>()).add(name));
    }
    return (globalThis as Record<string, unknown>)[name];
  }

  property(object: object, key: string): unknown {
    return (object as Record<string, unknown>)[key];
  }

  private scopesOf(fn: AnyFunction): Scope[] {
    this.scopes ??= new Map();
    let scopes = this.scopes.get(fn);
    if (!scopes) {
      const all = (Inspector.shared.internalProperty(fn, '[[Scopes]]') ?? []) as ArrayLike<Scope>;
      scopes = Array.from(all).filter(({ description }) => description !== 'Global');
      this.scopes.set(fn, scopes);
    }
    return scopes;
  }
}

/** Also remembers properties, so that a named kernel sees the same values in all its variants. */
export class FrozenReader extends HostReader {
  private readonly properties = new WeakMap<object, Map<string, unknown>>();

  override property(object: object, key: string): unknown {
    let known = this.properties.get(object);
    if (!known) this.properties.set(object, (known = new Map()));
    if (!known.has(key)) known.set(key, super.property(object, key));
    return known.get(key);
  }
}
