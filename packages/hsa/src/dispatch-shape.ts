/** From a packet's grid and work-group, which have x first, to the runtime's range, which has it last. */
import { product, type Shape } from '@tsycl/compiler';
import type { KernelObject } from './kernel-objects';
import type { Dispatch } from './packet';
import { check, Status } from './status';

/** Throws, with HSA's status, if the kernel cannot run with the packet's sizes. */
export function shapeOf(packet: Dispatch, kernel: KernelObject): { range: number[]; shape: Shape } {
  checkSizes(packet, kernel);
  const { grid, group } = packet;
  const { name, shape: wanted } = kernel.code;
  const dimensions = wanted?.dimensions ?? packet.dimensions;
  const reversed = (sizes: readonly number[]): number[] => sizes.slice(0, dimensions).reverse();
  checkCompatible(
    product(grid.slice(dimensions)) === 1,
    () =>
      `${name} ${dimensions === 0 ? 'is a single task' : `has a ${dimensions}-dimensional range`}, so it cannot have the grid [${grid}].`,
  );
  const range = reversed(grid);
  if (wanted && !wanted.localRange) return { range, shape: wanted };
  const localRange = reversed(group);
  checkCompatible(
    !wanted || String(wanted.localRange) === String(localRange),
    () =>
      `${name} was built for work-groups of [${wanted!.localRange!.toReversed()}], not [${group}].`,
  );
  checkCompatible(
    grid.every((size, axis) => size % group[axis] === 0),
    () => `${name} needs whole work-groups, and [${group}] does not divide the grid [${grid}].`,
  );
  return { range, shape: { dimensions, localRange } };
}

function checkSizes(packet: Dispatch, { agent, symbol, code }: KernelObject): void {
  const { dimensions, grid, group, groupSegmentSize } = packet;
  const { workgroupMaxSize, workgroupMaxDim, groupSegmentMaxSize } = agent.info;
  checkCompatible(dimensions > 0, () => 'The setup field must give 1, 2 or 3 dimensions, not 0.');
  const most = code.maxWorkGroupSize ?? workgroupMaxSize;
  check(
    product(group) <= most && group.every((size, axis) => size <= workgroupMaxDim[axis]),
    Status.INVALID_ARGUMENT,
    () =>
      `The work-group [${group}] is too large: the limits are ${most} items, and [${workgroupMaxDim}].`,
  );
  checkCompatible(
    group.every((size, axis) => size >= 1 && size <= grid[axis]),
    () => `The work-group [${group}] must have sizes from 1 to those of the grid, [${grid}].`,
  );
  checkCompatible(
    product(grid.slice(dimensions)) === 1,
    () => `The grid [${grid}] has more dimensions than the setup field's ${dimensions}.`,
  );
  check(
    groupSegmentSize >= symbol.groupSegmentSize && groupSegmentSize <= groupSegmentMaxSize,
    Status.INVALID_ALLOCATION,
    () =>
      `The group segment of ${symbol.name} must have ${symbol.groupSegmentSize} to ${groupSegmentMaxSize} bytes, not ${groupSegmentSize}.`,
  );
}

function checkCompatible(condition: boolean, message: () => string): void {
  check(condition, Status.INCOMPATIBLE_ARGUMENTS, message);
}
