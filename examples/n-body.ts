// Gravity between all pairs of bodies. The same two functions run on the device and on the host.
import * as sycl from 'tsycl';
import { checkClose, noise, run } from './support';

const { vec, vec3 } = sycl;
const dt = 0.01;
/** Keeps the force finite when two bodies meet. */
const softening = 0.01;

const load = (array: sycl.Array1, i: number): sycl.Vec3 =>
  vec3(array[3 * i], array[3 * i + 1], array[3 * i + 2]);

function accelerate(i: number, positions: sycl.Array1, velocities: sycl.Array1): void {
  const count = positions.length / 3;
  const here = load(positions, i);
  let pull = vec3(0, 0, 0);
  for (let j = 0; j < count; j++) {
    const offset = vec.sub(load(positions, j), here);
    const squared = vec.dot(offset, offset) + softening;
    pull = vec.add(pull, vec.scale(offset, 1 / (squared * Math.sqrt(squared))));
  }
  velocities[3 * i] += (pull.x * dt) / count;
  velocities[3 * i + 1] += (pull.y * dt) / count;
  velocities[3 * i + 2] += (pull.z * dt) / count;
}

function move(k: number, positions: sycl.Array1, velocities: sycl.Array1): void {
  positions[k] += velocities[k] * dt;
}

export async function nBody(q: sycl.Queue, bodies = 1024, steps = 10): Promise<string> {
  const start = noise(3 * bodies, -1, 1);
  await using positions = new sycl.Buffer(start.slice());
  await using velocities = new sycl.Buffer(new Float32Array(3 * bodies));
  const [kick, drift] = [sycl.kernel(accelerate), sycl.kernel(move)];
  for (let step = 0; step < steps; step++) {
    q.parallelFor(bodies, kick.with(positions, velocities));
    q.parallelFor(3 * bodies, drift.with(positions, velocities));
  }

  const [hostPositions, hostVelocities] = [Float64Array.from(start), new Float64Array(3 * bodies)];
  for (let step = 0; step < steps; step++) {
    for (let i = 0; i < bodies; i++) accelerate(i, hostPositions, hostVelocities);
    for (let k = 0; k < 3 * bodies; k++) move(k, hostPositions, hostVelocities);
  }
  const error = checkClose('Coordinate', await positions.read(), hostPositions, 1e-5);
  return `${bodies} bodies after ${steps} steps in f32 are within ${error.toExponential(1)} of f64 on the host.`;
}

if (require.main === module) run(nBody);
