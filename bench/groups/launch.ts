// What a launch costs, alone and in a graph, against CUDA C++.
import assert from 'node:assert';
import * as sycl from 'tsycl';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { medianSeconds } from '../timing';

const BATCHES = 9;
/** The two sides take turns, so that a slow spell of the machine does not fall on one of them. */
const ROUNDS = 3;
const LAUNCHES = 20_000;
/** For the ways of launching that take longer. */
const FEWER_LAUNCHES = 1000;
const GRAPH_KERNELS = 1000;
const REPLAYS = 20;
/** A graph's kernels count in different places, because latency depends on the address. */
const STRIDE = 1024;

/** A kernel without an effect could not be checked, so this does what the peer's `count` does. */
const count = sycl.kernel((counter: sycl.Array1) => void counter[0]++);

/** The same with a bounds check that stays, and so with a fault record. */
const countAt = sycl.kernel((counter: sycl.Array1, at: sycl.Array1) => void counter[at[0]]++);

export const group: Group = { backends: ['cuda'], measure };

async function measure(device: sycl.Device): Promise<Row[]> {
  using peer = await Peer.build('nvcc -O3 -arch=native', 'launch.cu');
  await using q = new sycl.Queue({ device, inOrder: true });
  await using unordered = new sycl.Queue({ device });
  await using buffer = new sycl.Buffer(Int32Array, 1);
  const usm = sycl.mallocDevice(Int32Array, GRAPH_KERNELS * STRIDE, q);
  await using zero = new sycl.Buffer(Int32Array, 1);
  const [graph, checkedGraph] = [false, true].map((checked) => {
    const recorded = new sycl.CommandGraph(q);
    recorded.beginRecording(q);
    for (let k = 0; k < GRAPH_KERNELS; k++) {
      const counter = usm.subarray(k * STRIDE, (k + 1) * STRIDE);
      q.singleTask(checked ? countAt.with(counter, zero) : count.with(counter));
    }
    recorded.endRecording();
    return recorded.finalize({ fusion: false });
  });

  /** Microseconds for each of the `kernels` that `launch` runs. */
  async function time(
    counter: sycl.Array1,
    launches: number,
    launch: () => unknown,
    { kernels = 1, queue = q } = {},
  ): Promise<number> {
    await q.fill(counter, 0);
    const seconds = await medianSeconds(queue, { launches, batches: BATCHES }, launch);
    const counts = new Int32Array(counter.length);
    await q.copy(counter, counts);
    assert.strictEqual(
      counts.reduce((a, b) => a + b),
      (BATCHES + 1) * launches * kernels,
      'launches were lost',
    );
    return (seconds / kernels) * 1e6;
  }

  // Before any other stream is used, as in the peer: docs/performance.md says why that matters.
  const rounds: Record<string, number>[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const theirs = peer.run(LAUNCHES, REPLAYS, GRAPH_KERNELS, BATCHES);
    assert.strictEqual(theirs.counted, (BATCHES + 1) * (LAUNCHES + REPLAYS * GRAPH_KERNELS));
    rounds.push({
      ...theirs,
      onBuffer: await time(buffer, LAUNCHES, () => q.singleTask(count.with(buffer))),
      onUsm: await time(usm, LAUNCHES, () => q.singleTask(count.with(usm))),
      inGraph: await time(usm, REPLAYS, () => q.graph(graph), { kernels: GRAPH_KERNELS }),
    });
  }
  const best = (name: string): number => Math.min(...rounds.map((round) => round[name]));
  const outOfOrder = await time(usm, FEWER_LAUNCHES, () => unordered.singleTask(count.with(usm)), {
    queue: unordered,
  });
  const withAccessor = await time(buffer, FEWER_LAUNCHES, () =>
    q.submit((h) => h.singleTask(count.with(buffer.access(h)))),
  );
  const closure = await time(buffer, FEWER_LAUNCHES, () => q.singleTask(() => void buffer[0]++));
  const checked = await time(usm, FEWER_LAUNCHES, () => q.singleTask(countAt.with(usm, zero)));
  const checkedReplay = await time(usm, 3, () => q.graph(checkedGraph), { kernels: GRAPH_KERNELS });
  sycl.free(usm);

  const unit = 'µs';
  const empty = { name: 'empty CUDA C++ launch', value: best('empty') * 1e6 };
  const same = { name: 'the same kernel in CUDA C++', value: best('count') * 1e6 };
  const target = { ratio: 0.8 };
  return [
    { name: 'named kernel, buffer', unit, tsycl: best('onBuffer'), peer: empty, target },
    { name: 'named kernel, USM', unit, tsycl: best('onUsm'), peer: empty, target },
    { name: 'named kernel, USM', unit, tsycl: best('onUsm'), peer: same },
    { name: 'named kernel, out of order', unit, tsycl: outOfOrder, peer: empty },
    { name: 'named kernel, accessor', unit, tsycl: withAccessor, peer: empty },
    { name: 'named kernel that can fault', unit, tsycl: checked, peer: empty },
    { name: 'closure', unit, tsycl: closure, target: { atMost: 80 } },
    {
      name: 'kernel in a graph of 1,000',
      unit,
      tsycl: best('inGraph'),
      peer: { name: 'CUDA graph', value: (best('replay') / GRAPH_KERNELS) * 1e6 },
      target: { ratio: 0.9 },
    },
    { name: 'the same, if it can fault', unit, tsycl: checkedReplay },
  ];
}
