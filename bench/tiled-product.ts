import type * as sycl from 'tsycl';

/** The function of a named kernel that multiplies square matrices, in work-groups of `tile` × `tile`. */
export function tiledProductOf(tile: number) {
  return function tiledProduct(
    item: sycl.NdItem,
    [a, b, c]: sycl.Array1[],
    left: sycl.Array2,
    right: sycl.Array2,
  ): void {
    const n = item.globalRange(0);
    const [y, x] = [item.localId(0), item.localId(1)];
    const [row, column] = [item.globalId(0), item.globalId(1)];
    let sum = 0;
    for (let start = 0; start < n; start += tile) {
      left[y][x] = a[row * n + start + x];
      right[y][x] = b[(start + y) * n + column];
      item.barrier();
      for (let k = 0; k < tile; k++) sum += left[y][k] * right[k][x];
      item.barrier();
    }
    c[row * n + column] = sum;
  };
}
