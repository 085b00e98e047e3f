// Multiplies square matrices. A work-group shares one tile of each through local memory.
import * as sycl from 'tsycl';
import { checkClose, noise, run } from './support';

const tile = 16;

export async function matrixProduct(q: sycl.Queue, n = 500): Promise<string> {
  const [a, b, c] = [noise(n * n, -1, 1, 1), noise(n * n, -1, 1, 2), new Float32Array(n * n)];
  const padded = Math.ceil(n / tile) * tile;

  await q.submit((h) => {
    const left = h.localAccessor(Float32Array, [tile, tile]);
    const right = h.localAccessor(Float32Array, [tile, tile]);
    h.parallelFor(sycl.ndRange([padded, padded], [tile, tile]), (item) => {
      const [row, column] = [item.globalId(0), item.globalId(1)];
      const [y, x] = [item.localId(0), item.localId(1)];
      let sum = 0;
      for (let start = 0; start < n; start += tile) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        item.barrier();
        for (let k = 0; k < tile; k++) sum += left[y][k] * right[k][x];
        item.barrier();
      }
      if (row < n && column < n) c[row * n + column] = sum;
    });
  });

  const expected = new Float64Array(n * n);
  for (let row = 0; row < n; row++) {
    for (let k = 0; k < n; k++) {
      for (let column = 0; column < n; column++)
        expected[row * n + column] += a[row * n + k] * b[k * n + column];
    }
  }
  const error = checkClose('Element', c, expected, 1e-3);
  return `a product of ${n} × ${n} matrices in f32 is within ${error.toExponential(1)} of f64 on the host.`;
}

if (require.main === module) run(matrixProduct);
