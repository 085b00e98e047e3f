import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import * as sycl from 'tsycl';
import { column, device, iota, numberCells, queueOf, smooth } from './support';

test('weights decide the shares, and a device may get none', async () => {
  const q = queueOf(3, { weights: [1, 0, 3] });
  await using buffer = new sycl.Buffer(Float64Array, 100);
  await q.parallelFor(100, (i) => void (buffer[i] = buffer.length - i));
  expect(column(q, 'allocatedBytes')).toEqual([200, 0, 600]);
  expect(await buffer.read()).toEqual(iota(100).map((i) => 100 - i));
  await buffer.dispose();
  expect(column(q, 'allocatedBytes')).toEqual([0, 0, 0]);
});

test('an ND-range is split between groups, whose items see the whole range', async () => {
  const out = new Int32Array(20);
  await queueOf(3).submit((h) => {
    const tile = h.localAccessor(Int32Array, 4);
    h.parallelFor(sycl.ndRange(20, 4), (item) => {
      tile[item.localId()] = item.globalLinearId();
      item.barrier();
      const sizes = 1000 * item.groupRange() + 10_000 * item.globalRange();
      out[item.globalId()] = tile[3 - item.localId()] + 100 * item.groupId() + sizes;
    });
  });
  expect(out).toEqual(out.map((_, i) => (i ^ 3) + 100 * (i >> 2) + 205_000));
});

test('arrays of structs are split by element', async () => {
  const points = sycl.struct({ mass: 'f64', x: 'f32', tag: 'u8' }).array(7);
  await queueOf(3).parallelFor(7, (i) => {
    points[i].x = i / 2;
    points[i].tag = i;
  });
  expect([...points].map(({ x, tag }) => [x, tag])).toEqual([...iota(7)].map((i) => [i / 2, i]));
});

describe('reductions combine across chunks', () => {
  test('built-in ones, with and without the earlier value', async () => {
    const [sum, least, product] = [Float64Array.of(100), Float32Array.of(-5), Int32Array.of(1)];
    const big = BigInt64Array.of(0n);
    await queueOf(3).parallelFor(
      40,
      sycl.reduction(sum, 'plus'),
      sycl.reduction(least, 'minimum', { initializeToIdentity: true }),
      sycl.reduction(product, 'multiplies'),
      sycl.reduction(big, 'maximum'),
      (i, s, l, p, b) => {
        s.combine(i);
        l.combine(Math.abs(i - 30) + 2);
        p.combine(2 * i + 1);
        b.combine(BigInt(i) << 50n);
      },
    );
    const odd = iota(40).reduce((total, i) => Math.imul(total, 2 * i + 1), 1);
    expect([sum[0], least[0], product[0], big[0]]).toEqual([880, 2, odd, 39n << 50n]);
  });

  test('a function, into a buffer that the next kernel reads', async () => {
    const q = queueOf(4);
    await using total = new sycl.Buffer(Float64Array.of(3));
    const out = new Float64Array(4);
    const norm = sycl.reduction(total, (a, b) => Math.sqrt(a * a + b * b), { identity: 0 });
    q.parallelFor(2, norm, (i, sum) => sum.combine(4 + 8 * i));
    await q.parallelFor(4, (i) => void (out[i] = total[0]));
    expect([...out]).toEqual([13, 13, 13, 13]);
    const without = sycl.reduction(total, (a, b) => a + b);
    expect(() => q.parallelFor(2, without, (i, sum) => sum.combine(i))).toThrow('`identity`');
  });

  test('a function that indexes a buffer, and captures a number that then changes', async () => {
    const [q, best] = [queueOf(3, { weights: [1, 0, 2] }), Int32Array.of(3)];
    await using keys = new sycl.Buffer(Int32Array.of(1, 5, 3, -9, 7, 4));
    let sign = 1;
    const better = (a: number, b: number) => (sign * keys[a] > sign * keys[b] ? a : b);
    const gate = q.submit((h) => h.hostTask(() => void (sign = -1)));
    await q.submit((h) => {
      h.dependsOn(gate);
      h.parallelFor(6, sycl.reduction(best, better, { identity: 3 }), (i, r) => r.combine(i));
    });
    expect(best[0]).toBe(4);
  });

  test('over an empty range', async () => {
    const [a, least] = [iota(4), Float64Array.of(1)];
    const reduction = sycl.reduction(least, 'minimum', { initializeToIdentity: true });
    await queueOf(2).parallelFor(0, reduction, (i, l) => l.combine(a[i]));
    expect(least[0]).toBe(Infinity);
  });
});

test('fills and copies of buffers are split too', async () => {
  const q = queueOf(2);
  await using a = new sycl.Buffer(Float64Array, [4, 2]);
  await using b = new sycl.Buffer(Float64Array, [4, 2]);
  q.fill(a, 7);
  q.submit((h) => h.fill(a.access(h, 'write', { offset: [1, 1], range: [2, 1] }), 1));
  q.copy(a, b);
  expect([...(await b.read())]).toEqual([7, 7, 7, 1, 7, 1, 7, 7]);
  expect(column(q, 'allocatedBytes')).toEqual([64, 64]);
  expect(column(q, 'sentBytes')).toEqual([0, 0]);
});

test('a single task runs once', async () => {
  await using count = new sycl.Buffer(Int32Array, 1);
  await queueOf(3).singleTask(() => void count[0]++);
  expect([...(await count.read())]).toEqual([1]);
});

test('chunks wait for the events of their command, and on an in-order queue for the last', async () => {
  const q = queueOf(2, { inOrder: true });
  const a = new Float64Array(4);
  const hidden = { set: (value: number) => a.fill(value) };
  q.submit((h) => h.hostTask(() => setTimeout(5).then(() => hidden.set(2))));
  await q.parallelFor(4, (i) => void (a[i] *= 3));
  expect([...a]).toEqual([6, 6, 6, 6]);
  const failed = new sycl.Queue({ device }).submit((h) =>
    h.hostTask(() => Promise.reject(new Error('no'))),
  );
  const event = q.submit((h) => {
    h.dependsOn(failed);
    h.parallelFor(4, (i) => void (a[i] = 0));
  });
  await expect(event).rejects.toThrow('no');
  await q.parallelFor(4, (i) => void a[i]++);
  expect([...a]).toEqual([7, 7, 7, 7]);
});

test('a kernel that follows a host task through a buffer sees its changes to plain arrays', async () => {
  const q = queueOf(2);
  await using buffer = new sycl.Buffer(Float64Array, 2);
  const [input, output] = [new Float64Array(2), new Float64Array(2)];
  const unnamed = new Map([['input', input]]);
  q.submit((h) => {
    buffer.access(h, 'write');
    h.hostTask(() => setTimeout(5).then(() => unnamed.get('input')!.fill(4)));
  });
  q.parallelFor(2, (i) => void buffer[i]++);
  await q.parallelFor(2, (i) => void (output[i] = input[i] + buffer[i]));
  expect([...output]).toEqual([5, 5]);
});

test('the disposal of a sub-buffer waits for the chunks on it', async () => {
  const q = queueOf(2);
  await using buffer = new sycl.Buffer(Float64Array, 8);
  const part = buffer.subBuffer(0, 4);
  const event = q.submit((h) => {
    h.dependsOn(q.submit((h) => h.hostTask(() => setTimeout(5))));
    h.parallelFor(4, (i) => void (part[i] = i));
  });
  await part.dispose();
  expect(event.status).toBe('complete');
});

test('the checking device knows that chunks have set what noInit left without a value', async () => {
  const plain = new sycl.Queue({ device });
  await using buffer = new sycl.Buffer(Float64Array, 4);
  plain.submit((h) => {
    const cells = buffer.access(h, 'write', { noInit: true });
    h.singleTask(() => void (cells[0] = 1));
  });
  queueOf(2).fill(buffer, 7);
  const copy = new Float64Array(4);
  await plain.parallelFor(4, (i) => void (copy[i] = buffer[i]));
  expect([...copy]).toEqual([7, 7, 7, 7]);
});

test('any mix of queues, views and host access gives what plain JavaScript gives', async () => {
  const size = 24;
  const queues = [new sycl.Queue({ device }), queueOf(2), queueOf(3, { weights: [1, 5, 2] })];
  const shift = sycl.kernel(
    (i: number, to: sycl.Array1, from: sycl.Array1, at: number, by: number) => {
      to[i + at] = (3 * to[i + at] + from[i + by] + 1) % 1000;
    },
  );
  const step = fc.record({
    kind: fc.constantFrom('kernel', 'kernel', 'kernel', 'fill', 'copy', 'host', 'read'),
    queue: fc.constantFrom(0, 1, 2, 2, 2, 2),
    target: fc.nat(1),
    count: fc.nat(size / 2),
    at: fc.nat(size / 2),
    by: fc.nat(size / 2),
  });
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 25, size: 'max' }),
    async (steps) => {
      const written = iota(size);
      const model = [iota(size), new Float64Array(size)];
      const buffers = [new sycl.Buffer(written), new sycl.Buffer(Float64Array, size)];
      for (const { kind, queue, target, count, at, by } of steps) {
        const q = queues[queue];
        const [to, from] = [buffers[target], buffers[1 - target]];
        const [modelTo, modelFrom] = [model[target], model[1 - target]];
        const part = { offset: at, range: count };
        if (kind === 'kernel') {
          q.parallelFor(count, shift.with(to, from, at, by));
          for (let i = 0; i < count; i++)
            modelTo[i + at] = (3 * modelTo[i + at] + modelFrom[i + by] + 1) % 1000;
        } else if (kind === 'fill') {
          q.submit((h) => h.fill(to.access(h, 'write', part), by));
          modelTo.fill(by, at, at + count);
        } else if (kind === 'copy') {
          q.submit((h) =>
            h.copy(
              from.access(h, 'read', { offset: by, range: count }),
              to.access(h, 'write', part),
            ),
          );
          modelTo.set(modelFrom.subarray(by, by + count), at);
        } else if (kind === 'host') {
          using access = await to.hostAccess('readWrite', part);
          access.data.reverse();
          modelTo.subarray(at, at + count).reverse();
        } else {
          expect(await to.read()).toEqual(modelTo);
        }
      }
      expect(await buffers[1].read()).toEqual(model[1]);
      await Promise.all(buffers.map((buffer) => buffer.dispose()));
      expect(written).toEqual(model[0]);
    },
  );
  await fc.assert(property, { numRuns: 25, seed: 1 });
});

describe('a dry run', () => {
  function program(q: sycl.Queue, rows: number, columns: number) {
    const [a, b] = [0, 1].map(() => new sycl.Buffer(Float64Array, [rows, columns]));
    numberCells(q, a);
    smooth(q, a, b);
    smooth(q, b, a, sycl.mappers.all());
  }

  test('counts what devices really allocate and exchange', async () => {
    const weights = [2, 1, 4];
    const [dry, real] = [new sycl.DryRunQueue({ ranks: 3, weights }), queueOf(3, { weights })];
    for (const q of [dry, real]) program(q, 14, 6);
    expect(dry.counters()).toEqual(real.counters());
    await real.wait();
  });

  test('plans a kernel on a plain array and a buffer that is spread already', async () => {
    const q = new sycl.DryRunQueue({ ranks: 2 });
    const [buffer, plain] = [new sycl.Buffer(Float64Array, 8), iota(8)];
    q.fill(buffer, 1);
    await q.parallelFor(8, (i) => void (buffer[i] += plain[i]));
    expect(column(q, 'loadedBytes')).toEqual([32, 32]);
  });

  test('plans two buffers of 8 TiB for 1,024 ranks', () => {
    const q = new sycl.DryRunQueue({ ranks: 1024 });
    const [a, b] = [0, 1].map(() => new sycl.Buffer(Float64Array, [2 ** 20, 2 ** 20]));
    numberCells(q, a);
    smooth(q, a, b);
    const row = 2 ** 23;
    expect(q.counters()[500]).toMatchObject({
      allocatedBytes: (2 * 1024 + 2) * row,
      sentBytes: 2 * row,
      receivedBytes: 2 * row,
    });
  });
});

test.each<[() => unknown, string]>([
  [() => queueOf(0), 'one or more devices'],
  [() => queueOf(2, { weights: [1] }), 'a number for each of the 2 devices'],
  [() => queueOf(2, { weights: [0, 0] }), 'not all 0'],
  [() => queueOf(2, { profiling: true } as never), 'Unknown option "profiling"'],
  [() => new sycl.DryRunQueue({ ranks: 0.5 }), 'a whole number from 1'],
])('bad options are refused: %#', (make, text) => {
  expect(make).toThrow(text);
});
