// Kernels with loops, branches and barriers of their own. peers/cpu-kernels.cpp has them in C++.
import * as sycl from 'tsycl';

export interface Workload {
  readonly output: Float32Array | Int32Array;
  launch(): unknown;
  /** Element `at` of the output, from plain JavaScript. */
  expected(at: number): number;
  /** The error allowed, as a part of the output's mean size. */
  readonly tolerance: number;
}

/** Gives arrays in shared USM, holding the same pseudo-random numbers below 1 as the peer's. */
export type Allocate = (length: number, seed: number) => Float32Array;

const [LENGTH, GRID, BODIES, PIXELS, LIMIT, ORDER, TILE] = [
  2 ** 26,
  4096,
  8192,
  1024,
  1000,
  1024,
  16,
];

export const WORKLOADS: Record<string, (q: sycl.Queue, array: Allocate) => Workload> = {
  triad(q, array) {
    const [a, b, c] = [0, 1, 2].map((seed) => array(LENGTH, seed));
    const expected = (i: number): number => b[i] + 0.4 * c[i];
    const launch = () => q.parallelFor(LENGTH, (i) => (a[i] = expected(i)));
    return { output: a, launch, expected, tolerance: 1e-6 };
  },

  dot(q, array) {
    const [b, c, total] = [array(LENGTH, 1), array(LENGTH, 2), array(1, 0)];
    const reduction = sycl.reduction(total, 'plus', { initializeToIdentity: true });
    return {
      output: total,
      launch: () => q.parallelFor(LENGTH, reduction, (i, sum) => sum.combine(b[i] * c[i])),
      expected: () => b.reduce((sum, value, i) => sum + value * c[i], 0),
      tolerance: 1e-5,
    };
  },

  stencil(q, array) {
    const [from, to] = [0, 1].map((seed) => array(GRID * GRID, seed));
    const before = to.slice();
    const onEdge = (y: number, x: number): boolean =>
      y === 0 || x === 0 || y === GRID - 1 || x === GRID - 1;
    const mean = (at: number): number =>
      0.2 * (from[at] + from[at - 1] + from[at + 1] + from[at - GRID] + from[at + GRID]);
    return {
      output: to,
      launch: () =>
        q.parallelFor([GRID, GRID], ([y, x]) => {
          if (y === 0 || x === 0 || y === GRID - 1 || x === GRID - 1) return;
          to[y * GRID + x] = mean(y * GRID + x);
        }),
      expected: (at) => (onEdge(Math.floor(at / GRID), at % GRID) ? before[at] : mean(at)),
      tolerance: 1e-6,
    };
  },

  'n-body'(q, array) {
    const [x, y, z, mass] = [0, 1, 2, 3].map((k) => array(BODIES, k << 20));
    const pull = array(3 * BODIES, 0);
    function pullOn(i: number): number[] {
      const [ownX, ownY, ownZ] = [x[i], y[i], z[i]];
      let [ax, ay, az] = [0, 0, 0];
      for (let j = 0; j < BODIES; j++) {
        const [dx, dy, dz] = [x[j] - ownX, y[j] - ownY, z[j] - ownZ];
        const inverse = 1 / Math.sqrt(0.01 + dx * dx + dy * dy + dz * dz);
        const scale = mass[j] * inverse * inverse * inverse;
        ax += dx * scale;
        ay += dy * scale;
        az += dz * scale;
      }
      return [ax, ay, az];
    }
    // DPC++ approximates roots and quotients by default, and its kernel asks for `rsqrt`.
    const attract = sycl.kernel(
      (i: number) => {
        [pull[i], pull[BODIES + i], pull[2 * BODIES + i]] = pullOn(i);
      },
      { fastMath: true },
    );
    return {
      output: pull,
      launch: () => q.parallelFor(BODIES, attract.with()),
      expected: (at) => pullOn(at % BODIES)[Math.floor(at / BODIES)],
      tolerance: 1e-3,
    };
  },

  Mandelbrot(q, array) {
    const floats = array(PIXELS * PIXELS, 0);
    const counts = new Int32Array(floats.buffer, floats.byteOffset, floats.length);
    function escapeTime(y: number, x: number): number {
      const [cr, ci] = [-2 + x * (2.5 / PIXELS), -1.25 + y * (2.5 / PIXELS)];
      let [re, im, count] = [0, 0, 0];
      for (; count < LIMIT && re * re + im * im <= 4; count++) {
        const next = re * re - im * im + cr;
        im = 2 * re * im + ci;
        re = next;
      }
      return count;
    }
    const draw = sycl.kernel(
      ([y, x]: [number, number], out: sycl.Array1) => (out[y * PIXELS + x] = escapeTime(y, x)),
      { precision: 'f32' },
    );
    return {
      output: counts,
      launch: () => q.parallelFor([PIXELS, PIXELS], draw.with(counts)),
      expected: (at) => escapeTime(Math.floor(at / PIXELS), at % PIXELS),
      // Long orbits near the set's edge differ between f32 and f64.
      tolerance: 1e-2,
    };
  },

  'matrix-product'(q, array) {
    const [a, b, c] = [0, 1, 0].map((seed) => array(ORDER * ORDER, seed));
    const launch = () =>
      q.submit((h) => {
        const [left, right] = [0, 1].map(() => h.localAccessor(Float32Array, [TILE, TILE]));
        h.parallelFor(sycl.ndRange([ORDER, ORDER], [TILE, TILE]), (item) => {
          const [y, x] = [item.localId(0), item.localId(1)];
          const [row, column] = [item.globalId(0), item.globalId(1)];
          let sum = 0;
          for (let start = 0; start < ORDER; start += TILE) {
            left[y][x] = a[row * ORDER + start + x];
            right[y][x] = b[(start + y) * ORDER + column];
            item.barrier();
            for (let k = 0; k < item.localRange(1); k++) sum += left[y][k] * right[k][x];
            item.barrier();
          }
          c[row * ORDER + column] = sum;
        });
      });
    function expected(at: number): number {
      const row = a.subarray(at - (at % ORDER)).subarray(0, ORDER);
      return row.reduce((sum, value, k) => sum + value * b[k * ORDER + (at % ORDER)], 0);
    }
    return { output: c, launch, expected, tolerance: 1e-5 };
  },
};
