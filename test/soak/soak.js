// npm run soak -- BACKEND COMMANDS [--no-dispose]
// Mixed commands, each round checked. It fails if memory grows, or if a handle is left at exit.
const assert = require('node:assert');
const { setTimeout } = require('node:timers/promises');
const { parseArgs } = require('node:util');
const sycl = require('tsycl');

const LENGTH = 1024;
const COMMANDS_PER_ROUND = 20;
const STAGES = 10;
/** The first stages warm up V8, the pools and the driver. */
const WARM_STAGES = 4;
const ALLOWED_GROWTH_MB = { heap: 2, resident: 48 };

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { 'no-dispose': { type: 'boolean' } },
});
const [backend = 'cpu', commands = 1_000_000] = positionals;
sycl.configure({ deviceSelector: backend, layers: ['leakChecking'] });

const add = sycl.kernel((i, data, amount) => void (data[i] += amount));
const gather = sycl.kernel((i, to, from, at) => void (to[i] = from[at[i]]));
const total = sycl.kernel((i, sum, data) => sum.combine(data[i]));
const reversed = Int32Array.from({ length: LENGTH }, (_, i) => LENGTH - 1 - i);

async function round(number, unordered, ordered) {
  const seed = number % 1000;
  const q = number % 50 === 0 ? new sycl.Queue() : unordered;
  const buffer = new sycl.Buffer(Int32Array, LENGTH);
  const usm = sycl.mallocDevice(Int32Array, LENGTH, q);
  const [plain, sum] = [new Int32Array(LENGTH), new Int32Array(1)];
  q.fill(buffer, seed);
  for (let k = 0; k < 11; k++) ordered.parallelFor(LENGTH, add.with(buffer, 1));
  q.parallelFor(LENGTH / 2, add.with(buffer.subBuffer(LENGTH / 2, LENGTH / 2), 2));
  q.copy(buffer, usm);
  q.parallelFor(LENGTH, (i) => void (usm[i] += seed));
  q.parallelFor(LENGTH, gather.with(plain, usm, reversed));
  q.submit((h) => {
    const data = buffer.access(h);
    h.hostTask(() => void (data[0] += plain[0]));
  });
  q.parallelFor(LENGTH, sycl.reduction(sum, 'plus'), total.with(buffer));
  const [contents] = await Promise.all([buffer.read(), q.fill(usm, 0), q.wait()]);
  assert.deepStrictEqual(
    [contents[0], contents[LENGTH - 1], sum[0]],
    [3 * seed + 24, seed + 13, LENGTH * (seed + 12) + 2 * seed + 13],
  );
  if (values['no-dispose']) return;
  sycl.free(usm);
  await buffer.dispose();
  if (q !== unordered) await q.dispose();
}

/** What is collected frees its handles in a later turn, and may let more be collected. */
async function megabytesInUse() {
  for (let pass = 0; pass < 3; pass++) {
    globalThis.gc();
    await setTimeout(20);
  }
  const { heapUsed, rss } = process.memoryUsage();
  return { heap: Math.round(heapUsed / 1e5) / 10, resident: Math.round(rss / 1e6) };
}

async function main() {
  const queues = [new sycl.Queue(), new sycl.Queue({ inOrder: true })];
  const roundsPerStage = Math.ceil(commands / COMMANDS_PER_ROUND / STAGES);
  const samples = [];
  let number = 0;
  for (let stage = 1; stage <= STAGES; stage++) {
    const lane = async () => {
      while (number < stage * roundsPerStage) await round(number++, ...queues);
    };
    await Promise.all(Array.from({ length: 8 }, lane));
    samples.push({ commands: number * COMMANDS_PER_ROUND, ...(await megabytesInUse()) });
  }
  console.log(`${queues[0].device.name}, memory in MB:`);
  console.table(samples);
  for (const [kind, allowed] of Object.entries(ALLOWED_GROWTH_MB)) {
    const warm = Math.max(...samples.slice(0, WARM_STAGES).map((sample) => sample[kind]));
    const growth = samples.at(-1)[kind] - warm;
    assert.ok(growth <= allowed, `The ${kind} memory grew by ${growth} MB.`);
  }
}

main();
