import { readFileSync, writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import * as sycl from 'tsycl';

const GAUSSIAN = [1, 4, 6, 4, 1].map((weight) => weight / 16);
const EDGE_GAIN = 2;

/** The pixel at a place, or at the nearest one inside the picture. */
function at(image: sycl.Array2, y: number, x: number): number {
  const clamp = (index: number, length: number): number => Math.min(Math.max(index, 0), length - 1);
  return image[clamp(y, image.length)][clamp(x, image[0].length)];
}

function blurred(image: sycl.Array2, y: number, x: number): number {
  let sum = 0;
  for (let dy = 0; dy < 5; dy++) {
    for (let dx = 0; dx < 5; dx++)
      sum += GAUSSIAN[dy] * GAUSSIAN[dx] * at(image, y + dy - 2, x + dx - 2);
  }
  return sum;
}

/** The length of the Sobel gradient. */
function edge(image: sycl.Array2, y: number, x: number): number {
  const near = (dy: number, dx: number): number => at(image, y + dy, x + dx);
  const down =
    near(1, -1) + 2 * near(1, 0) + near(1, 1) - near(-1, -1) - 2 * near(-1, 0) - near(-1, 1);
  const across =
    near(-1, 1) + 2 * near(0, 1) + near(1, 1) - near(-1, -1) - 2 * near(0, -1) - near(1, -1);
  return EDGE_GAIN * Math.hypot(down, across);
}

/** Brightness over a white background, so that the colour of a transparent pixel does not show. */
function brightness(rgba: sycl.Array1, pixel: number): number {
  const first = pixel * 4;
  const luma = 0.2126 * rgba[first] + 0.7152 * rgba[first + 1] + 0.0722 * rgba[first + 2];
  return 255 + ((luma - 255) * rgba[first + 3]) / 255;
}

/** Blurs a picture and finds its edges, as one byte of grey for each pixel. */
export async function findEdges(
  q: sycl.Queue,
  rgba: Uint8Array,
  rows: number,
  columns: number,
): Promise<Uint8ClampedArray> {
  await using grey = new sycl.Buffer(Float32Array, [rows, columns]);
  await using smooth = new sycl.Buffer(Float32Array, [rows, columns]);
  await using edges = new sycl.Buffer(Uint8ClampedArray, [rows, columns]);
  q.submit((h) => {
    const target = grey.access(h, 'write', { noInit: true });
    h.parallelFor([rows, columns], ([y, x]) => (target[y][x] = brightness(rgba, y * columns + x)));
  });
  for (const [from, to, filter] of [
    [grey, smooth, blurred],
    [smooth, edges, edge],
  ] as const) {
    q.submit((h) => {
      const source = from.access(h, 'read');
      const target = to.access(h, 'write', { noInit: true });
      h.parallelFor([rows, columns], ([y, x]) => (target[y][x] = filter(source, y, x)));
    });
  }
  return await edges.read();
}

/** The same three steps in plain JavaScript. */
function findEdgesOnHost(rgba: Uint8Array, rows: number, columns: number): Uint8ClampedArray[] {
  const image = (pixel: (y: number, x: number) => number): Float32Array[] =>
    Array.from({ length: rows }, (_, y) => new Float32Array(columns).map((_, x) => pixel(y, x)));
  const grey = image((y, x) => brightness(rgba, y * columns + x));
  const smooth = image((y, x) => blurred(grey, y, x));
  return image((y, x) => edge(smooth, y, x)).map((row) => new Uint8ClampedArray(row));
}

export async function filterPng(q: sycl.Queue, input: string, output: string): Promise<void> {
  if (input === output)
    throw new Error(`The output would overwrite ${input}. Give it another name.`);
  const { data, height, width } = readPng(input);
  const edges = await findEdges(q, data, height, width);
  findEdgesOnHost(data, height, width).forEach((row, y) => {
    // The device computes in f32, so a value may round to the next byte.
    const x = row.findIndex((value, x) => Math.abs(value - edges[y * width + x]) > 1);
    if (x >= 0) throw new Error(`The pixel at ${x}, ${y} differs from plain JavaScript's.`);
  });
  const picture = Object.assign(new PNG(), { width, height, data: Buffer.from(edges) });
  writeFileSync(
    output,
    PNG.sync.write(picture, { inputColorType: 0, colorType: 0, inputHasAlpha: false }),
  );
  console.log(`Wrote ${output} (${width} × ${height}). It agrees with plain JavaScript.`);
}

/** Any kind of PNG, as four bytes for each pixel. */
function readPng(path: string): PNG {
  const bytes = readFileSync(path);
  try {
    return PNG.sync.read(bytes);
  } catch (error) {
    throw new Error(`${path} is not a PNG file, or is damaged (${(error as Error).message}).`);
  }
}
