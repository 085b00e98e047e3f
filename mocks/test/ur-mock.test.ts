import * as sycl from 'tsycl';
import { UrError, UrMock, UrResult } from 'tsycl/mock';

const setToSeven = (q: sycl.Queue, data: sycl.Array1) => q.singleTask(() => void (data[0] += 7));

describe('callbacks', () => {
  test.each([
    [undefined, ['before', 'replace', 'after']],
    ['before', ['before']],
    ['replace', ['before', 'replace']],
    ['after', ['before', 'replace', 'after']],
  ])('run in order, and stop at a failure in %s', (failing, expected) => {
    using mock = new UrMock();
    const order: string[] = [];
    for (const slot of ['after', 'replace', 'before'] as const) {
      mock[slot]('queueCreate', () => {
        order.push(slot);
        return slot === failing ? UrResult.ERROR_INVALID_DEVICE : UrResult.SUCCESS;
      });
    }
    if (failing) expect(() => new sycl.Queue()).toThrow(/ERROR_INVALID_DEVICE/);
    else new sycl.Queue();
    expect(order).toEqual(expected);
  });

  test('a failure after the call does not undo it', () => {
    using mock = new UrMock();
    mock.after('queueCreate', () => {
      throw new UrError(UrResult.ERROR_OUT_OF_HOST_MEMORY, 'No room.');
    });
    expect(() => new sycl.Queue()).toThrow(expect.objectContaining({ code: 'memory_allocation' }));
    expect(mock.leaks()).toMatchObject([{ kind: 'queue', refCount: 1 }]);
  });

  test('rewrite inputs and outputs, and a later one takes the slot', async () => {
    using mock = new UrMock();
    mock.before('queueCreate', () => UrResult.ERROR_UNKNOWN);
    mock.before('queueCreate', (params) => void (params.inOrder = true));
    mock.after('deviceGetInfo', (params) => void (params.result = { ...params.result, name: 'X' }));
    mock.after('enqueueMemBufferRead', ({ target }) => void target.set([42, 0, 0, 0]));
    const q = new sycl.Queue();
    const data = new Int32Array(1);
    await setToSeven(q, data);
    expect([q.device.name, data[0]]).toEqual(['X', 42]);
    expect(mock.calls('queueCreate')[0].result?.inOrder).toBe(true);
  });

  test('a replacement skips the default, and gets a dummy event', async () => {
    using mock = new UrMock({ execute: true });
    const [q, data] = [new sycl.Queue(), Int32Array.of(1)];
    mock.replace('enqueueKernelLaunch', () => {});
    await setToSeven(q, data);
    expect(data[0]).toBe(1);
    mock.resetCallbacks();
    await setToSeven(q, data);
    expect(data[0]).toBe(8);
  });

  test('a failed expect fails the test even if the code under test catches it', async () => {
    const mock = new UrMock();
    mock.before('enqueueKernelLaunch', ({ waitList }) => void expect(waitList).toHaveLength(9));
    const caught = await new sycl.Queue().singleTask(() => {}).catch((error) => error);
    expect(caught).toHaveProperty('matcherResult.pass', false);
    expect(() => mock.dispose()).toThrow(/toHaveLength/);
  });

  test('an async callback, an unknown entry point and an unknown option are refused', () => {
    const mock = new UrMock();
    expect(() => mock.before('enqueueLaunch' as never, () => {})).toThrow(/named enqueueLaunch/);
    mock.before('queueCreate', (async () => {}) as never);
    expect(() => new sycl.Queue()).toThrow(/cannot be async/);
    expect(() => mock.dispose()).toThrow(/cannot be async/);
    expect(() => new UrMock({ devices: [{ memory: 1 } as never] })).toThrow(/option "memory"/);
  });
});

test('by default a launch does nothing, and reaches the adapter before submit returns', async () => {
  using mock = new UrMock();
  const q = new sycl.Queue();
  await using buffer = new sycl.Buffer(Int32Array.of(1, 2));
  const output = Int32Array.of(3, 4);
  const event = q.parallelFor(2, (i) => void (output[i] = i));
  expect(mock.calls('enqueueKernelLaunch')).toHaveLength(1);
  await event;
  setToSeven(q, buffer);
  expect([...(await buffer.read()), ...output]).toEqual([1, 2, 3, 4]);
  expect(mock.log[0].name).toBe('platformGet');
});

test('platforms, devices, aspects and limits are configurable', () => {
  const small = {
    name: 'Small',
    maxWorkGroupSize: 8,
    globalMemSize: 4096,
    aspects: { fp64: false },
  };
  using mock = new UrMock({
    platforms: [
      { name: 'A', devices: 2 },
      { name: 'B', devices: [small] },
    ],
  });
  const devices = sycl.getDevices();
  expect(devices.map((each) => [each.platform.name, each.name, each.has('fp64')])).toEqual([
    ['A', 'Mock Device', true],
    ['A', 'Mock Device', true],
    ['B', 'Small', false],
  ]);
  const q = new sycl.Queue({ device: devices[2] });
  const doubles = new Float64Array(1);
  expect(() => q.parallelFor(sycl.ndRange(16, 16), () => {})).toThrow(/the 8 that Small allows/);
  expect(() => q.singleTask(() => void (doubles[0] /= 3))).toThrow(/f64/);
  const first = sycl.mallocDevice(Uint8Array, 3000, q);
  expect(() => sycl.mallocDevice(Uint8Array, 3000, q)).toThrow(/Small is out of memory/);
  sycl.free(first);
  expect(mock.leaks()).toEqual([]);
});

describe('events completed by hand', () => {
  test('complete in the order that the test chooses, or fail', async () => {
    using mock = new UrMock({ events: 'manual' });
    const q = new sycl.Queue();
    const events = [0, 1, 2].map(() => q.singleTask(() => {}));
    const [first, second, third] = mock.pendingEvents();
    await mock.complete(third);
    await mock.complete(first, UrResult.ERROR_DEVICE_LOST);
    expect(events.map(({ status }) => status)).toEqual(['error', 'running', 'complete']);
    expect(mock.pendingEvents()).toEqual([second]);
    await expect(mock.complete(third)).rejects.toThrow(/pendingEvents/);
    await mock.completeAll();
    await expect(q.wait()).rejects.toThrow(/ERROR_DEVICE_LOST/);
  });

  test('an event takes along those that it waits for, as does a blocking wait', async () => {
    using mock = new UrMock({ events: 'manual' });
    const q = new sycl.Queue({ inOrder: true });
    const events = [0, 1, 2].map(() => q.singleTask(() => {}));
    expect(mock.readyEvents()).toEqual(mock.pendingEvents().slice(0, 1));
    await mock.complete(mock.pendingEvents()[1]);
    expect(events.map(({ status }) => status)).toEqual(['complete', 'complete', 'running']);
    q.waitSync();
    expect(mock.pendingEvents()).toEqual([]);
  });
});

test('an injected failure hits the chosen calls only', async () => {
  using mock = new UrMock();
  mock.injectFailure('enqueueKernelLaunch', { skip: 1, times: 2 });
  const q = new sycl.Queue();
  const outcomes = await Promise.allSettled([0, 1, 2, 3].map(() => q.singleTask(() => {})));
  expect(outcomes.map(({ status }) => status)).toEqual([
    'fulfilled',
    'rejected',
    'rejected',
    'fulfilled',
  ]);
  expect(mock.log.filter(({ error }) => error)).toHaveLength(2);
});

test('the leak report lists what the program did not free', () => {
  using mock = new UrMock();
  const q = new sycl.Queue();
  const [freed, kept] = [512, 1024].map((size) => sycl.mallocDevice(Uint8Array, size, q));
  sycl.free(freed);
  expect(mock.leaks()).toMatchObject([{ kind: 'memory', size: kept.length }]);
});

test('a mock image stands in for a function that could not be compiled', async () => {
  using mock = new UrMock({ execute: true }).registerImage({ kernels: ['parse'] });
  const parse = sycl.kernel(() => JSON.parse('1'), { name: 'parse' });
  await new sycl.Queue().singleTask(parse);
  expect(mock.calls('enqueueKernelLaunch').map(({ kernel }) => kernel.name)).toEqual(['parse']);
});

test('disposal completes what is pending, and restores what was there before', () => {
  sycl.configure({ deviceSelector: 'reference' });
  const outer = new UrMock({ devices: 2 });
  const inner = new UrMock({ events: 'manual', execute: true });
  const data = Int32Array.of(1);
  const event = setToSeven(new sycl.Queue(), data);
  expect(inner.leaks()).toEqual([]);
  expect([event.status, data[0], sycl.getDevices().length]).toEqual(['complete', 8, 2]);
  outer.dispose();
  expect(sycl.getDevices().map(({ backend }) => backend)).toEqual(['reference']);
});

test('options that would be ignored are refused', () => {
  const make = (options: unknown) => () => new UrMock(options as never);
  expect(make({ devices: [{ aspects: { fp46: false } }] })).toThrow(/Unknown aspect "fp46"/);
  expect(make({ devices: [{ aspects: ['fp46'] }] })).toThrow(/Unknown aspect "fp46"/);
  expect(make({ devices: [{ type: 'GPU' }] })).toThrow(/Unknown type "GPU"/);
  expect(make({ devices: [{ imageFormat: 'ptx' }] })).toThrow(/Unknown imageFormat "ptx"/);
  expect(make({ devices: [{ globalMemSize: '4 GiB' }] })).toThrow(/globalMemSize of a mock/);
  expect(make({ devices: -1 })).toThrow(/a count or a list/);
  expect(make({ execute: 'false' })).toThrow(/true or false/);
  using mock = new UrMock();
  const inject = (options: unknown) => () => mock.injectFailure('*', options as never);
  expect(inject(UrResult.ERROR_DEVICE_LOST)).toThrow(/must be an object/);
  expect(inject({ result: UrResult.SUCCESS })).toThrow(/a result that is an error/);
  expect(inject({ result: 'ERROR_DEVICE_LOST' })).toThrow(/a result that is an error/);
  expect(inject({ skip: NaN })).toThrow(/whole counts/);
});

test('configure() reaches later queues of a mock that is in use', async () => {
  using mock = new UrMock({ execute: true });
  const data = Int32Array.of(0);
  await setToSeven(new sycl.Queue(), data);
  sycl.configure({ onAssert: 'throw' });
  try {
    const event = new sycl.Queue().singleTask(() => sycl.assert(data[0] === 0));
    await expect(event).rejects.toThrow(sycl.KernelFault);
  } finally {
    sycl.configure({ onAssert: undefined });
  }
  expect(mock.leaks()).toEqual([]);
});

test('completeAll() goes on past host tasks', async () => {
  using mock = new UrMock({ execute: true, events: 'manual' });
  const q = new sycl.Queue({ inOrder: true });
  const data = Int32Array.of(0);
  for (let round = 0; round < 3; round++) {
    for (let task = 0; task < 3; task++) q.submit((h) => h.hostTask(async () => data[0]++));
    setToSeven(q, data);
  }
  await mock.completeAll();
  expect(data[0]).toBe(30);
});

test('the kernels of foreign source are listed, whatever their attributes', () => {
  using _mock = new UrMock({ devices: [{ imageFormat: 'opencl' }] });
  const text = `kernel __attribute__((reqd_work_group_size(1, 1, 1))) void first() {}
    __global__ void __launch_bounds__(256) second() {}`;
  const input = sycl.createKernelBundleFromSource(new sycl.Context(), 'opencl', text);
  expect(sycl.build(input).getKernelNames()).toEqual(['first', 'second']);
});

test('a device refuses an allocation past its maxMemAllocSize', () => {
  using _mock = new UrMock({ devices: [{ maxMemAllocSize: 4096 }] });
  const q = new sycl.Queue();
  sycl.free(sycl.mallocDevice(Uint8Array, 4096, q));
  expect(() => sycl.mallocDevice(Uint8Array, 4097, q)).toThrow(/at most 4096 bytes at once/);
});
