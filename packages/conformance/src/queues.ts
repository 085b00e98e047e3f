import assert from 'node:assert';
import { setTimeout } from 'node:timers/promises';
import { performance } from 'node:perf_hooks';
import * as sycl from '@tsycl/sycl';
import { fails, same, type Suite } from './suite';

export const queues: Suite = (test) => {
  test('host tasks take their turn on a buffer', async (q) => {
    await using buffer = new sycl.Buffer(Int32Array, 1);
    for (let round = 0; round < 500; round++) {
      q.singleTask(() => void (buffer[0] += 2));
      for (const change of [3, -4]) {
        q.submit((h) => {
          const cell = buffer.access(h);
          h.hostTask(async () => void (cell[0] = (await cell[0]) + change));
        });
      }
    }
    same(await buffer.read(), [500]);
  });

  test('on an in-order queue a host task sees and changes plain arrays', async (q) => {
    const ordered = new sycl.Queue({ device: q.device, inOrder: true });
    const state = { x: new Int32Array(1), y: new Int32Array(1) };
    ordered.singleTask(() => void (state.x[0] = 3));
    ordered.submit((h) =>
      h.hostTask(async () => {
        await setTimeout(5);
        state.y[0] = state.x[0]++;
      }),
    );
    ordered.singleTask(() => void (state.x[0] *= 10));
    await ordered.singleTask(() => void (state.x[0] += state.y[0]));
    same(state.x, [43]);
  });

  test('a host task is ordered by the arrays it names, and by events', async (q) => {
    const data = new Int32Array(1);
    const log: number[] = [];
    q.singleTask(() => void (data[0] = 7));
    const first = q.submit((h) => h.hostTask(() => setTimeout(5).then(() => log.push(data[0]))));
    await q.submit((h) => {
      h.dependsOn(first);
      h.hostTask(() => log.push(8));
    });
    same(log, [7, 8]);
  });

  test('a host task is ordered by an array that it names as a property, or one of structs', async (q) => {
    const state = { layers: [{ data: new Int32Array(1) }] };
    const points = sycl.struct({ x: 'i32' }).array(1);
    const seen: number[] = [];
    q.singleTask(() => void (state.layers[0].data[0] = 7));
    q.submit((h) => h.hostTask(() => seen.push(state.layers[0].data[0])));
    await q.wait();
    q.singleTask(() => void (points[0].x = 8));
    q.submit((h) => h.hostTask(() => seen.push(points[0].x)));
    await q.wait();
    same(seen, [7, 8]);
  });

  test('a kernel that follows a host task through a buffer sees its changes to plain arrays', async (q) => {
    await using buffer = new sycl.Buffer(Int32Array, 1);
    const [input, output] = [new Int32Array(1), new Int32Array(1)];
    const unnamed = new Map([['input', input]]);
    q.submit((h) => {
      buffer.access(h, 'write');
      h.hostTask(() => setTimeout(5).then(() => unnamed.get('input')!.fill(4)));
    });
    await q.singleTask(() => void (output[0] = input[0] + buffer[0]));
    same(output, [4]);
  });

  test('events can be awaited, listened to and waited for without the event loop', async (q) => {
    const data = new Int32Array(1);
    const event = q.singleTask(() => void (data[0] += 41));
    const heard = new Promise<void>((resolve) => event.on('complete', resolve));
    q.singleTask(() => void (data[0] += 1)).waitSync();
    same([data[0], event.status], [42, 'complete']);
    assert.strictEqual(await event, undefined);
    await heard;
  });

  test(
    'profiling orders submission, start and end',
    async (q) => {
      const profiled = new sycl.Queue({ device: q.device, profiling: true });
      await using buffer = new sycl.Buffer(Float32Array, 100_000);
      const events = [0, 1].map(() =>
        profiled.parallelFor(100_000, (i) => void (buffer[i] = Math.sin(buffer[i] + i))),
      );
      await profiled.wait();
      const [first, second] = events.map((event) => event.profile());
      assert.ok(first.submit <= first.start && first.start < first.end, JSON.stringify(first));
      assert.ok(
        first.start < second.start && first.end < second.end,
        JSON.stringify([first, second]),
      );
      await fails(() => q.singleTask(() => {}).profile(), 'invalid', /profiling: true/);
    },
    ['queueProfiling'],
  );

  test(
    'host tasks and kernels are profiled on the clock of performance.now()',
    async ({ device }) => {
      const q = new sycl.Queue({ device, inOrder: true, profiling: true });
      await using buffer = new sycl.Buffer(Int32Array, 1);
      const now = (): number => Math.round(performance.now() * 1e6);
      const pause = (): sycl.Event => q.submit((h) => h.hostTask(() => {}));
      const before = now();
      const events = [pause(), q.singleTask(() => void buffer[0]++), pause()];
      await q.wait();
      const profiles = events.map((event) => event.profile());
      const times = [before, ...profiles.flatMap(({ start, end }) => [start, end]), now()];
      assert.ok(
        times.every((time, k) => k === 0 || times[k - 1] <= time),
        String(times),
      );
    },
    ['queueProfiling'],
  );

  test('a host task that throws delivers one error, and takes only its dependents down', async (q) => {
    const errors: Error[] = [];
    const watched = new sycl.Queue({
      device: q.device,
      inOrder: true,
      asyncHandler: (list) => errors.push(...list),
    });
    const problem = new Error('expected');
    const [skipped, independent] = [new Int32Array(1), new Int32Array(1)];
    watched.submit((h) => h.hostTask(() => Promise.reject(problem)));
    const dependent = watched.singleTask(() => void (skipped[0] = 1));
    await q.singleTask(() => void (independent[0] = 1));
    await watched.wait();
    await watched.wait();
    same([...errors, dependent.status, skipped[0], independent[0]], [problem, 'error', 0, 1]);
    await watched.singleTask(() => void (skipped[0] = 2));
    same(skipped, [2]);
  });

  test('a bad range or command group is refused, and the queue goes on', async (q) => {
    for (const range of [-1, 1.5, NaN, [], [1, 2, 3, 4], '4']) {
      await fails(() => q.parallelFor(range as number, () => {}), 'nd_range', /whole numbers/);
    }
    await fails(() => q.parallelFor(sycl.ndRange(10, 4), () => {}), 'nd_range', /does not divide/);
    await fails(
      () => q.parallelFor(sycl.ndRange(2 ** 20, 2 ** 20), () => {}),
      'nd_range',
      /more items than/,
    );
    await fails(() => q.submit(async () => {}), 'invalid', /cannot be async/);
    await fails(
      () => q.submit((h) => [1, 2].forEach(() => h.singleTask(() => {}))),
      'invalid',
      /one command/,
    );
    let escaped!: sycl.Handler;
    await q.submit((h) => (escaped = h));
    await fails(() => escaped.singleTask(() => {}), 'invalid', /only while/);
  });
};
