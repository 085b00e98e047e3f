import * as sycl from 'tsycl';
import { UrMock } from 'tsycl/mock';
import { describeBackend, describeEachBackend } from './support/devices';
import { refusal } from './support/refusal';

type Ints = sycl.Buffer<Int32Array>;
type Add = (q: sycl.Queue, n: number, a: Ints, b: Ints, c: Ints) => void;

const SHARES = 8;

const accessors = (h: sycl.Handler, range: number, buffers: Ints[]) =>
  buffers.map((buffer, k) => buffer.access(h, k < 2 ? 'read' : 'readWrite', { range }));

const addInTypeScript: Add = (q, n, ...buffers) =>
  q.submit((h) => {
    const [a, b, c] = accessors(h, n, buffers);
    h.parallelFor(n, (i) => void (c[i] = a[i] + b[i]));
  });

/** Eight queues add their own shares; then the parent is added to, and then the last share alone. */
async function addInShares(context: sycl.Context, add: Add, afterShares = (_share: number) => {}) {
  const { devices } = context;
  const share = (Math.max(...devices.map(({ info }) => info.memBaseAddrAlign)) / 4) * 4;
  const ints = (at: (i: number) => number) =>
    Int32Array.from({ length: (SHARES + 1) * share }, (_, i) => at(i));
  await using a = new sycl.Buffer(ints((i) => i));
  await using b = new sycl.Buffer(ints(() => 2));
  await using c = new sycl.Buffer(ints(() => 1));
  const parts = Array.from({ length: SHARES }, (_, k) => ({
    q: new sycl.Queue({ context, device: devices[k % devices.length] }),
    buffers: [a, b, c].map((buffer) => buffer.subBuffer(k * share, share)),
  }));
  for (const { q, buffers } of parts) add(q, share, buffers[0], buffers[1], buffers[2]);
  const first = await c.read();
  afterShares(share);
  add(parts[0].q, SHARES * share, c, b, c);
  const second = c.read();
  const { q, buffers } = parts[SHARES - 1];
  add(q, share, buffers[2], buffers[1], buffers[2]);
  const third = c.read();

  const expected = (early: number, eighth: number) =>
    ints((i) => (i < 7 * share ? i + early : i < 8 * share ? i + eighth : 1));
  expect(first).toEqual(expected(2, 2));
  expect(await second).toEqual(expected(4, 4));
  expect(await third).toEqual(expected(4, 6));
}

describeEachBackend((device) => {
  test('eight queues add their own shares of three buffers', () =>
    addInShares(new sycl.Context(device.platform.getDevices()), addInTypeScript));
});

describeBackend('opencl', ({ platform }) => {
  test('an OpenCL C kernel adds the shares, with its arguments reset between launches', async () => {
    const source = `kernel void add(global const int *a, global const int *b, global int *c) {
      size_t i = get_global_id(0);
      c[i] = a[i] + b[i];
    }`;
    const context = new sycl.Context(platform.getDevices());
    const bundle = sycl.build(sycl.createKernelBundleFromSource(context, 'opencl', source));
    const add = bundle.getKernel('add');
    await addInShares(context, (q, n, ...buffers) =>
      q.submit((h) => {
        h.setArgs(...accessors(h, n, buffers));
        h.parallelFor(n, add);
      }),
    );
  });
});

test.each([1, 3, 8])(
  'on %i mock devices the shares are independent and move alone',
  async (devices) => {
    using mock = new UrMock({ execute: true, devices });
    await addInShares(new sycl.Context(sycl.getDevices()), addInTypeScript, (share) => {
      const bytes = share * Int32Array.BYTES_PER_ELEMENT;
      const launches = mock.calls('enqueueKernelLaunch');
      const uploads = mock.calls('enqueueMemBufferWrite');
      const downloads = mock.calls('enqueueMemBufferRead');
      // The kernel overwrites its share of C, so only A and B are sent.
      expect([launches.length, uploads.length, downloads.length]).toEqual([8, 16, 8]);
      expect(new Set(launches.map(({ queue }) => queue)).size).toBe(8);
      const names = mock.log.map(({ name }) => name);
      expect(names.lastIndexOf('enqueueKernelLaunch')).toBeLessThan(names.indexOf('eventRelease'));
      launches.forEach(({ queue, waitList }, k) => {
        const own = uploads.filter(({ offset }) => offset === k * bytes);
        expect(own.map((each) => [each.queue.device, each.source.length, each.waitList])).toEqual(
          Array(2).fill([queue.device, bytes, []]),
        );
        expect(new Set(waitList)).toEqual(new Set(own.map(({ result }) => result)));
      });
      expect(downloads.map(({ target }) => target.length)).toEqual(Array(8).fill(bytes));
      mock.clearLog();
    });
    // The first device needs the shares of B and C that it lacks, and the last needs its own C back.
    const sent = mock.calls('enqueueMemBufferWrite').map(({ source }) => source.length);
    const lacking = SHARES - Math.ceil(SHARES / devices);
    const shareBytes = 4 * sycl.getDevices()[0].info.memBaseAddrAlign;
    expect(sent.reduce((sum, size) => sum + size, 0) / shareBytes).toBe(
      2 * lacking + Number(devices > 1),
    );
    expect(mock.leaks()).toEqual([]);
  },
);

async function passBetween(first: sycl.Device, second: sycl.Device) {
  const [p, q] = [first, second].map((device) => new sycl.Queue({ device }));
  const n = Math.max(first.info.memBaseAddrAlign, second.info.memBaseAddrAlign);
  await using parent = new sycl.Buffer(Int32Array, 3 * n);
  const [left, right] = [parent.subBuffer(0, 2 * n), parent.subBuffer(n, 2 * n)];
  p.parallelFor(2 * n, (i) => void (left[i] = 7));
  q.parallelFor(2 * n, (i) => void (right[i] += 10));
  for (let round = 0; round < 6; round++) {
    (round % 2 ? q : p).parallelFor(3 * n, (i) => void (parent[i] = 2 * parent[i] + round));
  }
  const expected = (_: unknown, i: number) => [7, 17, 10][Math.floor(i / n)] * 64 + 57;
  expect(await parent.read()).toEqual(Int32Array.from({ length: 3 * n }, expected));
}

describeBackend('cpu', (cpu) => {
  for (const backend of ['reference', 'opencl', 'cuda']) {
    describeBackend(backend, (other) => {
      test('a buffer passes between the two adapters', async () => {
        await passBetween(cpu, other);
        await passBetween(other, cpu);
      });
    });
  }
});

describe("SYCL's rules", () => {
  const grid = new sycl.Buffer(Int32Array, [8, 8]);
  const invalid = (message: RegExp) => refusal('invalid', message);

  test.each([
    [() => grid.subBuffer([2, 0], [2, 2]), /not contiguous/],
    [() => grid.subBuffer([2, 2], [2, 6]), /not contiguous/],
    [() => grid.subBuffer([7, 0], [2, 8]), /does not fit/],
    [() => grid.subBuffer(0 as never, 8 as never), /does not fit/],
    [() => grid.subBuffer([-1, 0], [1, 8]), /whole numbers/],
    [() => grid.subBuffer([0, 0], [2, 8]).subBuffer([0, 0], [1, 8]), /cannot have sub-buffers/],
    [() => grid.subBuffer([0, 0], [2, 8]).reinterpret(Int8Array).subBuffer(0, 1), /cannot have/],
    [() => grid.reinterpret(Float64Array, 64), /has 256 bytes.* has 512/],
    [() => grid.subBuffer([0, 0], [1, 3]).reinterpret(Float64Array), /cannot change the size/],
    [() => grid.subBuffer([0, 1], [1, 2]).reinterpret(Float64Array), /starts at byte 4/],
  ])('%s is invalid', (make, message) => expect(make).toThrow(invalid(message)));

  test('whole rows, part of one row and nothing at all are contiguous', () => {
    const parts = [
      grid.subBuffer([2, 0], [2, 8]),
      grid.subBuffer([2, 3], [1, 4]),
      grid.subBuffer([8, 8], [0, 0]),
    ];
    expect(parts.map(({ size }) => size)).toEqual([16, 4, 0]);
  });

  test('disposing a part waits and ends that part only; disposing the whole ends all', async () => {
    using mock = new UrMock({ execute: true });
    const q = new sycl.Queue();
    const parent = new sycl.Buffer(Int32Array, 2);
    const [first, again] = [parent.subBuffer(0, 1), parent.subBuffer(0, 1)];
    const event = q.singleTask(() => void (first[0] = 5));
    await first.dispose();
    expect(event.status).toBe('complete');
    expect(() => q.singleTask(() => void (first[0] = 6))).toThrow(invalid(/disposed/));
    expect(await again.read()).toEqual(Int32Array.of(5));
    await parent.dispose();
    await expect(again.read()).rejects.toEqual(invalid(/disposed/));
    expect(() => parent.subBuffer(0, 1)).toThrow(invalid(/disposed/));
    expect(mock.leaks()).toEqual([]);
  });
});
