import * as sycl from 'tsycl';
import { runForked, UrMock, UrResult } from 'tsycl/mock';

test.each(['queue', 'event'])(
  'after a delivered error, a command that follows by %s is not lost',
  async (link) => {
    using _mock = new UrMock({ execute: true });
    const q = new sycl.Queue({ inOrder: true });
    let finishSlow!: () => void;
    const gate = new Promise<void>((resolve) => (finishSlow = resolve));
    const slow = new sycl.Queue().submit((h) => h.hostTask(() => gate));
    const first = q.submit((h) => h.hostTask(() => Promise.reject(new Error('first'))));
    const second = q.submit((h) => h.dependsOn(slow));
    await expect(first).rejects.toThrow('first');
    const data = new Int32Array(1);
    q.submit((h) => {
      if (link === 'event') h.dependsOn(second);
      h.fill(data, 7);
    });
    finishSlow();
    const outcome = await q.wait().then(() => data[0], String);
    expect(outcome).toBe(link === 'queue' ? 7 : 'Error: first');
  },
);

test.each(['accessor', 'task', 'disposal', 'ownQueue'])(
  'host code that blocks for ever fails the program: %s',
  async (scenario) => {
    const { exitCode, stderr } = await runForked('../../../test/faults/deadlocks.js', {
      args: [scenario],
      env: { TSYCL_DEVICE_SELECTOR: 'reference' },
    });
    expect(exitCode).toBe(1);
    expect(stderr).toContain('never disposed, or for a host task that never finished');
  },
);

test('a count or an event after the arguments of a shortcut is refused', () => {
  using _mock = new UrMock();
  const q = new sycl.Queue();
  const [a, b] = [new Int32Array(4), new Int32Array(4)];
  const calls = { copy: [a, b, 2], fill: [a, 1, 2], singleTask: [() => {}, 1] };
  for (const [method, args] of Object.entries(calls)) {
    expect(() => q[method](...args)).toThrow(/takes \d arguments?, not/);
    expect(() => q.submit((h) => h[method](...args))).toThrow(/takes \d arguments?, not/);
  }
});

test('a lost device fails the command and its dependents, and says so', async () => {
  using mock = new UrMock();
  mock.replace('eventWait', () => UrResult.ERROR_DEVICE_LOST);
  const q = new sycl.Queue();
  const data = new Int32Array(1);
  const events = [1, 2].map((value) => q.singleTask(() => void (data[0] += value)));
  for (const event of events) expect(() => event.waitSync()).toThrow(/^The device was lost/);
  await q.wait().catch(() => {});
});

test("an offset or a count after the arguments of a buffer's read or write is refused", async () => {
  await using buffer = new sycl.Buffer(Int32Array, 2);
  const call = (method: string, ...args: unknown[]) => buffer[method](...args);
  await expect(call('read', 1)).rejects.toThrow(/takes 0 arguments, not 1/);
  expect(() => call('write', new Int32Array(2), 1)).toThrow(/takes 1 argument, not 2/);
});

test('a view cannot be freed, and the message names its class and not its fields', () => {
  using _mock = new UrMock();
  const memory = sycl.mallocDevice(Int32Array, 4, new sycl.Queue());
  expect(() => sycl.free(memory.subarray(1))).toThrow(/not a view of it .*: \[DeviceArray\]\.$/);
  sycl.free(memory);
});

test('finally() runs after a failure, and passes it on', async () => {
  using _mock = new UrMock();
  const cleanUp = jest.fn();
  const event = new sycl.Queue().submit((h) => h.hostTask(() => Promise.reject(new Error('no'))));
  await expect(event.finally(cleanUp)).rejects.toThrow('no');
  expect(cleanUp).toHaveBeenCalledTimes(1);
});

test("an identity that a reduction's variable cannot hold is refused", () => {
  const greater = (a: number, b: number) => Math.max(a, b);
  expect(() => sycl.reduction(new Int32Array(1), greater, { identity: -Infinity })).toThrow(
    'The option identity is -Infinity, which does not fit a Int32Array.',
  );
});

test('a replay that a disposed sub-buffer stops runs none of its commands', async () => {
  using _mock = new UrMock({ execute: true });
  const q = new sycl.Queue();
  await using buffer = new sycl.Buffer(Int32Array, 2);
  const [part, graph] = [buffer.subBuffer(0, 1), new sycl.CommandGraph(q)];
  graph.beginRecording(q);
  q.fill(buffer, 1);
  q.copy(part, new Int32Array(1));
  graph.endRecording();
  const executable = graph.finalize();
  await part.dispose();
  expect(() => q.graph(executable)).toThrow(/was disposed/);
  expect([...(await buffer.read())]).toEqual([0, 0]);
});

test("explain() takes a dynamic parameter's value, as a launch does", () => {
  using _mock = new UrMock();
  const add = sycl.kernel((i: number, data: sycl.Array1, k: number) => void (data[i] += k));
  const sourceWith = (k: number | sycl.DynamicParameter<number>) =>
    sycl.explain(add.with(new Int32Array(1), k)).source;
  expect(sourceWith(new sycl.DynamicParameter(2))).toBe(sourceWith(2));
});
