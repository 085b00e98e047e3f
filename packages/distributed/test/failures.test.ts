import fc from 'fast-check';
import * as sycl from 'tsycl';
import { device, iota, queueOf } from './support';

test('faults in several chunks are one error, after which the queue and the array work', async () => {
  const q = queueOf(3);
  const a = iota(6);
  await expect(q.parallelFor(6, (i) => void (a[i] = a[i + 0.5]))).rejects.toThrow(
    'not a whole number',
  );
  await q.parallelFor(6, (i) => void a[i]++);
  await q.wait();
  expect(a).toEqual(iota(6).map((i) => i + 1));
});

describe('a failure costs only what the command writes', () => {
  /** Fails elements 0 and 1. */
  const spoil = (q: sycl.Queue, buffer: sycl.Buffer<Float64Array>) =>
    q.submit((h) => {
      const head = buffer.access(h, 'write', { range: 2 });
      h.parallelFor(2, (i) => void (head[i] = head[i + 0.5]));
    });

  test('its inputs stay usable when its dependency fails', async () => {
    const q = queueOf(2);
    await using input = new sycl.Buffer(iota(4));
    const output = new Float64Array(4);
    const reverse = (i: number) => void (output[i] = input[3 - i]);
    const event = q.submit((h) => {
      h.dependsOn(q.submit((h) => h.hostTask(() => Promise.reject(new Error('no')))));
      h.parallelFor(4, reverse);
    });
    await expect(event).rejects.toThrow('no');
    await q.parallelFor(4, reverse);
    expect([...output]).toEqual([3, 2, 1, 0]);
  });

  test('an error that several chunks inherit is reported once', async () => {
    const q = queueOf(2);
    const buffer = new sycl.Buffer(iota(4));
    const failed = q.submit((h) => {
      buffer.access(h, 'write');
      h.hostTask(() => Promise.reject(new Error('no')));
    });
    await expect(failed).rejects.toThrow('no');
    await expect(q.parallelFor(4, (i) => void buffer[i]++)).rejects.toThrow('no');
    await expect(buffer.dispose()).resolves.toBeUndefined();
  });

  test('bytes that move along with failed ones are still written back', async () => {
    const q = queueOf(2);
    const data = iota(8);
    const buffer = new sycl.Buffer(data);
    q.parallelFor(8, (i) => void (buffer[i] += 10));
    await expect(spoil(q, buffer)).rejects.toThrow('not a whole number');
    const wider = q.parallelFor(8, (i) => sycl.assert(buffer[7 - i] + buffer[i] > 0));
    await expect(wider).rejects.toThrow('not a whole number');
    await expect(buffer.read()).rejects.toThrow('not a whole number');
    await buffer.dispose();
    expect([...data]).toEqual([0, 1, 12, 13, 14, 15, 16, 17]);
  });

  test.each([true, false])('stripes of columns can be written again: noInit %s', async (noInit) => {
    const q = queueOf(2);
    await using grid = new sycl.Buffer(Float64Array, [2, 2]);
    const byColumns = (values: Float64Array) =>
      q.submit((h) => {
        const cells = grid.access(h, 'write', { noInit });
        h.parallelFor([2, 2], ([x, y]) => void (cells[y][x] = values[y] + 10 * x));
      });
    await expect(byColumns(iota(1))).rejects.toThrow('out of bounds');
    if (!noInit) grid.write(iota(4));
    await byColumns(iota(2));
    expect([...(await grid.read())]).toEqual([0, 10, 1, 11]);
  });
});

describe('what a chunk was to write fails with it, though its fault is sure from the start', () => {
  sycl.configure({ onAssert: 'throw' });
  const refuse = () => {
    throw new Error('too far');
  };

  test.each<[string, (from: sycl.Array1, i: number) => number]>([
    ['an input that is too short', (from, i) => from[i]],
    ['an index that is never valid', (from, i) => from[i - 100]],
    ['an assert', (from, i) => (sycl.assert(i < 2), from[i])],
    ['an assert of two conditions', (from, i) => (sycl.assert(i >= 0 && i < 2), from[i])],
    ['a throw in a helper', (from, i) => (i >= 2 && refuse(), from[i])],
  ])('%s', async (_, pick) => {
    const q = queueOf(2);
    const [from, to] = [new sycl.Buffer(iota(2)), new sycl.Buffer(iota(4))];
    const later = new Float64Array(4);
    q.parallelFor(4, (i) => void (to[i] = pick(from, i)));
    await expect(q.parallelFor(4, (i) => void (later[i] = to[i]))).rejects.toThrow(
      sycl.KernelFault,
    );
    await expect(to.read()).rejects.toThrow(sycl.KernelFault);
    await q.wait();
  });

  test('a kernel that only might have met the fault keeps all its data', async () => {
    const q = queueOf(3);
    const [flags, to] = [iota(6), new sycl.Buffer(iota(6))];
    await q.parallelFor(6, (i) => {
      if (flags[i] !== 1) return;
      sycl.assert(i < 2);
      to[0] = 10;
    });
    expect([...(await to.read())]).toEqual([10, 1, 2, 3, 4, 5]);
  });
});

describe('an error is reported once, and is never lost', () => {
  type Numbers = sycl.Buffer<Float64Array> | Float64Array;
  /** The work-items from `first` to `last` read at the index `bad`, which the error then names. */
  const add = sycl.kernel(
    (i: number, to: sycl.Array1, from: sycl.Array1, first: number, last: number, bad: number) => {
      const outside = i >= first && i <= last ? to[bad] : 0;
      to[i] = from[i] + outside + 1;
    },
  );
  const addOne = (to: Numbers, from: Numbers) => add.with(to, from, -1, -1, 0);
  const buffers = (count: number) => Array.from({ length: count }, () => new sycl.Buffer(iota(4)));

  test('when a kernel faults in one chunk, and inherits a fault in another', async () => {
    const q = queueOf(2);
    const [a, b, c] = buffers(3);
    q.parallelFor(4, add.with(b, a, 3, 3, 100));
    q.parallelFor(4, add.with(c, b, 0, 0, 101));
    await expect(q.wait()).rejects.toThrow('index 100');
    await expect(Promise.all([q.wait(), b.dispose(), c.dispose()])).resolves.toBeDefined();
  });

  test('when a kernel depends on an event whose error was caught', async () => {
    const q = queueOf(2);
    const [a, b] = buffers(2);
    const failed = q.submit((h) => h.hostTask(() => Promise.reject(new Error('no'))));
    await expect(failed).rejects.toThrow('no');
    const dependent = q.submit((h) => {
      h.dependsOn(failed);
      h.parallelFor(4, addOne(b, a));
    });
    await expect(dependent).rejects.toThrow('no');
    await expect(b.dispose()).resolves.toBeUndefined();
  });

  test("when it is caught through a reader of the second chunk's bytes", async () => {
    const q = queueOf(2);
    const [a, b] = buffers(2);
    q.parallelFor(4, add.with(b, a, 0, 3, 100));
    await q.throttle(0);
    await expect(b.hostAccess('read', { offset: 2, range: 2 })).rejects.toThrow('index 100');
    await expect(Promise.all([q.wait(), b.dispose()])).resolves.toBeDefined();
  });

  test('when the bytes of several chunks are on their way to the host as they fail', async () => {
    const q = queueOf(2, { inOrder: true });
    const [a, b] = buffers(2);
    const failed = q.submit((h) => h.hostTask(() => Promise.reject(new Error('no'))));
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    const slow = new sycl.Queue({ device }).submit((h) => h.hostTask(() => held));
    q.submit((h) => {
      h.dependsOn(slow);
      h.parallelFor(4, addOne(b, a));
    });
    await expect(failed).rejects.toThrow('no');
    const reading = b.read();
    release();
    await expect(reading).rejects.toThrow('no');
    await expect(Promise.all([q.wait(), b.dispose()])).resolves.toBeDefined();
  });

  test('when it is caught while another chunk has yet to fault', async () => {
    const q = queueOf(2);
    const [a, b] = buffers(2);
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    q.submit((h) => {
      a.access(h, 'readWrite', { offset: 2, range: 2 });
      h.hostTask(() => held);
    });
    q.parallelFor(4, (i) => void (b[i] = a[i] + b[i + 0.5]));
    await expect(b.hostAccess('read', { range: 1 })).rejects.toThrow('not a whole number');
    release();
    await expect(q.wait().then(() => b.dispose())).resolves.toBeUndefined();
  });

  test('in any program', async () => {
    const step = fc.record({
      target: fc.nat(3),
      source: fc.nat(2),
      first: fc.nat(7),
      isAwaited: fc.boolean(),
      followsLast: fc.boolean(),
    });
    const program = [fc.integer({ min: 2, max: 4 }), fc.boolean(), fc.array(step)] as const;
    const property = fc.asyncProperty(...program, async (count, inOrder, steps) => {
      const q = queueOf(count, { inOrder });
      const owned = buffers(3);
      const arrays = [...owned, iota(4)];
      const events: sycl.Event[] = [];
      let reported = '';
      const report = ({ message }: Error) => void (reported += message);
      for (const [k, { target, source, first, isAwaited, followsLast }] of steps.entries()) {
        const from = arrays[(target + 1 + source) % 4];
        const event = q.submit((h) => {
          if (followsLast) h.dependsOn(events.slice(-1));
          h.parallelFor(4, add.with(arrays[target], from, first, first + 1, 100 + k));
        });
        events.push(event);
        if (isAwaited) await event.catch(report);
      }
      await q.wait().catch(report);
      await Promise.all([q, ...owned].map((each) => each.dispose()));
      for (const [k, event] of events.entries()) {
        const index = await event.catch((fault) => fault.index);
        if (index === 100 + k) expect(reported).toContain(`index ${index} `);
      }
    });
    await fc.assert(property, { numRuns: 200, seed: 1 });
  });
});
