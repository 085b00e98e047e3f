import * as sycl from 'tsycl';

sycl.configure({ deviceSelector: 'reference' });
export const [device] = sycl.getDevices();

/** Each use of the device has memory of its own, as separate devices would. */
export function queueOf(count: number, options: Partial<sycl.DistributedQueueOptions> = {}) {
  return new sycl.DistributedQueue({ devices: Array(count).fill(device), ...options });
}

export function iota(length: number) {
  return Float64Array.from({ length }, (_, i) => i);
}

export function column(q: { counters(): sycl.Counters[] }, name: keyof sycl.Counters) {
  return q.counters().map((counters) => counters[name]);
}

export type Grid = sycl.Buffer<Float64Array, 2>;

export function numberCells(q: sycl.Queue, grid: Grid) {
  return q.submit((h) => {
    const cells = grid.access(h, 'write');
    h.parallelFor([grid.range[0], grid.range[1]], ([y, x]) => {
      cells[y][x] = y * cells[0].length + x;
    });
  });
}

/** Of the interior. */
export function smooth(q: sycl.Queue, source: Grid, target: Grid, mapper?: sycl.RangeMapper) {
  const [rows, columns] = source.range;
  return q.submit((h) => {
    const from = source.access(h, 'read', { mapper });
    const to = target.access(h, 'write');
    h.parallelFor([rows, columns], ([y, x]) => {
      if (y === 0 || x === 0 || y === rows - 1 || x === columns - 1) return;
      to[y][x] = from[y - 1][x] + from[y + 1][x] - from[y][x - 1] * from[y][x + 1];
    });
  });
}
