import * as sycl from 'tsycl';
import { UrMock } from 'tsycl/mock';

const increment = sycl.kernel((i: number, data: sycl.Array1) => void data[i]++);

function bytesMoved(mock: UrMock) {
  const up = mock.calls('enqueueMemBufferWrite').map(({ source }) => source.length);
  const down = mock.calls('enqueueMemBufferRead').map(({ target }) => target.length);
  mock.clearLog();
  return { up, down };
}

test('a chain of kernels on a plain array moves it once each way', async () => {
  using mock = new UrMock({ execute: true });
  const [q, data] = [new sycl.Queue(), new Int32Array(100)];
  for (let round = 0; round < 5; round++) q.parallelFor(10, increment.with(data.subarray(20, 30)));
  await q.wait();
  expect(data).toEqual(new Int32Array(100).fill(5, 20, 30));
  expect(bytesMoved(mock)).toEqual({ up: [40], down: [40] });
});

test('a ranged accessor moves its range, noInit moves nothing, and a copy stays valid', async () => {
  using mock = new UrMock({ execute: true });
  const q = new sycl.Queue();
  await using buffer = new sycl.Buffer(new Int32Array(100), { writeBack: false });
  const addOne = (offset: number) =>
    q.submit((h) =>
      h.parallelFor(10, increment.with(buffer.access(h, 'readWrite', { offset, range: 10 }))),
    );
  await addOne(0);
  await addOne(5);
  await q.submit((h) => {
    const cells = buffer.access(h, 'write', { offset: 90, noInit: true });
    h.parallelFor(5, (i) => void (cells[2 * i] = cells[2 * i + 1] = 1));
  });
  expect(bytesMoved(mock)).toEqual({ up: [40, 20], down: [] });
  await buffer.read();
  await buffer.read();
  expect(bytesMoved(mock)).toEqual({ up: [], down: [60, 40] });
});

test('many small accesses do not leave memory to be moved in many pieces', async () => {
  using mock = new UrMock({ execute: true });
  const [q, data] = [new sycl.Queue(), new Int32Array(50)];
  for (let at = 0; at < 50; at++) await q.parallelFor(1, increment.with(data.subarray(at, at + 1)));
  mock.clearLog();
  await q.parallelFor(50, increment.with(data));
  expect(data).toEqual(new Int32Array(50).fill(2));
  expect(bytesMoved(mock)).toEqual({ up: [200], down: [200] });
});

test('two readers of one buffer run at once, and a writer waits for both', async () => {
  using mock = new UrMock({ events: 'manual' });
  const q = new sycl.Queue();
  const buffer = new sycl.Buffer(Int32Array, 1);
  for (const mode of ['read', 'read', 'write'] as const) {
    q.submit((h) => {
      buffer.access(h, mode);
      h.singleTask(() => {});
    });
  }
  const [first, second, writer] = mock.calls('enqueueKernelLaunch');
  expect(second.waitList).not.toContain(first.result);
  expect(writer.waitList).toEqual(expect.arrayContaining([first.result, second.result]));
});

test('a buffer whose array was detached says so at disposal, and frees its memory', async () => {
  using mock = new UrMock();
  const data = new Int32Array(4);
  const buffer = new sycl.Buffer(data);
  await new sycl.Queue().parallelFor(4, increment.with(buffer));
  structuredClone(data, { transfer: [data.buffer] });
  await expect(buffer.dispose()).rejects.toThrow(/resized or detached/);
  expect(mock.leaks()).toEqual([]);
});

test('a failure that is still to come costs only its own bytes their write-back', async () => {
  using mock = new UrMock({ execute: true, devices: [{ memBaseAddrAlign: 32 }] });
  const [q, data] = [new sycl.Queue(), new Int32Array(2)];
  const buffer = new sycl.Buffer(data);
  q.parallelFor(1, increment.with(buffer.subBuffer(0, 1)));
  q.parallelFor(2, increment.with(buffer.subBuffer(1, 1)));
  await expect(buffer.dispose()).rejects.toThrow(sycl.KernelFault);
  expect(data).toEqual(Int32Array.of(1, 0));
  expect(mock.leaks()).toEqual([]);
});

test('a small view of an array that the device cannot hold is refused with a remedy', async () => {
  using mock = new UrMock({ devices: [{ globalMemSize: 2 ** 20 }] });
  const [q, data] = [new sycl.Queue(), new Int32Array(2 ** 19)];
  expect(() => q.parallelFor(4, increment.with(data.subarray(0, 4)))).toThrow(/with slice\(\)/);
  await q.parallelFor(4, increment.with(data.slice(0, 4)));
  expect(mock.calls('enqueueKernelLaunch')).toHaveLength(1);
});
