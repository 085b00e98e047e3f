import fc from 'fast-check';
import * as sycl from 'tsycl';

const wrapped = require('./fixtures/wrapped-cpu.js');
const { calls, failures } = wrapped;

sycl.configure({
  adapters: [require.resolve('./fixtures/wrapped-cpu.js'), 'reference'],
  deviceSelector: '*',
  layers: ['validation'],
});
const [device, other] = ['cpu', 'reference'].map((name) =>
  sycl.getDevices().find(({ backend }) => backend === name),
);

const N = 4;
const mix = (i: number, to: sycl.Array1, from: sycl.Array1, salt: number) => {
  to[i] = Math.imul(to[i], 31) ^ from[i] ^ salt;
};
const mixing = sycl.kernel(mix, { name: 'mix' });
const count = sycl.kernel((cells: sycl.Array1, at: number) => void cells[at]++);

/** A queue on which `count` is built, so that its launches start at once. */
async function warmQueue() {
  const q = new sycl.Queue({ device, inOrder: true });
  await q.singleTask(count.with(new Int32Array(N), 0));
  for (const name of Object.keys(calls)) calls[name] = 0;
  Object.assign(failures, { now: -1, later: -1 });
  return { q, cells: new sycl.Buffer(Int32Array, N) };
}

test('random programs with long runs of launches match sequential execution', async () => {
  const q = new sycl.Queue({ device, inOrder: true });
  const elsewhere = [new sycl.Queue({ device: other }), new sycl.Queue({ device, inOrder: true })];
  const launch = fc.record({ to: fc.nat(3), from: fc.nat(3), varies: fc.boolean() });
  const round = fc.record({
    cycle: fc.array(launch, { minLength: 1, maxLength: 3 }),
    length: fc.integer({ min: 10, max: 70 }),
    then: fc.constantFrom('nothing', 'device', 'queue', 'read', 'host task', 'wait', 'turn'),
    on: fc.nat(3),
  });
  const run = async (rounds: (typeof round extends fc.Arbitrary<infer R> ? R : never)[]) => {
    const expected = [0, 1, 2, 3].map(() => new Int32Array(N));
    const arrays = [
      new sycl.Buffer(Int32Array, N),
      new sycl.Buffer(Int32Array, N),
      sycl.mallocShared(Int32Array, N, q),
      new Int32Array(N),
    ];
    const both = (queue: sycl.Queue, to: number, from: number, salt: number) => {
      queue.parallelFor(N, mixing.with(arrays[to], arrays[from], salt));
      for (let i = 0; i < N; i++) mix(i, expected[to], expected[from], salt);
    };
    const reads: [Int32Array, Int32Array][] = [];
    const read = (k: number) => {
      reads.push([new Int32Array(N), expected[k].slice()]);
      elsewhere[1].copy(arrays[k], reads.at(-1)![0]);
    };
    for (const { cycle, length, then, on } of rounds) {
      for (let k = 0; k < length; k++) {
        const { to, from, varies } = cycle[k % cycle.length];
        both(q, to, from, varies ? k + 1 : 7);
      }
      if (then === 'device' || then === 'queue') both(elsewhere[+(then === 'queue')], on, 0, 5);
      else if (then === 'read') read(on);
      else if (then === 'host task') q.submit((h) => h.hostTask(() => {}));
      else if (then === 'wait') await q.wait();
      else if (then === 'turn') await null;
    }
    arrays.forEach((_, k) => read(k));
    await Promise.all([q, ...elsewhere].map((queue) => queue.wait()));
    for (const [actual, wanted] of reads) expect(actual).toEqual(wanted);
  };
  const numRuns = Number(process.env.PROGRAM_RUNS ?? 25);
  const seed = Number(process.env.PROGRAM_SEED ?? 1);
  await fc.assert(fc.asyncProperty(fc.array(round, { maxLength: 6 }), run), { seed, numRuns });
});

test('a long run of launches is watched as a few commands, each with its own arguments', async () => {
  const { q, cells } = await warmQueue();
  const events = Array.from({ length: 1000 }, (_, k) => q.singleTask(count.with(cells, k % 2)));
  await events[500];
  expect([...(await cells.read())]).toEqual([500, 500, 0, 0]);
  expect(calls.launches).toBe(1000);
  expect(calls.callbacks).toBeLessThan(50);
});

test('an index that leaves its array in such a run is still a fault, and only its own', async () => {
  const { q, cells } = await warmQueue();
  const events = Array.from({ length: 41 }, (_, k) =>
    q.singleTask(count.with(cells, k < 40 ? 0 : N)),
  );
  await expect(events[40].wait()).rejects.toThrow(/index 4 is out of bounds/);
  await events[39];
});

test.each([1, -1])('an index that moves by %i is checked at the very end', async (step) => {
  const { q } = await warmQueue();
  const cells = new sycl.Buffer(Int32Array, 300);
  const first = step > 0 ? 0 : 299;
  for (let k = 0; k < 300; k++) q.singleTask(count.with(cells, first + k * step));
  const result = cells.read();
  const past = q.singleTask(count.with(cells, first + 300 * step));
  await expect(past.wait()).rejects.toThrow(`index ${first + 300 * step} is out of bounds`);
  expect(await result).toEqual(new Int32Array(300).fill(1));
});

// The 31st launch opens the second burst.
test.each([30, 31, 32, 41])('the refusal of launch %i fails it and the rest', async (refused) => {
  const { q, cells } = await warmQueue();
  failures.now = refused;
  const events = Array.from({ length: 60 }, () => q.singleTask(count.with(cells, 0)));
  await expect(q.wait()).rejects.toThrow(/made to fail/);
  expect(events.map(({ status }) => status)).toEqual(
    events.map((_, k) => (k + 1 < refused ? 'complete' : 'error')),
  );
});

test.each([31, 32, 40, 60])('launch %i failing on the device is not lost', async (later) => {
  const { q, cells } = await warmQueue();
  failures.later = later;
  const events = Array.from({ length: 60 }, () => q.singleTask(count.with(cells, 0)));
  await expect(q.wait()).rejects.toThrow(/made to fail/);
  expect(events.slice(later - 1).every(({ status }) => status === 'error')).toBe(true);
  await expect(cells.read()).rejects.toThrow(/made to fail/);
});

test('memory that is given up during a run is refused at once', async () => {
  const { q, cells } = await warmQueue();
  const [memory, part] = [sycl.mallocDevice(Int32Array, N, q), cells.subBuffer(0, N)];
  for (const [array, giveUp] of [
    [memory, () => sycl.free(memory)],
    [part, () => part.dispose()],
  ] as const) {
    for (let k = 0; k < 40; k++) q.singleTask(count.with(array, 0));
    giveUp();
    expect(() => q.singleTask(count.with(array, 0))).toThrow(/can no longer be used/);
  }
  expect((await cells.read())[0]).toBe(40);
});

test('kernels from an out-of-order queue are ordered in it only by their data', async () => {
  const q = new sycl.Queue({ device });
  const [a, b, c] = [0, 1, 2].map(() => new Int32Array(2 * N));
  const total = sycl.reduction(new Int32Array(1), 'plus');
  const graph = new sycl.CommandGraph(q);
  graph.beginRecording(q);
  q.parallelFor(N, mixing.with(a, a, 1));
  q.parallelFor(N, mixing.with(b, a, 1));
  q.parallelFor(N, mixing.with(c.subarray(0, N), a, 1));
  q.parallelFor(N, mixing.with(c.subarray(N), b, 1));
  q.parallelFor(N, total, (i, sum) => sum.combine(c[i]));
  q.parallelFor(N, mixing.with(a, c, 1));
  q.parallelFor(N, mixing.with(c, a, 1));
  graph.endRecording();
  await q.graph(graph.finalize({ fusion: false }));
  // The reduction is launches 4 and 5.
  const sorted = wrapped.predecessors.map((each: number[]) => each.toSorted());
  expect(sorted).toEqual([[], [0], [0], [1], [2, 3], [4], [2, 3], [5, 6]]);
});

test('a graph becomes one command buffer, which is told only what has changed', async () => {
  const { q, cells } = await warmQueue();
  const [plain, salt] = [new Int32Array(N), new sycl.DynamicParameter(1)];
  const recorded = new sycl.CommandGraph(q);
  recorded.beginRecording(q);
  q.singleTask(count.with(cells, 0));
  q.parallelFor(N, mixing.with(plain, cells, salt));
  q.singleTask(count.with(cells, 0));
  recorded.endRecording();
  const graph = recorded.finalize();
  q.graph(graph);
  q.graph(graph);
  salt.update(2);
  graph.update();
  await q.graph(graph);
  expect(calls).toMatchObject({ launches: 0, creates: 1, updates: 1, replays: 3 });

  // The plain array gets other device memory, now that nothing was using it.
  const expected = new Int32Array(N);
  for (const [k, value] of [1, 1, 2, 2].entries()) {
    for (let i = 0; i < N; i++) mix(i, expected, Int32Array.of(2 * k + 1, 0, 0, 0), value);
  }
  await q.graph(graph);
  expect([plain, calls.updates]).toEqual([expected, 2]);
});
