import assert from 'node:assert';
import { setTimeout } from 'node:timers/promises';
import * as sycl from '@tsycl/sycl';
import { fails, same, sequence, type Suite } from './suite';

const N = 70;

const axpy = sycl.kernel((i: number, y: sycl.Array1, x: sycl.Array1, a: number) => {
  y[i] += a * x[i];
});
const gather = sycl.kernel((i: number, to: sycl.Array1, from: sycl.Array1, at: sycl.Array1) => {
  to[i] = from[at[i]];
});

export function record(q: sycl.Queue, submit: () => unknown): sycl.CommandGraph {
  const graph = new sycl.CommandGraph(q);
  graph.beginRecording(q);
  try {
    submit();
  } finally {
    graph.endRecording();
  }
  return graph;
}

function ramp(): Float32Array {
  return Float32Array.from(sequence(N, (i) => i));
}

export const graphs: Suite = (test) => {
  test('recorded commands run at each replay, and not before', async (q) => {
    await using x = new sycl.Buffer(ramp());
    await using y = new sycl.Buffer(Float32Array, N);
    await using total = new sycl.Buffer(Float32Array, 1);
    const graph = record(q, () => {
      q.parallelFor(N, axpy.with(y, x, 2));
      q.parallelFor(N, sycl.reduction(total, 'plus'), (i, sum) => sum.combine(y[i]));
    }).finalize();
    same(await total.read(), [0]);
    for (let k = 0; k < 3; k++) q.graph(graph);
    same(await total.read(), [6 * N * (N - 1)]);
    await x.write(new Float32Array(N).fill(1));
    q.graph(graph);
    same(
      await y.read(),
      sequence(N, (i) => 6 * i + 2),
    );
  });

  test('a replay reads plain arrays anew, and keeps the scalars that were captured', async (q) => {
    const [input, between, output] = [ramp(), new Float32Array(N), new Float32Array(N)];
    let offset = 1;
    const graph = record(q, () => {
      q.parallelFor(N, (i) => (between[i] = input[N - 1 - i] + offset));
      q.parallelFor(N, (i) => (output[i] = between[N - 1 - i]));
    }).finalize();
    for (offset = 2; offset < 5; offset++) {
      input.fill(10 * offset);
      await q.graph(graph);
      same(output, new Float32Array(N).fill(10 * offset + 1));
    }
  });

  test('copies, fills, host tasks and other graphs keep their places', async (q) => {
    await using x = new sycl.Buffer(Float32Array, N);
    await using y = new sycl.Buffer(Float32Array, N);
    const [input, seen] = [ramp(), [] as number[]];
    const inner = record(q, () => q.parallelFor(N, axpy.with(y, x, 3))).finalize();
    const graph = record(q, () => {
      q.copy(input, x);
      const filled = q.fill(y, 1);
      q.submit((h) => {
        h.dependsOn(filled);
        h.graph(inner);
      });
      q.parallelFor(N, axpy.with(y, x, 1));
      q.submit((h) => {
        const cells = y.access(h, 'read');
        h.hostTask(() => void (seen.push(cells[2]), input[2]++));
      });
    }).finalize();
    await using other = new sycl.Queue({ device: q.device, inOrder: true });
    q.graph(graph);
    await other.graph(graph);
    same(seen, [9, 13]);
  });

  test('an update changes later replays, and not those submitted before', async (q) => {
    const [first, second] = [new Float32Array(N), new Float32Array(N)];
    await using x = new sycl.Buffer(ramp());
    const [target, factor] = [new sycl.DynamicParameter(first), new sycl.DynamicParameter(1)];
    const graph = record(q, () => {
      q.parallelFor(N, axpy.with(target, x, factor));
      q.parallelFor(N - 1, axpy.with(target, x, 0));
    }).finalize();
    q.graph(graph);
    factor.update(0.5);
    q.graph(graph);
    graph.update();
    q.graph(graph);
    target.update(second);
    graph.update();
    q.graph(graph);
    graph.update(record(q, () => q.parallelFor(N / 2, axpy.with(second, x, 2))));
    q.graph(graph);
    await q.wait();
    same(
      first,
      sequence(N, (i) => 2.5 * i),
    );
    same(
      second,
      sequence(N, (i) => (i < N / 2 ? 2.5 : 0.5) * i),
    );
  });

  test('a fault fails the replay in which it happens, each time', async (q) => {
    await using from = new sycl.Buffer(ramp());
    await using at = new sycl.Buffer(Int32Array, N);
    await using to = new sycl.Buffer(Float32Array, N);
    const graph = record(q, () => {
      q.parallelFor(N, (i) => (to[i] = 0));
      q.parallelFor(N, gather.with(to, from, at));
    }).finalize();
    for (const bad of [N, N + 1]) {
      q.fill(at, 3);
      const good = q.graph(graph);
      q.fill(at, bad);
      const failing = q.graph(graph);
      await fails(() => failing, 'kernel', new RegExp(`index ${bad} is out of bounds for from`));
      await good;
    }
    q.fill(at, 5);
    q.graph(graph);
    same(await to.read(), new Float32Array(N).fill(5));
  });

  test(
    "a replay's profile covers all its commands",
    async (q) => {
      await using timed = new sycl.Queue({ device: q.device, profiling: true });
      const graph = record(timed, () => {
        timed.submit((h) => h.hostTask(() => setTimeout(20)));
        timed.submit((h) => h.hostTask(() => {}));
      });
      const event = timed.graph(graph.finalize());
      await event;
      const { start, end } = event.profile();
      assert.ok(end - start > 10e6, `it took ${end - start} ns`);
    },
    ['queueProfiling'],
  );

  test('what cannot be recorded or replayed is refused', async (q) => {
    const y = new sycl.Buffer(Float32Array, N);
    const before = q.fill(y, 1);
    const graph = new sycl.CommandGraph(q);
    graph.beginRecording(q);
    const recorded = q.parallelFor(N, axpy.with(y, ramp(), 1));
    await fails(() => recorded, 'invalid', /recorded command/);
    await fails(() => q.wait(), 'invalid', /being recorded/);
    await fails(() => q.submit((h) => h.dependsOn(before)), 'invalid', /its own graph/);
    await fails(() => new sycl.CommandGraph(q).beginRecording(q), 'invalid', /recorded already/);
    graph.endRecording();
    assert.strictEqual(graph.size, 1);
    await fails(() => q.graph(graph as never), 'invalid', /finalize/);
    const executable = graph.finalize();
    await y.dispose();
    await fails(() => q.graph(executable), 'invalid', /disposed/);
  });
};
