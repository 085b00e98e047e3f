/** The declared arguments of a named kernel, from which it is compiled before any launch. */
import { between, type Interval } from './analysis/interval';
import { ARRAY_VIEW, type ArrayView } from './capture/array-view';
import type { AnyFunction } from './capture/inspector';
import { ELEMENTS, type Element } from './ir/elements';
import type { Shape } from './ir/nodes';
import { parseFunction } from './parse/parse-function';

export type ScalarType =
  'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'i64' | 'u64' | 'f32' | 'f64';

/** Plain data, which saved bundles hold. */
export type ArgumentType =
  | { readonly kind: 'scalar'; readonly type: ScalarType }
  | { readonly kind: 'global'; readonly element: Element['name']; readonly dimensions: number }
  | {
      readonly kind: 'local';
      readonly element: Element['name'];
      readonly extents: readonly number[];
    };

/** Code that is built ahead serves every range, length and stride up to this. */
export const MAX_SIZE_BUILT_AHEAD = 2 ** 31 - 1;

/** The values of an integer type that JavaScript reads as a number. */
export function intervalOfType(type: ScalarType): Interval | undefined {
  const { limits } = ELEMENTS[type];
  return limits && between(...limits);
}

/** Something of that type to compile for. Each `variant` gives scalars another value. */
export function placeholderFor(type: ArgumentType, variant: number): unknown {
  if (type.kind === 'scalar') return /^[iu]64$/.test(type.type) ? BigInt(variant) : variant;
  const extents = type.kind === 'local' ? type.extents : Array<number>(type.dimensions).fill(1);
  const view: ArrayView = {
    element: ELEMENTS[type.element as keyof typeof ELEMENTS],
    space: type.kind,
    extents,
    strides: extents.map((_, d) => extents.slice(d + 1).reduce((a, b) => a * b, 1)),
    writable: true,
  };
  return { [ARRAY_VIEW]: view };
}

/**
 * The index spaces that the function may be meant for, the likeliest first. There is none if it
 * also takes reducers.
 */
export function shapesOf(
  fn: AnyFunction,
  argumentCount: number,
  localRange?: readonly number[],
): { shape: Shape; scalarId: boolean }[] {
  const { params } = parseFunction(fn).node;
  if (params.length > argumentCount + 1) return [];
  const over = (shape: Shape, scalarId = false) => ({ shape, scalarId });
  const groups = localRange ? [over({ dimensions: localRange.length, localRange })] : [];
  if (params.length === argumentCount) return [...groups, over({ dimensions: 0 })];
  const [id] = params;
  if (id?.type !== 'ArrayPattern') return [...groups, over({ dimensions: 1 }, true)];
  return [over({ dimensions: Math.min(Math.max(id.elements.length, 1), 3) })];
}
