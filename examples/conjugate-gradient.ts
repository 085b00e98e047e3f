// Solves a sparse system. The vectors stay on the device, and only dot products come back.
import * as sycl from 'tsycl';
import { checkClose, noise, run } from './support';

/** Compressed rows: row i has the entries from `starts[i]` up to `starts[i + 1]`. */
interface Sparse {
  starts: sycl.Array1;
  columns: sycl.Array1;
  values: sycl.Array1;
}

function rowTimes({ starts, columns, values }: Sparse, i: number, vector: sycl.Array1): number {
  let sum = 0;
  for (let k = starts[i]; k < starts[i + 1]; k++) sum += values[k] * vector[columns[k]];
  return sum;
}

/** The five-point Laplacian of a square grid. */
function laplacian(side: number): {
  starts: Int32Array;
  columns: Int32Array;
  values: Float64Array;
} {
  const [starts, columns, values]: number[][] = [[0], [], []];
  for (let i = 0; i < side * side; i++) {
    const sideways = [i - 1, i + 1].filter((j) => Math.floor(j / side) === Math.floor(i / side));
    for (const j of [i, i - side, i + side, ...sideways]) {
      if (j < 0 || j >= side * side) continue;
      columns.push(j);
      values.push(j === i ? 4 : -1);
    }
    starts.push(columns.length);
  }
  return {
    starts: Int32Array.from(starts),
    columns: Int32Array.from(columns),
    values: Float64Array.from(values),
  };
}

export async function conjugateGradient(q: sycl.Queue, side = 256): Promise<string> {
  const n = side * side;
  const host = laplacian(side);
  const solution = Float64Array.from(noise(n, -1, 1));
  const b = solution.map((_, i) => rowTimes(host, i, solution));

  await using starts = new sycl.Buffer(host.starts);
  await using columns = new sycl.Buffer(host.columns);
  await using values = new sycl.Buffer(host.values);
  await using x = new sycl.Buffer(new Float64Array(n));
  await using residual = new sycl.Buffer(b.slice());
  await using direction = new sycl.Buffer(b.slice());
  await using product = new sycl.Buffer(Float64Array, n);

  async function sumOf(term: (i: number) => number): Promise<number> {
    const total = new Float64Array(1);
    await q.parallelFor(n, sycl.reduction(total, 'plus'), (i, sum) => sum.combine(term(i)));
    return total[0];
  }

  let squared = await sumOf((i) => residual[i] ** 2);
  let iterations = 0;
  for (; squared > 1e-20 && iterations < n; iterations++) {
    const curvature = await sumOf((i) => {
      product[i] = rowTimes({ starts, columns, values }, i, direction);
      return direction[i] * product[i];
    });
    const step = squared / curvature;
    const nextSquared = await sumOf((i) => {
      x[i] += step * direction[i];
      residual[i] -= step * product[i];
      return residual[i] ** 2;
    });
    const carry = nextSquared / squared;
    q.parallelFor(n, (i) => {
      direction[i] = residual[i] + carry * direction[i];
    });
    squared = nextSquared;
  }

  const error = checkClose('Unknown', await x.read(), solution, 1e-6);
  return `${n} unknowns are within ${error.toExponential(1)} of the solution after ${iterations} iterations.`;
}

if (require.main === module) run(conjugateGradient);
