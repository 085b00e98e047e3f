/** Host tasks and host accessors, where they meet plain arrays, graphs and blocking waits. */
import * as sycl from 'tsycl';
import { describeEachBackend } from './support/devices';

function latch() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

describeEachBackend((device) => {
  const n = 4096;
  const sevens = sycl.kernel((i: number, data: sycl.Array1) => void (data[i] = 7));
  const add = sycl.kernel((i: number, to: sycl.Array1, from: sycl.Array1) => {
    to[i] += from[i];
  });

  test("a kernel's results are there at its event, although a host task follows", async () => {
    const [q, data] = [new sycl.Queue({ device, inOrder: true }), new Int32Array(n)];
    const event = q.parallelFor(n, sevens.with(data));
    q.submit((h) => h.hostTask(() => {}));
    await event;
    expect(data.slice()).toEqual(new Int32Array(n).fill(7));
    await q.wait();
  });

  test.each([
    ['the kernel', n + 1],
    ['something else', n],
  ])("a host task that fails of %s leaves the host's later stores alone", async (_, range) => {
    const [q, data, slow] = [new sycl.Queue({ device }), new Int32Array(n), latch()];
    const other = q.submit((h) => h.hostTask(() => slow.opened.then(() => Promise.reject('no'))));
    const event = q.parallelFor(range, sevens.with(data));
    q.submit((h) => {
      h.dependsOn(event, other);
      h.hostTask(() => {});
    });
    await event.catch(() => {});
    expect(data[0]).toBe(7);
    data.fill(1);
    slow.open();
    await expect(q.wait()).rejects.toBe('no');
    expect(data).toEqual(new Int32Array(n).fill(1));
  });

  test('a blocking wait may follow the disposal of a host accessor at once', async () => {
    await using buffer = new sycl.Buffer(Int32Array, 1);
    {
      using view = await buffer.hostAccess();
      view[0] = 5;
    }
    const sum = Int32Array.of(1);
    new sycl.Queue({ device }).parallelFor(1, add.with(sum, buffer)).waitSync();
    expect(sum[0]).toBe(6);
  });

  test.each(['wait', 'waitSync'] as const)(
    'a reader of an array does not %s for the host code that holds up another reader',
    async (wait) => {
      const [q, input, sum] = [new sycl.Queue({ device }), Int32Array.of(3), Int32Array.of(1)];
      await using buffer = new sycl.Buffer(Int32Array, 1);
      {
        using view = await buffer.hostAccess();
        q.parallelFor(1, add.with(buffer, input));
        await q.parallelFor(1, add.with(sum, input))[wait]();
        view[0] = sum[0];
      }
      expect([...(await buffer.read())]).toEqual([7]);
    },
  );

  test('each replay sees what its own host task left in an array that it does not name', async () => {
    const [q, input] = [new sycl.Queue({ device }), new Int32Array(1)];
    await using sum = new sycl.Buffer(Int32Array, 1);
    const load = () => input[0]++;
    const graph = new sycl.CommandGraph(q);
    graph.beginRecording(q);
    const loaded = q.submit((h) => h.hostTask(() => load()));
    q.submit((h) => {
      h.dependsOn(loaded);
      h.parallelFor(1, add.with(sum, input));
    });
    graph.endRecording();
    const step = graph.finalize();
    for (let k = 0; k < 3; k++) q.graph(step);
    expect([...(await sum.read())]).toEqual([1 + 2 + 3]);
  });

  test('two graphs can run one recorded host task at once', async () => {
    const [q, seen, first] = [new sycl.Queue({ device }), [] as number[], latch()];
    await using buffer = new sycl.Buffer(Int32Array.of(4));
    const second = latch();
    const turns = [second.opened, first.opened];
    const graph = new sycl.CommandGraph(q);
    graph.beginRecording(q);
    q.submit((h) => {
      const data = buffer.access(h, 'read');
      h.hostTask(async () => {
        if (turns.length === 1) second.open();
        await turns.shift();
        seen.push(data[0]);
      });
    });
    graph.endRecording();
    const events = [q.graph(graph.finalize()), q.graph(graph.finalize())];
    await Promise.race(events);
    first.open();
    await q.wait();
    expect(seen).toEqual([4, 4]);
  });
});
