import * as sycl from '@tsycl/sycl';
import { record } from './graphs';
import { noise, same, type Suite } from './suite';

/** More than a vector, a sub-group and a work-group. */
const N = 300;

/** Runs the commands on their own and as a graph. Every bit of the arrays must be the same. */
async function agreesWithGraph<Arrays extends Record<string, sycl.TypedArray>>(
  q: sycl.Queue,
  makeArrays: () => Arrays,
  submit: (arrays: Arrays) => void,
): Promise<void> {
  const [expected, actual] = [makeArrays(), makeArrays()];
  submit(expected);
  await q.wait();
  await q.graph(record(q, () => submit(actual)).finalize());
  for (const name of Object.keys(actual)) same(actual[name], expected[name], 0, name);
}

export const fusion: Suite = (test) => {
  test('fused kernels round every store, and skip only their own rest on a return', (q) =>
    agreesWithGraph(
      q,
      () => ({
        x: Float32Array.from(noise(N)),
        y: Float32Array.from(noise(N, 2)),
        bytes: new Int8Array(N),
      }),
      ({ x, y, bytes }) => {
        q.parallelFor(N, (i) => (y[i] = y[i] * x[i]));
        q.parallelFor(N, (i) => (y[i] = y[i] - 0.25));
        q.parallelFor(N, (i) => {
          if (y[i] > 0.5) return;
          bytes[i] = 1000 * y[i];
        });
        q.parallelFor(N, (i) => (x[i] = -0 * (bytes[i] + y[i])));
        q.parallelFor(N, (i) => (x[i] = 1 / x[i]));
      },
    ));

  test(
    'fused kernels keep each its own precision',
    (q) =>
      agreesWithGraph(
        q,
        () => ({ narrow: Float32Array.from(noise(N)), wide: new Float64Array(N) }),
        ({ narrow, wide }) => {
          q.parallelFor(N, (i) => (narrow[i] = narrow[i] + 1e4 - 1e4));
          q.parallelFor(N, (i) => (wide[i] = narrow[i] / 3 + 1e4 - 1e4));
        },
      ),
    ['fp64'],
  );

  test('a kernel sees all that the one before it wrote, under any name', (q) => {
    const add = sycl.kernel((i: number, to: sycl.Array1, from: sycl.Array1) => (to[i] += from[i]));
    return agreesWithGraph(
      q,
      () => ({ a: Int32Array.from(noise(N + 1), (x) => x * 1e6), b: new Int32Array(N) }),
      ({ a, b }) => {
        q.parallelFor(N, add.with(b, a));
        q.parallelFor(N, (i) => (a[i] = b[N - 1 - i]));
        q.parallelFor(N, add.with(b, a.subarray(1)));
        q.parallelFor(N, add.with(a, b));
        q.parallelFor(N, add.with(b, new Uint8Array(a.buffer)));
      },
    );
  });
};
