// Traces light among spheres and writes a picture: `ts-node examples/path-tracer.ts [out.png]`.
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import * as sycl from 'tsycl';
import { checkClose, run } from './support';

const { vec, vec3 } = sycl;
const maxBounces = 8;
const eye = vec3(0, 1.3, 5);

const spheres = [
  { centre: vec3(0, -100, 0), radius: 100, colour: vec3(0.6, 0.6, 0.55), mirror: false },
  { centre: vec3(0, 1, -0.5), radius: 1, colour: vec3(0.9, 0.9, 0.9), mirror: true },
  { centre: vec3(-1.9, 0.68, 0.3), radius: 0.7, colour: vec3(0.8, 0.15, 0.1), mirror: false },
  { centre: vec3(1.8, 0.58, 0.5), radius: 0.6, colour: vec3(0.1, 0.3, 0.8), mirror: false },
  { centre: vec3(0.6, 0.29, 1.6), radius: 0.3, colour: vec3(0.9, 0.7, 0.3), mirror: true },
];

function nearestHit(origin: sycl.Vec3, direction: sycl.Vec3): { index: number; distance: number } {
  let [index, distance] = [-1, Infinity];
  for (let k = 0; k < spheres.length; k++) {
    const { centre, radius } = spheres[k];
    const offset = vec.sub(centre, origin);
    const along = vec.dot(offset, direction);
    // NaN if the ray misses.
    const entry = along - Math.sqrt(along ** 2 - vec.dot(offset, offset) + radius ** 2);
    if (entry > 0.001 && entry < distance) [index, distance] = [k, entry];
  }
  return { index, distance };
}

function randomDirection(random: sycl.RandomStream): sycl.Vec3 {
  const [z, angle] = [2 * random.uniform() - 1, 2 * Math.PI * random.uniform()];
  const radius = Math.sqrt(1 - z * z);
  return vec3(radius * Math.cos(angle), radius * Math.sin(angle), z);
}

/** The sky's light that reaches the eye from `direction`. */
function trace(direction: sycl.Vec3, random: sycl.RandomStream): sycl.Vec3 {
  let origin = eye;
  let filter = vec3(1, 1, 1);
  for (let bounce = 0; bounce < maxBounces; bounce++) {
    const { index, distance } = nearestHit(origin, direction);
    if (index < 0)
      return vec.mul(
        filter,
        vec.mix(vec3(1, 1, 1), vec3(0.3, 0.5, 1), Math.sqrt(Math.abs(direction.y))),
      );
    const { centre, colour, mirror } = spheres[index];
    origin = vec.add(origin, vec.scale(direction, distance));
    const normal = vec.normalize(vec.sub(origin, centre));
    direction = mirror
      ? vec.reflect(direction, normal)
      : vec.normalize(vec.add(normal, randomDirection(random)));
    filter = vec.mul(filter, colour);
  }
  return vec3(0, 0, 0);
}

/** Red, green, blue and alpha, from 0 to 255. */
function shade(y: number, x: number, height: number, width: number, samples: number): number[] {
  const random = sycl.randomStream(1, y * width + x);
  let sum = vec3(0, 0, 0);
  for (let sample = 0; sample < samples; sample++) {
    const right = (x + random.uniform() - width / 2) / height;
    const up = (height / 2 - y - random.uniform()) / height;
    sum = vec.add(sum, trace(vec.normalize(vec3(right, up - 0.15, -1.3)), random));
  }
  const colour = vec.map(sum, (light) => 255 * Math.sqrt(light / samples));
  return [colour.x, colour.y, colour.z, 255];
}

export async function pathTracer(
  q: sycl.Queue,
  path: string,
  height = 360,
  samples = 64,
): Promise<string> {
  const width = Math.round((height * 16) / 9);
  const pixels = new Uint8ClampedArray(height * width * 4);
  // The kernel touches no float array, so it would otherwise compute in f64.
  await new sycl.Queue({ device: q.device, precision: 'f32' }).parallelFor(
    [height, width],
    ([y, x]) => {
      const colour = shade(y, x, height, width, samples);
      for (let channel = 0; channel < 4; channel++)
        pixels[(y * width + x) * 4 + channel] = colour[channel];
    },
  );

  // Rounding sends a rare ray another way than on the host, so the check is of a row's mean error.
  const row = Math.floor(height / 2);
  const expected = Array.from({ length: width }, (_, x) =>
    shade(row, x, height, width, samples),
  ).flat();
  const errors = expected.map((value, k) => Math.abs(value - pixels[row * width * 4 + k]));
  checkClose('Mean error', [errors.reduce((a, b) => a + b) / errors.length], [0], 1);

  const png = new PNG({ width, height });
  png.data.set(pixels);
  writeFileSync(path, PNG.sync.write(png));
  return `wrote ${path}, ${width} × ${height} with ${samples} samples a pixel. Its middle row agrees with the host's.`;
}

if (require.main === module)
  run((q) => pathTracer(q, process.argv[2] ?? join(tmpdir(), 'spheres.png')));
