// Heat leaves a square plate through its cold edges: a stencil between two buffers that take turns.
import * as sycl from 'tsycl';
import { checkClose, run } from './support';

const diffusion = 0.2;

export async function heat(q: sycl.Queue, size = 512, steps = 200): Promise<string> {
  // A product of sines keeps its shape under the stencil, and fades by a known factor each step.
  const angle = (5 * Math.PI) / (size - 1);
  const start = Float32Array.from(
    { length: size * size },
    (_, i) => Math.sin(angle * Math.floor(i / size)) * Math.sin(angle * (i % size)),
  );
  const fading = (1 - 8 * diffusion * Math.sin(angle / 2) ** 2) ** steps;

  await using first = new sycl.Buffer(start.slice(), { range: [size, size] });
  await using second = new sycl.Buffer(Float32Array, [size, size]);
  let [current, next] = [first, second] as sycl.Buffer<Float32Array, 2>[];
  for (let step = 0; step < steps; step++) {
    q.submit((h) => {
      const from = current.access(h, 'read');
      const to = next.access(h, 'write', { noInit: true });
      h.parallelFor([size, size], ([y, x]) => {
        if (y > 0 && y < size - 1 && x > 0 && x < size - 1) {
          const around = from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1];
          to[y][x] = from[y][x] + diffusion * (around - 4 * from[y][x]);
        } else {
          to[y][x] = 0;
        }
      });
    });
    [current, next] = [next, current];
  }

  const error = checkClose(
    'Temperature',
    await current.read(),
    start.map((t) => t * fading),
    1e-4,
  );
  return `a ${size} × ${size} plate after ${steps} steps is within ${error.toExponential(1)} of the exact solution.`;
}

if (require.main === module) run(heat);
