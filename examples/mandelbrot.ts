import * as sycl from 'tsycl';

const [rows, columns] = [1200, 1600];
const limit = 500;

/** How many steps the pixel's point takes to escape. It is the same function on the host and the device. */
function escapeTime(y: number, x: number): number {
  const [re, im] = [(x / columns) * 3.2 - 2.2, (y / rows) * 2.4 - 1.2];
  let [a, b, steps] = [0, 0, 0];
  while (steps < limit && a * a + b * b < 4) {
    const next = a * a - b * b + re;
    b = 2 * a * b + im;
    a = next;
    steps++;
  }
  return steps;
}

/** Computes the set on the device and in plain JavaScript, and compares the results and the times. */
export async function raceMandelbrot(q: sycl.Queue): Promise<void> {
  const [onDevice, onHost] = [new Uint16Array(rows * columns), new Uint16Array(rows * columns)];
  const draw = (): sycl.Event =>
    q.parallelFor([rows, columns], ([y, x]) => {
      onDevice[y * columns + x] = escapeTime(y, x);
    });

  const first = await milliseconds(draw);
  const device = await milliseconds(draw);
  const host = await milliseconds(() => {
    for (let y = 0; y < rows; y++) {
      for (let x = 0; x < columns; x++) onHost[y * columns + x] = escapeTime(y, x);
    }
  });

  // Along the edge of the set, the roundings of f32 change the count.
  const exact = q.device.has('fp64');
  const differing = onDevice.filter((steps, i) => steps !== onHost[i]).length;
  if (differing > (exact ? 0 : onHost.length / 100))
    throw new Error(`${differing} pixels differ from plain JavaScript's.`);
  const outcome = exact ? 'f64: every pixel equals' : `f32: all but ${differing} pixels equal`;
  console.log(`Mandelbrot set, ${columns} × ${rows} in ${outcome} plain JavaScript's.`);
  console.log(`  plain JavaScript  ${host.toFixed(1)} ms`);
  console.log(
    `  tsycl             ${device.toFixed(1)} ms with transfers (${first.toFixed(0)} ms the first time, with the build)`,
  );
  console.log(`  speed-up          ${(host / device).toFixed(1)}×`);
}

async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
