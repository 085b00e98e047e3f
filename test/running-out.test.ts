import * as sycl from 'tsycl';
import { UrMock, UrResult } from 'tsycl/mock';

/** The device holds three buffers of this length, and the runtime's small blocks. */
const LENGTH = 2 ** 16;
const smallDevice = (options = {}) =>
  new UrMock({ execute: true, devices: [{ globalMemSize: 3.5 * 4 * LENGTH }], ...options });

const add = sycl.kernel((i, data, amount) => void (data[i] += amount));
const buffers = (count: number) =>
  Array.from({ length: count }, () => new sycl.Buffer(Int32Array, LENGTH));
const distinct = async (buffer) => [...new Set(await buffer.read())];

test('a buffer as large as one allocation may be is not rounded up past that', async () => {
  using mock = new UrMock({ devices: [{ maxMemAllocSize: 5000 }] });
  await using buffer = new sycl.Buffer(Uint8Array, 5000);
  await new sycl.Queue().fill(buffer, 1);
  expect(mock.calls('memBufferCreate').map(({ size }) => size)).toEqual([5000]);
});

describe('a device that runs out of memory', () => {
  test('moves idle buffers to the host, and loses nothing', async () => {
    using mock = smallDevice();
    const q = new sycl.Queue();
    const all = buffers(8);
    for (let pass = 0; pass < 3; pass++) {
      for (const [k, buffer] of all.entries()) await q.parallelFor(LENGTH, add.with(buffer, k));
    }
    expect(await Promise.all(all.map(distinct))).toEqual(all.map((_, k) => [3 * k]));
    for (const buffer of all) await buffer.dispose();
    expect(mock.leaks()).toEqual([]);
  });

  test('moves the buffer that was used longest ago, and only the bytes that the host lacks', async () => {
    using mock = smallDevice();
    const q = new sycl.Queue();
    const [a, b, c, d] = buffers(4);
    await q.fill(a, 1);
    await q.parallelFor(1024, add.with(b.subBuffer(1024, 1024), 2));
    await q.fill(c, 3);
    await q.fill(a, 4);
    mock.clearLog();
    await q.fill(d, 5);
    const reads = mock.calls('enqueueMemBufferRead');
    expect(reads.map(({ offset, target }) => [offset, target.length])).toEqual([[4096, 4096]]);
    expect(await Promise.all([a, b, c, d].map(distinct))).toEqual([[4], [0, 2], [3], [5]]);
  });

  test('makes room for device memory, which itself never moves', async () => {
    using _ = smallDevice();
    const q = new sycl.Queue();
    const all = buffers(3);
    for (const buffer of all) await q.fill(buffer, 7);
    const kept = all.map(() => sycl.mallocDevice(Int32Array, LENGTH, q));
    expect(() => q.parallelFor(LENGTH, add.with(all[0], 1))).toThrow(/out of memory/);
    sycl.free(kept[0]);
    await q.parallelFor(LENGTH, add.with(all[0], 1));
    expect(await Promise.all(all.map(distinct))).toEqual([[8], [7], [7]]);
  });

  test('leaves buffers that pending commands use, and says so', async () => {
    using mock = smallDevice({ events: 'manual' });
    const q = new sycl.Queue();
    const all = buffers(4);
    for (const buffer of all.slice(1)) q.fill(buffer, 1);
    expect(() => q.fill(all[0], 1)).toThrow(/not while this or a pending command uses them/);
    await mock.completeAll();
    q.fill(all[0], 2);
    const contents = Promise.all(all.map(distinct));
    await mock.completeAll();
    expect(await contents).toEqual([[2], [1], [1], [1]]);
  });

  test('keeps a buffer whose move fails', async () => {
    using mock = smallDevice();
    const q = new sycl.Queue();
    const all = buffers(4);
    for (const buffer of all.slice(1)) await q.fill(buffer, 1);
    mock.injectFailure('enqueueMemBufferRead', { result: UrResult.ERROR_OUT_OF_HOST_MEMORY });
    expect(() => q.fill(all[0], 2)).toThrow(/OUT_OF_HOST_MEMORY/);
    expect(await Promise.all(all.map(distinct))).toEqual([[0], [1], [1], [1]]);
  });

  test('keeps what a failed kernel wrote failed', async () => {
    using _ = smallDevice();
    const q = new sycl.Queue();
    const [broken, ...others] = buffers(4);
    await expect(q.parallelFor(LENGTH + 1, add.with(broken, 1)).wait()).rejects.toThrow('bounds');
    for (const buffer of others) await q.fill(buffer, 1);
    await expect(broken.read()).rejects.toThrow('bounds');
  });

  test('refuses a graph whole, and not after some of it has run', async () => {
    using _ = smallDevice();
    const q = new sycl.Queue();
    const [a, b] = buffers(2);
    const recording = new sycl.CommandGraph(q);
    recording.beginRecording(q);
    q.parallelFor(LENGTH, add.with(a, 1));
    q.fill(b, 2);
    recording.endRecording();
    const graph = recording.finalize();
    const crowd = sycl.mallocDevice(Int32Array, 2 * LENGTH, q);
    expect(() => q.graph(graph)).toThrow(/out of memory/);
    sycl.free(crowd);
    await q.graph(graph);
    expect(await Promise.all([a, b].map(distinct))).toEqual([[1], [2]]);
  });

  test('lets graphs and repeated launches follow their buffers', async () => {
    using _ = smallDevice();
    const q = new sycl.Queue({ inOrder: true });
    const [a, b] = buffers(2);
    const recording = new sycl.CommandGraph(q);
    recording.beginRecording(q);
    for (const buffer of [a, b]) q.parallelFor(LENGTH, add.with(buffer, 1));
    recording.endRecording();
    const graph = recording.finalize({ fusion: false });
    const crowdOut = () => {
      q.waitSync();
      sycl.free(sycl.mallocDevice(Int32Array, 3 * LENGTH, q));
    };
    for (let pass = 0; pass < 3; pass++) {
      q.graph(graph);
      crowdOut();
      q.graph(graph);
      for (let k = 0; k < 40; k++) q.parallelFor(LENGTH, add.with(a, 1));
      crowdOut();
      for (const buffer of [b, a]) q.parallelFor(LENGTH, add.with(buffer, 1));
    }
    expect(await Promise.all([a, b].map(distinct))).toEqual([[129], [9]]);
  });
});

describe('a producer that outruns the device', () => {
  const counter = sycl.kernel((data) => void data[0]++);

  test.each([true, false])('waits in throttle (in order: %s)', async (inOrder) => {
    using mock = new UrMock({ execute: true });
    const q = new sycl.Queue({ inOrder });
    await using data = new sycl.Buffer(Int32Array, 1);
    const events: sycl.Event[] = [];
    for (let k = 0; k < 500; k++) {
      events.push(q.singleTask(counter.with(data)));
      await q.throttle(40);
      expect(events.filter(({ status }) => status !== 'complete').length).toBeLessThanOrEqual(40);
    }
    expect(await data.read()).toEqual(Int32Array.of(500));
    expect(mock.calls('enqueueKernelLaunch')).toHaveLength(500);
    await expect(q.throttle(-1)).rejects.toThrow('not -1');
  });

  test('is refused at the limit, and goes on once the device has caught up', async () => {
    using _ = new UrMock();
    const q = new sycl.Queue();
    let open = () => {};
    const gate = new Promise<void>((resolve) => (open = resolve));
    const blocker = q.submit((h) => h.hostTask(() => gate));
    const submit = () => q.submit((h) => h.dependsOn(blocker));
    for (let k = 1; k < 200_000; k++) submit();
    expect(submit).toThrow(/200000 commands are pending.*q\.throttle\(\)/);
    open();
    await q.throttle();
    await submit();
  });
});
