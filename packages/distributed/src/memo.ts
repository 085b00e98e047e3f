const MAX_PER_OWNER = 64;

/** What was worked out from an object and a key. A loop plans the same step over and over, for every rank. */
export class Memo<T> {
  private readonly byOwner = new WeakMap<object, Map<string, T>>();

  get(owner: object, key: string, compute: () => T): T {
    let known = this.byOwner.get(owner);
    if (!known || known.size > MAX_PER_OWNER) this.byOwner.set(owner, (known = new Map()));
    if (!known.has(key)) known.set(key, compute());
    return known.get(key)!;
  }
}
