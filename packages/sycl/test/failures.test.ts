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

test.each(['accessor', 'task'])(
  'a host %s that blocks commands for ever fails the program',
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
