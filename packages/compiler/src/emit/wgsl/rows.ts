/**
 * Local arrays with rows are declared as arrays of arrays. Dawn clamps every index, and a clamp on a
 * flat one keeps drivers from joining neighbouring loads: an H100's tiled product loses a quarter.
 */
import type { ArrayVariable, Expression, Kernel } from '../../ir/nodes';
import { allCode, forEachStatement } from '../../ir/walk';

/** An index that is the offset of a row plus a position within it. */
export function rowAndColumn(
  index: Expression,
): { offset: Expression; column: Expression; rowLength: number } | undefined {
  if (index.kind !== 'operation' || index.operator !== 'add') return undefined;
  const [offset, column] = index.operands;
  const rowLength = offset.kind === 'read' ? offset.variable.rowLength : undefined;
  return rowLength ? { offset, column, rowLength } : undefined;
}

export function rowLengthsOf(kernel: Kernel): Map<ArrayVariable, number> {
  const lengths = new Map<ArrayVariable, number>();
  forEachStatement(allCode(kernel), (statement) => {
    if (statement.kind !== 'load' || statement.array.space !== 'local') return;
    const { array, index } = statement;
    const rowLength = rowAndColumn(index)?.rowLength;
    if (rowLength && array.length && array.length % rowLength === 0) lengths.set(array, rowLength);
  });
  return lengths;
}
