/** The operands of `copy` and `fill`, as runs of bytes. */
import { arrayViewOf, product, type ArrayView, type TypedArray } from '@tsycl/compiler';
import {
  planCopy,
  planFill,
  refuseIfRetired,
  regionOf,
  residentRegion,
  State,
  type CommandQueue,
  type Plan,
  type Region,
  type Storage,
} from '@tsycl/runtime';
import type { ArrayOf } from './arrays';
import { ensure, show } from './checks';
import type { Dimensions } from './range';

/** A typed array, a buffer, an accessor or device memory. */
export type Memory = ArrayOf<number | bigint, Dimensions>;

export function copyPlan(source: object, target: object, queue?: CommandQueue): Plan {
  const [from, to] = [operand(source, 'source', queue), operand(target, 'target', queue)];
  ensure(to.view.writable, "The target of a copy is an accessor with the mode 'read'.", 'accessor');
  const [fromType, toType] = [from, to].map(({ view }) => view.element.Array.name);
  ensure(
    fromType === toType,
    () => `A copy does not convert, but its source is a ${fromType} and its target a ${toType}.`,
  );
  const [count, room] = [from, to].map(({ view }) => product(view.extents));
  ensure(
    count <= room,
    () => `The source of a copy has ${count} elements, and its target only ${room}.`,
  );

  const pieces: { source: Region; target: Region }[] = [];
  let next = 0;
  let free: Region | undefined;
  for (const row of from.rows) {
    for (let { start } = row; start < row.end;) {
      if (!free || free.start === free.end) free = to.rows[next++];
      const size = Math.min(row.end - start, free.end - free.start);
      pieces.push({
        source: { ...row, start, end: start + size },
        target: { ...free, end: free.start + size },
      });
      free = { ...free, start: free.start + size };
      start += size;
    }
  }
  return planCopy(pieces, queue);
}

/**
 * Bytes whose writer may fail go back by themselves, so that a failure costs no others. Those whose
 * failure the user has had already are left out.
 */
export function writeBackPlans(storage: Storage, data: TypedArray): Plan[] {
  const target = regionOf(data);
  ensure(
    target.end - target.start === storage.size,
    'A buffer cannot write back to its array, which was resized or detached.',
  );
  const parts: { start: number; end: number; risk?: object }[] = [];
  for (const { start, end, value } of storage.contents.slice(0, storage.size)) {
    const { writer } = value;
    if (writer?.failure?.delivered) continue;
    const risk = writer?.state === State.Settled && !writer.failure ? undefined : writer;
    const last = parts.at(-1);
    if (last?.end === start && last.risk === risk) last.end = end;
    else parts.push({ start, end, risk });
  }
  return parts.map(({ start, end }) =>
    planCopy([
      {
        source: { storage, start, end },
        target: { ...target, start: target.start + start, end: target.start + end },
      },
    ]),
  );
}

export function fillPlan(target: object, value: unknown, queue: CommandQueue): Plan {
  const { view, rows } = operand(target, 'target', queue);
  ensure(view.writable, "The target of a fill is an accessor with the mode 'read'.", 'accessor');
  const pattern = new view.element.Array(1);
  ensure(
    typeof value === typeof pattern[0],
    () => `A ${view.element.Array.name} is filled with a ${typeof pattern[0]}, not ${show(value)}.`,
  );
  pattern[0] = value as number;
  return planFill(rows, new Uint8Array(pattern.buffer), queue);
}

function operand(
  value: object,
  role: string,
  queue?: CommandQueue,
): { view: ArrayView; rows: Region[] } {
  const view = arrayViewOf(value);
  ensure(
    view?.space === 'global',
    () =>
      `The ${role} must be a typed array, a Buffer, an accessor or device memory, not ${show(value)}.`,
  );
  const region = regionOf(value);
  const { storage, start } = queue ? residentRegion(region, queue.device) : region;
  refuseIfRetired(storage);
  const { extents, strides, element } = view;
  const rowsFrom = (d: number, offset: number): Region[] => {
    const count = product(extents.slice(d));
    const dense = extents.every(
      (extent, inner) => inner <= d || strides[inner - 1] === extent * strides[inner],
    );
    if (count === 0) return [];
    if (dense)
      return [
        {
          storage,
          start: start + offset * element.bytes,
          end: start + (offset + count) * element.bytes,
        },
      ];
    return Array.from({ length: extents[d] }, (_, index) =>
      rowsFrom(d + 1, offset + index * strides[d]),
    ).flat();
  };
  return { view, rows: rowsFrom(0, 0) };
}
