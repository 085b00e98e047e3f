import { performance } from 'node:perf_hooks';
import { CudaDevice } from '../dist/device';
import { CudaQueue } from '../dist/queue';

afterEach(() => jest.restoreAllMocks());

/** A profiling queue on a driver whose events take their times from `clock`, in milliseconds. */
function profilingQueue() {
  const clock = { now: 0 };
  jest.spyOn(performance, 'now').mockImplementation(() => clock.now);
  const times: number[] = [];
  const calls = {
    cuEventCreate: (out) => void (out[0] = BigInt(times.push(NaN) - 1)),
    cuEventRecord: (event) => void (times[Number(event)] = clock.now),
    cuEventElapsedTime: (out, from, to) => void (out[0] = times[Number(to)] - times[Number(from)]),
  };
  const driver = new Proxy(calls, { get: (_, name) => calls[name] ?? (() => {}) });
  return { clock, times, queue: new CudaQueue(new CudaDevice(driver as never, 0), true, true) };
}

test('profiling for hours takes a few driver events, and an old command keeps its times', () => {
  const { clock, times, queue } = profilingQueue();
  const old = queue.enqueue([], () => (clock.now += 2));
  for (let minute = 1; minute <= 600; minute++) {
    clock.now = minute * 60_000;
    const event = queue.enqueue([], () => clock.now++);
    expect(event.profile()).toMatchObject({ start: minute * 60e9, end: minute * 60e9 + 1e6 });
    event.release();
  }
  expect(old.profile()).toMatchObject({ start: 0, end: 2e6 });
  expect(times.length).toBeLessThan(10);
});
