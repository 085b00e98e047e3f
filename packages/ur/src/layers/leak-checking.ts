import type { Adapter } from '../adapter';
import { UrError, UrResult } from '../result';
import { intercept } from './intercept';
import { Ledger, type Entry } from './ledger';

const MOST_LISTED = 20;

/** Fails the release of a context, once that is done, if any of its handles is still unreleased. */
export function leakChecking(adapter: Adapter): Adapter {
  const ledger = new Ledger();
  return intercept(adapter, (name, params, proceed) => {
    const result = proceed(params);
    ledger.record(name, params, result);
    const context = name === 'contextRelease' ? ledger.find(params.context) : undefined;
    if (context?.references !== 0) return result;
    const leaks = [...ledger.live].filter((entry) => entry.context === context);
    if (leaks.length === 0) return result;
    const headline = `Leak checking: ${leaks.length} of the ${adapter.backend} adapter's handles outlived their context.`;
    const lines = [headline, ...leaks.slice(0, MOST_LISTED).map(describe)];
    throw new UrError(UrResult.ERROR_INVALID_OPERATION, lines.join('\n'));
  });
}

function describe({ label, madeBy, size }: Entry): string {
  return `  ${label}, from ${madeBy}${size === undefined ? '' : `, ${size} bytes`}`;
}
