import type { Adapter } from '../adapter';
import { leakChecking } from './leak-checking';
import { tracing } from './tracing';
import { validation } from './validation';

export { intercept, type AnyEntryPoint } from './intercept';

/** From the layer nearest the adapter to the one nearest the runtime. */
export const LAYER_NAMES = ['leakChecking', 'validation', 'tracing'] as const;

export type LayerName = (typeof LAYER_NAMES)[number];

const LAYERS: Record<LayerName, (adapter: Adapter) => Adapter> = {
  leakChecking,
  validation,
  tracing,
};

/** Wraps an adapter that has not been called yet. The order of `names` does not matter. */
export function applyLayers(adapter: Adapter, names: readonly LayerName[]): Adapter {
  return LAYER_NAMES.filter((name) => names.includes(name)).reduce(
    (inner, name) => LAYERS[name](inner),
    adapter,
  );
}
