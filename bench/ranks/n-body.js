// One rank of the benchmark. Rank 0 prints the median time of a step, and a digest of the answer.
const { createHash } = require('node:crypto');
const { performance } = require('node:perf_hooks');
const sycl = require('tsycl');
const mpi = require('tsycl/mpi');

const BODIES = 16384;
const STEPS = 5;

// Every step reads all positions, so each rank sends its half to the other.
const advance = sycl.kernel((i, to, from) => {
  let [ax, ay, az] = [0, 0, 0];
  for (let j = 0; j < BODIES; j++) {
    const dx = from[3 * j] - from[3 * i];
    const dy = from[3 * j + 1] - from[3 * i + 1];
    const dz = from[3 * j + 2] - from[3 * i + 2];
    const squared = dx * dx + dy * dy + dz * dz + 0.01;
    const pull = 1 / (squared * Math.sqrt(squared));
    [ax, ay, az] = [ax + dx * pull, ay + dy * pull, az + dz * pull];
  }
  to[3 * i] = from[3 * i] + ax * 1e-7;
  to[3 * i + 1] = from[3 * i + 1] + ay * 1e-7;
  to[3 * i + 2] = from[3 * i + 2] + az * 1e-7;
});

async function main() {
  const q = new mpi.Queue();
  let from = new sycl.Buffer(Float64Array.from({ length: 3 * BODIES }, (_, k) => Math.sin(k * k)));
  let to = new sycl.Buffer(Float64Array, 3 * BODIES);
  const times = [];
  for (let step = 0; step <= STEPS; step++) {
    const start = performance.now();
    await q.parallelFor(BODIES, advance.with(to, from));
    await mpi.world.allreduce(new Int32Array(1), 'plus');
    times.push(performance.now() - start);
    [from, to] = [to, from];
  }
  const digest = createHash('sha256')
    .update(await from.read())
    .digest('hex');
  // The first step also builds the kernel.
  const milliseconds = times.slice(1).sort((a, b) => a - b)[STEPS >> 1];
  const threads = q.device.info.maxComputeUnits;
  if (mpi.world.rank === 0) console.log(JSON.stringify({ milliseconds, threads, digest }));
}

void main();
