/** Range mappers, for an accessor's option `mapper`. */
import type { Range } from '@tsycl/sycl';
import { ensure, show, toSizes, type RangeMapper } from '@tsycl/sycl/internal';

/** The elements at the chunk's own ids. Dimensions that the kernel lacks are taken whole. */
export function oneToOne(): RangeMapper {
  return (chunk, arrayRange) => ({
    offset: arrayRange.map((_, d) => chunk.offset[d] ?? 0),
    range: arrayRange.map((size, d) => chunk.range[d] ?? size),
  });
}

/** `oneToOne`, and `radius` more elements on each side. One number serves for every dimension. */
export function neighborhood(radius: Range): RangeMapper {
  const radii = toSizes(radius, "A neighborhood's radius");
  return (chunk, arrayRange) => {
    ensure(
      typeof radius === 'number' || radii.length === arrayRange.length,
      () => `The radius ${show(radius)} does not fit an accessor of range ${show(arrayRange)}.`,
      'accessor',
    );
    const { offset, range } = oneToOne()(chunk, arrayRange);
    return {
      offset: offset.map((first, d) => first - (radii[d] ?? radii[0])),
      range: range.map((size, d) => size + 2 * (radii[d] ?? radii[0])),
    };
  };
}

/** `oneToOne`, but all of one dimension. */
export function slice(dimension: 0 | 1 | 2): RangeMapper {
  return (chunk, arrayRange) => {
    ensure(
      Number.isInteger(dimension) && dimension >= 0 && dimension < arrayRange.length,
      () =>
        `An accessor of range ${show(arrayRange)} has no dimension ${show(dimension)} to slice.`,
      'accessor',
    );
    const { offset, range } = oneToOne()(chunk, arrayRange);
    return {
      offset: offset.with(dimension, 0),
      range: range.with(dimension, arrayRange[dimension]),
    };
  };
}

/** The same elements for every chunk. */
export function fixed(offset: Range, range: Range): RangeMapper {
  const region = {
    offset: toSizes(offset, "A fixed region's offset"),
    range: toSizes(range, "A fixed region's range"),
  };
  return () => region;
}

/** Every element. */
export function all(): RangeMapper {
  return (_, arrayRange) => ({ offset: arrayRange.map(() => 0), range: arrayRange });
}
