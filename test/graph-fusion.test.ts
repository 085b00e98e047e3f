import fc from 'fast-check';
import * as sycl from 'tsycl';
import { UrMock } from 'tsycl/mock';

const N = 8;

const add = sycl.kernel((i: number, to: sycl.Array1, from: sycl.Array1) => (to[i] += from[i] / 3));
const mirror = sycl.kernel(
  (i: number, to: sycl.Array1, from: sycl.Array1) => (to[i] = from[N - 1 - i]),
);
const gather = sycl.kernel(
  (i: number, to: sycl.Array1, from: sycl.Array1) => (to[i] = from[from[i]]),
);
const first = sycl.kernel((i: number, to: sycl.Array1, from: sycl.Array1) => (to[i] = from[0] + i));
const backwards = sycl.kernel(
  (i: number, to: sycl.Array1, from: sycl.Array1) => (to[N - 1 - i] -= from[i]),
);

async function replay(q: sycl.Queue, submit: () => void): Promise<void> {
  const graph = new sycl.CommandGraph(q);
  graph.beginRecording(q);
  submit();
  graph.endRecording();
  await q.graph(graph.finalize());
}

describe('the launches that a graph makes', () => {
  const [a, b, c] = [0, 1, 2].map(() => new Int32Array(N + 1));
  const each =
    (...calls: sycl.KernelCall[]) =>
    (q: sycl.Queue) =>
      calls.forEach((call) => q.parallelFor(N, call));
  const cases: [string, number, (q: sycl.Queue) => void][] = [
    ['a chain', 1, each(add.with(b, a), add.with(c, b), add.with(a, c))],
    ['any reads of what none writes', 1, each(mirror.with(b, a), first.with(c, a))],
    ['a read of what another item wrote', 2, each(add.with(b, a), mirror.with(c, b))],
    ['a write of what another item read', 2, each(first.with(b, a), add.with(a, c))],
    ['a shifted view', 2, each(add.with(b, a), add.with(c, b.subarray(1)))],
    ['another type', 2, each(add.with(b, a), add.with(c, new Float32Array(b.buffer)))],
    ['a kernel that can fault', 3, each(add.with(b, a), gather.with(c, a), add.with(b, a))],
    ['another range', 2, (q) => [N, N - 1].forEach((n) => q.parallelFor(n, add.with(b, a)))],
    [
      'two dimensions',
      1,
      (q) => {
        const grid = new sycl.Buffer(Int32Array, [3, N]);
        q.parallelFor([3, N], ([y, x]) => (grid[y][x] = x));
        q.parallelFor([3, N], ([y, x]) => (grid[y][x] *= y));
      },
    ],
  ];
  test.each(cases)('%s: %i', async (_, launches, submit) => {
    using mock = new UrMock();
    const q = new sycl.Queue();
    await replay(q, () => submit(q));
    expect(mock.calls('enqueueKernelLaunch')).toHaveLength(launches);
  });
});

test('random chains over overlapping views give what they give without a graph', async () => {
  using _mock = new UrMock({ execute: true });
  const q = new sycl.Queue();
  const view = fc.record({
    Type: fc.constantFrom(Int16Array, Int16Array, Int16Array, Int8Array),
    offset: fc.constantFrom(0, 0, 0, 2),
  });
  const launch = fc.record({
    kernel: fc.constantFrom(add, add, add, mirror, first, backwards),
    memories: fc.shuffledSubarray([0, 1, 2], { minLength: 2, maxLength: 2 }),
    views: fc.tuple(view, view),
  });
  const property = fc.asyncProperty(fc.array(launch, { maxLength: 8 }), async (launches) => {
    const [expected, actual] = [0, 1].map(() =>
      [1, 2, 3].map((m) => Int16Array.from({ length: N + 1 }, (_, i) => 37 * m * (i + 1))),
    );
    const submit = (arrays: Int16Array[]) => {
      for (const { kernel, memories, views } of launches) {
        const [to, from] = views.map(
          ({ Type, offset }, k) => new Type(arrays[memories[k]].buffer as ArrayBuffer, offset, N),
        );
        q.parallelFor(N, kernel.with(to, from));
      }
    };
    submit(expected);
    await replay(q, () => submit(actual));
    await q.wait();
    expect(actual).toEqual(expected);
  });
  await fc.assert(property, {
    seed: Number(process.env.PROGRAM_SEED ?? 1),
    numRuns: Number(process.env.PROGRAM_RUNS ?? 60),
  });
});
