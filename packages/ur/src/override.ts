import type { Adapter } from './adapter';

/** An adapter that stands in for all the configured ones until it is removed. */
export interface AdapterOverride {
  readonly adapter: Adapter;
  /** Run on removal, so that whoever used the adapter can release its handles. */
  readonly onRemove: (() => void)[];
  /** Set by whoever uses the adapter. It grows with each command that ends, on the host too. */
  progress?: () => number;
}

const overrides: AdapterOverride[] = [];

export function activeOverride(): AdapterOverride | undefined {
  return overrides.at(-1);
}

/** Makes `adapter` the only one, until the returned function is called. */
export function overrideAdapters(adapter: Adapter): () => void {
  const override: AdapterOverride = { adapter, onRemove: [] };
  overrides.push(override);
  return () => {
    const position = overrides.indexOf(override);
    if (position < 0) return;
    overrides.splice(position, 1);
    for (const cleanUp of override.onRemove) cleanUp();
  };
}
