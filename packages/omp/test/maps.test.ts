import * as sycl from 'tsycl';
import { UrMock } from 'tsycl/mock';
import * as omp from 'tsycl/omp';
import { describeBackend, describeEachBackend } from '../../../test/support/devices';

const ints = (...values: number[]): Int32Array => Int32Array.from(values);
const increment = (x: Int32Array, clauses: omp.MapClauses = {}): Promise<unknown> =>
  omp.parallelFor(x.length, clauses, (i) => void x[i]++);

function asDefault(device: sycl.Device): void {
  beforeEach(() => omp.setDefaultDevice(device));
  afterEach(() => omp.setDefaultDevice(undefined));
}

describeEachBackend((device) => {
  asDefault(device);

  test.each([
    ['to', [5, 6]],
    ['from', [1, 1]],
    ['tofrom', [6, 7]],
    ['alloc', [5, 6]],
  ])('the map type %s copies only what it says', async (type, expected) => {
    const x = ints(5, 6);
    await increment(x, { [type]: [x] });
    expect([...x]).toEqual(expected);
    expect(omp.targetIsPresent(x)).toBe(false);
  });

  test('an array that nothing maps is tofrom', async () => {
    const x = ints(5, 6);
    await increment(x);
    expect([...x]).toEqual([6, 7]);
  });

  test('a mapped array is resident for regions and for a plain queue alike', async () => {
    const [x, seen, q] = [ints(1, 2, 3), ints(0, 0, 0), new sycl.Queue({ device })];
    await omp.enterData({ to: [x] });
    x.fill(50);
    await increment(x, { tofrom: [x] });
    await q.parallelFor(3, (i) => void x[i]++);
    await q.fill(x.subarray(2), 9);
    await q.copy(x, seen);
    expect([...x, ...seen]).toEqual([50, 50, 50, 3, 4, 9]);
    await omp.exitData({ from: [x] });
    expect([...x]).toEqual([3, 4, 9]);
  });

  test('constructs that are not awaited run in program order', async () => {
    const [x, y] = [ints(1, 2), ints(0, 0)];
    await Promise.all([
      increment(x),
      omp.enterData({ to: [x] }),
      increment(x),
      omp.update({ from: [x] }),
      omp.target({ if: false }, () => y.set(x)),
      increment(x),
      omp.exitData({ from: [x] }),
      increment(x),
    ]);
    expect([...x, ...y]).toEqual([5, 6, 3, 4]);
  });

  test('a view of another type shares a mapping that starts at an odd byte', async () => {
    const bytes = new Uint8Array(16);
    const x = new Int32Array(bytes.buffer, 4, 2).fill(255);
    await omp.data({ tofrom: [bytes.subarray(1, 13)] }, () => increment(x));
    expect([...x]).toEqual([256, 256]);
  });

  test('device memory is copied to, from and within, and can stand for an array', async () => {
    const [a, b] = [omp.targetAlloc(Int32Array, 4), omp.targetAlloc(Int32Array, 4)];
    await omp.targetMemcpy(a, ints(1, 2, 3, 4), { sourceOffset: 1 });
    await omp.targetMemcpy(b, a, { length: 2, targetOffset: 2 });
    const [x, out] = [ints(9, 9, 9), new Int32Array(4)];
    omp.targetAssociatePtr(x, b.subarray(1));
    await increment(x, { tofrom: [x], present: true });
    await omp.exitData({ from: [x], delete: [x] });
    await omp.targetMemcpy(out, b);
    expect([...x, ...out]).toEqual([9, 9, 9, 0, 1, 3, 4]);
    omp.targetDisassociatePtr(x);
    expect(omp.targetIsPresent(x)).toBe(false);
    [a, b].forEach(omp.targetFree);
    await expect(omp.targetMemcpy(out, b)).rejects.toThrow('freed');
  });
});

// The rules are the same code on every device.
describeBackend('reference', (device) => {
  asDefault(device);

  test('only the first entry copies in, and only the last exit copies out', async () => {
    const x = ints(1);
    await omp.enterData({ to: [x] });
    x[0] = 10;
    await omp.enterData({ to: [x] });
    await increment(x);
    await omp.exitData({ from: [x] });
    expect([x[0], omp.targetIsPresent(x)]).toEqual([10, true]);
    await omp.exitData({ from: [x] });
    expect([x[0], omp.targetIsPresent(x)]).toEqual([2, false]);
  });

  test('a count changes once in a construct, in whatever order the parts come', async () => {
    const x = ints(1, 2, 3);
    await omp.enterData({ to: [x.subarray(0, 1), x.subarray(2)], alloc: [x, x] });
    await omp.enterData({ alloc: [x] });
    await omp.exitData({ release: [x, x.subarray(1)] });
    expect(omp.targetIsPresent(x)).toBe(true);
    await omp.exitData({ release: [x], from: [x.subarray(1)] });
    expect([...x, omp.targetIsPresent(x)]).toEqual([1, 0, 3, false]);
  });

  test('always copies whatever the count, for the arrays that it lists', async () => {
    const [x, y] = [ints(1), ints(1)];
    await omp.data({ to: [x, y] }, async () => {
      x[0] = y[0] = 10;
      await omp.target({ tofrom: [x, y], always: [x] }, () => void (x[0] += y[0]++));
    });
    expect([x[0], y[0]]).toEqual([11, 10]);
  });

  test('delete unmaps at any count, and absent data is skipped', async () => {
    const x = ints(1);
    await omp.enterData({ to: [x] });
    await omp.enterData({ to: [x] });
    await increment(x);
    await omp.exitData({ delete: [x] });
    await omp.exitData({ from: [x], always: true });
    await omp.update({ from: [x] });
    expect([x[0], omp.targetIsPresent(x)]).toEqual([1, false]);
  });

  test('update moves the parts that it names', async () => {
    const x = ints(1, 2, 3);
    const region = await omp.data({ to: [x] });
    x.fill(20);
    await omp.update({ to: [x.subarray(0, 1)] });
    await increment(x);
    await omp.update({ from: [x.subarray(0, 2)] });
    await region[Symbol.asyncDispose]();
    expect([...x, omp.targetIsPresent(x)]).toEqual([21, 3, 20, false]);
  });

  test('a data region ends once, also when its body throws', async () => {
    const x = ints(1);
    const failing = omp.data({ tofrom: [x] }, async () => {
      const inner = await omp.data({ alloc: [x] });
      await inner.dispose();
      await inner.dispose();
      await increment(x, { alloc: [x], present: true });
      throw new Error('mine');
    });
    await expect(failing).rejects.toThrow('mine');
    expect([x[0], omp.targetIsPresent(x)]).toEqual([2, false]);
  });

  test('a construct that is refused changes nothing', async () => {
    const [x, other] = [ints(1, 2, 3, 4), ints(0, 0, 0, 0, 0)];
    const [left, middle] = [x.subarray(0, 2), x.subarray(1, 3)];
    await expect(omp.enterData({ to: [other, left, middle] })).rejects.toThrow('partly mapped');
    await omp.enterData({ to: [left] });
    for (const construct of [omp.enterData, omp.update, omp.data])
      await expect(construct({ to: [left, other], present: true })).rejects.toThrow(
        /to\[1\] .* 20 bytes are not present/,
      );
    await expect(omp.exitData({ from: [left, other], present: true })).rejects.toThrow('present');
    await expect(omp.enterData({ to: [other, x] })).rejects.toThrow('partly mapped');
    await expect(increment(x, { to: [left, other] })).rejects.toThrow('partly mapped');
    await expect(omp.target({ from: [left, other] }, () => Math.random())).rejects.toThrow(
      'randomStream',
    );
    expect([left, x, other].map((each) => omp.targetIsPresent(each))).toEqual([true, false, false]);
    await omp.exitData({ release: [left] });
    expect([...x, omp.targetIsPresent(left)]).toEqual([1, 2, 3, 4, false]);
  });

  test('a fault rejects the region, unmaps, and leaves the host array as it was', async () => {
    const x = ints(1, 2);
    const region = omp.parallelFor(3, { tofrom: [x] }, (i) => void x[i]++);
    await expect(region).rejects.toBeInstanceOf(sycl.KernelFault);
    await increment(x, { tofrom: [x] });
    expect([...x, omp.targetIsPresent(x)]).toEqual([2, 3, false]);
  });

  test('useDeviceAddr gives device memory for as long as the mapping lasts', async () => {
    const [x, unmapped, out] = [ints(1, 2, 3), ints(7), ints(0, 0)];
    await omp.enterData({ to: [x] });
    x.fill(0);
    const [tail, same] = omp.useDeviceAddr([x.subarray(1), unmapped], (onDevice) => onDevice);
    await omp.targetMemcpy(out, tail);
    expect([...out, same === unmapped]).toEqual([2, 3, true]);
    await omp.targetMemcpy(out, x, { length: 2 });
    expect([...out]).toEqual([0, 0]);
    await omp.exitData({ release: [x] });
    await expect(omp.targetMemcpy(out, tail)).rejects.toThrow('freed');
  });

  test('a mapped ArrayBuffer that was detached is an error', async () => {
    const x = ints(1);
    await omp.enterData({ to: [x] });
    structuredClone(x.buffer, { transfer: [x.buffer as ArrayBuffer] });
    await expect(omp.exitData({ from: [x] })).rejects.toThrow('resized or detached');
  });

  test.each<[() => unknown, string]>([
    [() => omp.enterData({ from: [] } as never), 'Unknown option "from" for enterData()'],
    [() => omp.exitData({ to: [] } as never), 'Unknown option "to" for exitData()'],
    [() => omp.enterData({ to: ints(1) } as never), 'takes a list such as [x, y]'],
    [() => omp.enterData({ to: [3] } as never), 'an array of one element'],
    [() => omp.enterData({ to: [omp.targetAlloc(Int8Array, 1)] } as never), 'need no mapping'],
    [() => omp.enterData({ to: [ints(1)], always: [ints(1)] }), 'none of its map clauses'],
    [() => omp.enterData({ device: 99 }), 'The device 99 does not exist'],
    [() => omp.target({} as never), 'must be a function'],
    [() => omp.parallelFor(sycl.ndRange(1, 1) as never, () => {}), 'a count or a list'],
    [() => omp.targetMemcpy(ints(1), ints(1, 2)), 'The target has 1 elements'],
    [() => omp.targetMemcpy(ints(1), ints(1), { sourceOffset: -1 }), 'not negative'],
    [() => omp.targetMemcpy(ints(1), new Float32Array(1)), 'does not convert'],
    [() => omp.targetAssociatePtr(ints(1, 2), omp.targetAlloc(Int32Array, 1)), 'has 1 elements'],
    [() => omp.targetDisassociatePtr(ints(1)), 'not associated'],
  ])('bad input %# is refused', async (action, message) => {
    await expect((async () => action())()).rejects.toThrow(message);
  });
});

test('a loop over a mapped array moves it once each way', async () => {
  using mock = new UrMock();
  const [x, q] = [new Int32Array(100), new sycl.Queue()];
  await omp.data({ tofrom: [x] }, async () => {
    for (let step = 0; step < 5; step++) await q.parallelFor(100, (i) => void x[i]++);
  });
  const moved = (bytes: Uint8Array): boolean => bytes.length === x.byteLength;
  expect(mock.calls('enqueueMemBufferWrite').filter(({ source }) => moved(source))).toHaveLength(1);
  expect(mock.calls('enqueueMemBufferRead').filter(({ target }) => moved(target))).toHaveLength(1);
});
