/** SYCL's rules for buffers that share another's bytes. */
import { product, type ArrayView } from '@tsycl/compiler';
import type { Region } from '@tsycl/runtime';
import { denseView } from './arrays';
import { elementOfType, ensure, show } from './checks';
import { toSizes } from './range';

/** A buffer's shape and bytes. */
export interface Part {
  readonly view: ArrayView;
  readonly region: Region;
}

export function subBufferOf({ view, region }: Part, offset: unknown, range: unknown): Part {
  ensure(
    region.origin === undefined,
    'A sub-buffer cannot have sub-buffers. Take the part from the whole buffer.',
  );
  const { element, extents, strides } = view;
  const first = toSizes(offset, "A sub-buffer's offset");
  const sizes = toSizes(range, "A sub-buffer's range");
  const subject = (): string => `A sub-buffer with offset ${show(first)} and range ${show(sizes)}`;
  ensure(
    first.length === extents.length &&
      sizes.length === extents.length &&
      extents.every((extent, d) => first[d] + sizes[d] <= extent),
    () => `${subject()} does not fit a buffer of range ${show(extents)}.`,
  );
  const count = product(sizes);
  const linear = (indices: number[]): number =>
    indices.reduce((sum, index, d) => sum + index * strides[d], 0);
  ensure(
    count === 0 || linear(sizes.map((size) => size - 1)) + 1 === count,
    () =>
      `${subject()} is not contiguous in a buffer of range ${show(extents)}. Use a ranged accessor.`,
  );
  const start = Math.min(linear(first) * element.bytes, region.end);
  return {
    view: denseView(element, sizes),
    region: { storage: region.storage, start, end: start + count * element.bytes, origin: start },
  };
}

export function reinterpreted({ region }: Part, type: unknown, range: unknown): Part {
  const element = elementOfType(type);
  const { name } = element.Array;
  const bytes = region.end - region.start;
  const sizes = toSizes(range ?? Math.floor(bytes / element.bytes), "A buffer's range");
  ensure(
    product(sizes) * element.bytes === bytes,
    () =>
      `reinterpret() cannot change the size: the buffer has ${bytes} bytes, and a ${name} of range ${show(sizes)} has ${product(sizes) * element.bytes}.`,
  );
  ensure(
    region.start % element.bytes === 0,
    `A sub-buffer that starts at byte ${region.start} cannot be reinterpreted as a ${name}, which needs a multiple of ${element.bytes}.`,
  );
  return { view: denseView(element, sizes), region };
}
