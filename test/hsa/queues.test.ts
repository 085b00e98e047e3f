// The rules of signals, packets and pools, which no adapter has a part in.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import * as sycl from 'tsycl';
import * as hsa from 'tsycl/hsa';
import { runForked } from 'tsycl/mock';
import { describeBackend } from '../support/devices';
import { codeObjectOf, granted, load, withStatus } from './support';

// Fault reports go straight to the file descriptor, past jest's console.
jest.mock('node:fs', () => ({
  ...jest.requireActual('node:fs'),
  writeSync: jest.fn((_fd, bytes: Uint8Array) => bytes.length),
}));

const { Status } = hsa;
const BRIEFLY = { timeoutMs: 5 };

describe('signals', () => {
  test('each operation works on 64 bits, and returns the value from before', () => {
    using signal = new hsa.Signal(2n ** 62n);
    const seen = [
      signal.add(2n ** 62n),
      signal.subtract(1),
      signal.and(0b1100),
      signal.or(0b0101),
      signal.xor(0b0110),
      signal.cas(0, 7),
      signal.cas(0b1011, -7),
      signal.exchange(3),
    ];
    expect(seen).toEqual([2n ** 62n, -(2n ** 63n), 2n ** 63n - 1n, 12n, 13n, 11n, 11n, -7n]);
    expect(hsa.Signal.from(signal.handle).load()).toBe(3n);
    for (const value of [0.5, 2n ** 63n, undefined])
      expect(() => signal.store(value!)).toThrow(withStatus(Status.INVALID_ARGUMENT, /i64/));
  });

  test.each([
    ['eq', 5],
    ['ne', 6],
    ['lt', 4],
    ['gte', 6],
  ] as const)('a wait for %s ends at a value that meets it', async (condition, meets) => {
    const other = condition === 'gte' ? 6 : 5;
    using signal = new hsa.Signal(condition === 'eq' ? 4 : 5);
    const waiting = signal.wait(condition, other);
    expect(signal.waitSync(condition, other, { timeoutMs: 1, state: 'active' })).toBe(
      signal.load(),
    );
    setTimeout(() => signal.store(meets), 2);
    expect(await waiting).toBe(BigInt(meets));
  });

  test('a silent store wakes nobody, and destroying wakes all', async () => {
    const signal = new hsa.Signal(1);
    let woke = false;
    const waiting = signal.wait('eq', 0).finally(() => (woke = true));
    signal.silentStore(0);
    await new Promise((resolve) => setTimeout(resolve, 10));
    expect([woke, signal.load()]).toEqual([false, 0n]);
    signal.destroy();
    await expect(waiting).rejects.toEqual(withStatus(Status.INVALID_SIGNAL, /destroyed/));
    for (const handle of [signal.handle, 0n, -1n, 2n ** 70n + signal.handle, 5])
      expect(() => hsa.Signal.from(handle as bigint)).toThrow(withStatus(Status.INVALID_SIGNAL));
  });
});

test('the builders lay packets out as HSA does', () => {
  using signal = new hsa.Signal();
  const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex');
  const handle = hex(new Uint8Array(BigUint64Array.of(signal.handle).buffer));
  const dispatch = hsa.kernelDispatchPacket({
    kernelObject: 0xaan,
    kernargAddress: 0xbbn,
    grid: [256, 6],
    group: [64, 2],
    privateSegmentSize: 7,
    groupSegmentSize: 8,
    barrier: true,
    acquire: 'agent',
    completionSignal: signal,
  });
  const zeros = (bytes: number) => '00'.repeat(bytes);
  expect(hex(dispatch)).toBe(
    `02130200400002000100${zeros(2)}0001000006000000010000000700000008000000` +
      `aa${zeros(7)}bb${zeros(15)}${handle}`,
  );
  expect(hex(hsa.barrierOrPacket({ dependencies: [0n, signal], release: 'none' }))).toBe(
    `0504${zeros(14)}${handle}${zeros(40)}`,
  );
  expect(() => hsa.kernelDispatchPacket({ kernelObject: 1n, grid: 1, group: 2 ** 16 })).toThrow(
    withStatus(Status.INVALID_ARGUMENT, /u16/),
  );
  expect(() => hsa.barrierAndPacket({ dependencies: Array(6).fill(signal) })).toThrow(/five/);
});

const spin = sycl.kernel(
  (i: number, data: sycl.Array1, rounds: number) => {
    sycl.assert(rounds >= 0);
    let x = 0;
    for (let k = 0; k < rounds; k++) x = (x * 31 + k) % 1009;
    data[i] = x + 1;
  },
  { name: 'spin', args: [Int32Array, 'i32'] },
);

describeBackend('reference', (device) => {
  const agent = hsa.getAgent(device);
  const bytes = codeObjectOf(device, [spin]);
  const symbol = load(agent, bytes).getSymbol('spin');
  const single = { grid: 1, group: 1 };
  const onError = jest.fn();
  let queue: hsa.Queue;
  beforeEach(() => {
    onError.mockClear();
    queue = new hsa.Queue(agent, { size: 4, onError });
  });
  afterEach(() => queue.destroy());

  test('a size is a power of two, raised to the minimum', () => {
    expect(queue.size).toBe(agent.info.queueMinSize);
    for (const size of [0, 96, 1.5, 2 ** 17])
      expect(() => new hsa.Queue(agent, { size })).toThrow(withStatus(Status.INVALID_ARGUMENT));
    expect(() => new hsa.Queue(hsa.hostAgent)).toThrow(withStatus(Status.INVALID_AGENT));
  });

  test('packets run in order of id, whatever the order of headers, index and doorbell', () => {
    using done = new hsa.Signal(3);
    const publish = (id: bigint) => {
      queue.packetAt(id).setBigUint64(56, done.handle, true);
      queue.storeHeader(id, hsa.packetHeader(hsa.PacketType.BARRIER_AND));
      queue.doorbell.store(id);
    };
    expect(queue.addWriteIndex(2)).toBe(0n);
    publish(1n);
    expect(done.load()).toBe(3n);
    publish(0n);
    expect(done.load()).toBe(1n);
    publish(2n);
    queue.storeWriteIndex(3);
    expect([done.load(), queue.loadReadIndex()]).toEqual([0n, 3n]);
    expect(() => queue.packetAt(2n)).toThrow(/has been launched/);
  });

  test('barrier-AND needs each dependency seen at 0, and barrier-OR any', async () => {
    const [a, b, c] = [1, 1, 1].map((value) => new hsa.Signal(value));
    const and = queue.submit(hsa.barrierAndPacket({ dependencies: [a, 0n, b] }));
    const or = queue.submit(hsa.barrierOrPacket({ dependencies: [0n, a, c] }));
    a.store(0);
    // A blocking wait drives the queue, which therefore sees the 0 before it is gone.
    expect(and.waitSync(BRIEFLY)).toBe(false);
    a.store(1);
    b.store(0);
    await and;
    expect(or.waitSync(BRIEFLY)).toBe(false);
    c.store(0);
    await or;
    expect(await queue.submit(hsa.barrierOrPacket()).wait(BRIEFLY)).toBe(false);
  });

  test('only the barrier bit waits for earlier packets, and a timed wait outlasts no kernel', () => {
    const data = granted(agent, Array(4096).fill(0));
    const [passed, held] = [new hsa.Signal(1), new hsa.Signal(1)];
    queue.dispatch(symbol, { grid: 4096, group: 1, args: [data, 3000] });
    queue.submit(hsa.barrierAndPacket({ completionSignal: passed }));
    queue.submit(hsa.barrierAndPacket({ completionSignal: held, barrier: true }));
    expect([passed.load(), held.waitSync('eq', 0, { timeoutMs: 0 })]).toEqual([0n, 1n]);
    expect(data.includes(0)).toBe(true);
    held.waitSync('eq', 0);
    expect(data.includes(0)).toBe(false);
  });

  test('a full ring holds producers back, and loses nothing', async () => {
    const [gate, done] = [new hsa.Signal(1), new hsa.Signal(70)];
    const packet = hsa.barrierAndPacket({ dependencies: [gate], completionSignal: done });
    const ids = Promise.all(Array.from({ length: 70 }, () => queue.submitAsync(packet)));
    expect(await queue.waitForSlot(64n, BRIEFLY)).toBe(false);
    expect(queue.loadWriteIndex()).toBe(64n);
    expect(() => queue.packetAt(64n)).toThrow(/still holds an earlier one/);
    gate.store(0);
    expect(await ids).toEqual(Array.from({ length: 70 }, (_, id) => BigInt(id)));
    expect(await done.wait('eq', 0)).toBe(0n);
  });

  test("a blocking wait drives all the thread's queues, and refuses to wait for a host task", async () => {
    using other = new hsa.Queue(agent);
    const [data, first] = [granted(agent, [0]), new hsa.Signal(1)];
    const after = other.submit(hsa.barrierAndPacket({ dependencies: [first] }));
    queue.dispatch(symbol, { ...single, args: [data, 0], completionSignal: first });
    after.waitSync();
    expect(data[0]).toBe(1);
    void new sycl.Queue({ device }).submit((h) => h.hostTask(async () => void (data[0] = 5)));
    const held = queue.dispatch(symbol, { ...single, args: [data, 0] });
    expect(() => held.waitSync()).toThrow(/would never return/);
    await held;
    expect(data[0]).toBe(1);
  });

  test("a worker's own signal works in a packet, and the worker learns why the queue stopped", async () => {
    const worker = new Worker(require.resolve('./fixtures/waits-in-worker.js'), {
      workerData: queue.share(),
    });
    expect(await once(worker, 'message')).toEqual([[0n, Status.INVALID_PACKET_FORMAT]]);
  });

  test.each<[string, hsa.Status, number, number]>([
    ['an agent dispatch', Status.INVALID_PACKET_FORMAT, 0, 4],
    ['a vendor packet', Status.INVALID_PACKET_FORMAT, 0, 0],
    ['fence scope 3', Status.INVALID_PACKET_FORMAT, 0, 2 | (3 << 9)],
    ['a reserved field', Status.INVALID_PACKET_FORMAT, 48, 1],
    ['no dimensions', Status.INCOMPATIBLE_ARGUMENTS, 2, 0],
    ['a group of 0', Status.INCOMPATIBLE_ARGUMENTS, 4, 0],
    ['a group past the grid', Status.INCOMPATIBLE_ARGUMENTS, 4, 2],
    ['an unused dimension of 2', Status.INCOMPATIBLE_ARGUMENTS, 16, 2],
    ['an oversized group', Status.INVALID_ARGUMENT, 4, 60_000],
    ['too much group memory', Status.INVALID_ALLOCATION, 30, 60_000],
    ['a bad kernel object', Status.INVALID_CODE_OBJECT, 32, 1],
    ['a bad signal', Status.INVALID_SIGNAL, 62, 60_000],
  ])('%s puts the queue in error for good', async (_name, status, offset, value) => {
    using completionSignal = new hsa.Signal(1);
    const { kernelObject } = symbol;
    const packet = hsa.kernelDispatchPacket({ ...single, kernelObject, completionSignal });
    new DataView(packet.buffer).setUint16(offset, value, true);
    await expect(queue.submit(packet).wait()).rejects.toEqual(withStatus(status));
    expect(onError.mock.calls).toEqual([[withStatus(status), queue]]);
    expect(completionSignal.load()).toBe(1n);
    expect(() => queue.submit(hsa.barrierAndPacket())).toThrow(withStatus(status));
  });

  test('a failed assert is an exception', async () => {
    const launch = queue.dispatch(symbol, { ...single, args: [granted(agent, [0]), -1] });
    await expect(launch.wait()).rejects.toEqual(withStatus(Status.EXCEPTION, /rounds >= 0/));
    expect(onError).toHaveBeenCalledTimes(1);
  });

  test('with no callback, an error aborts', async () => {
    const env = { TSYCL_DEVICE_SELECTOR: 'reference' };
    const { signal, stderr } = await runForked('./fixtures/malformed.js', { env });
    expect(stderr).toMatch(/packet 0 on .*HSA_STATUS_ERROR_INVALID_CODE_OBJECT \(0x1010\)/);
    expect(signal).toBe('SIGABRT');
  });

  const changed = (change: (memory: Int32Array) => void) => () => {
    const memory = granted(agent, [0]);
    const address = hsa.addressOf(memory);
    change(memory);
    return address;
  };

  test.each<[RegExp, () => bigint]>([
    [/null pointer/, () => 0n],
    [/in no allocation/, () => 0xdeadbeefn],
    [/was freed/, changed(hsa.free)],
    [/not granted/, () => hsa.addressOf(hsa.systemPool.allocate(Int32Array, 1))],
    [/not granted/, changed((memory) => hsa.allowAccess([hsa.hostAgent], memory))],
    [/not a multiple of 4/, () => hsa.addressOf(granted(agent, [0, 0])) + 1n],
    [/index 0 is out of bounds/, () => hsa.addressOf(granted(agent, [0])) + 4n],
  ])('a handler accepts the memory fault %s', async (reason, addressFor) => {
    const handler = jest.fn(() => true);
    using _registration = hsa.onMemoryFault(handler);
    using completionSignal = new hsa.Signal(1);
    const address = addressFor();
    const launch = queue.dispatch(symbol, { ...single, args: [address, 0], completionSignal });
    await expect(launch.wait()).rejects.toEqual(withStatus(Status.MEMORY_FAULT, reason));
    expect(handler.mock.calls).toEqual([
      [expect.objectContaining({ agent, kernel: 'spin', address })],
    ]);
    expect(String(jest.mocked(require('node:fs').writeSync).mock.lastCall[1])).toMatch(reason);
    expect(completionSignal.load()).toBe(1n);
    expect(onError).not.toHaveBeenCalled();
  });

  test('a kernarg segment that is null or too short is a memory fault', () => {
    using _registration = hsa.onMemoryFault(() => true);
    for (const kernargAddress of [0n, hsa.addressOf(hsa.kernargPool.allocate(Uint8Array, 11))]) {
      using own = new hsa.Queue(agent);
      expect(() => own.dispatch(symbol, { ...single, kernargAddress }).waitSync()).toThrow(
        withStatus(Status.MEMORY_FAULT, /kernarg/),
      );
    }
  });

  test('a refused dispatch takes no slot, and a destroyed queue ends its waits', async () => {
    for (const args of [[], [1, 0], [granted(agent, [0]), 0.5]]) {
      expect(() => queue.dispatch(symbol, { ...single, args })).toThrow(
        withStatus(Status.INVALID_ARGUMENT),
      );
    }
    expect(() => queue.dispatch(symbol, { ...single, args: [new Int32Array(1), 0] })).toThrow(
      withStatus(Status.INVALID_ALLOCATION, /has an address/),
    );
    expect(queue.loadWriteIndex()).toBe(0n);
    const waiting = queue.submit(hsa.barrierOrPacket()).wait();
    queue.destroy();
    await expect(waiting).rejects.toEqual(withStatus(Status.INVALID_QUEUE, /destroyed/));
  });

  test('pools say who may use them, and refuse what they cannot give or free', () => {
    const pools = [...hsa.hostAgent.pools, ...agent.pools];
    expect(
      pools.map((pool) => [
        pool.kind,
        pool.flags,
        pool.accessBy(hsa.hostAgent),
        pool.accessBy(agent),
      ]),
    ).toEqual([
      ['system', 4, 1, 2],
      ['kernarg', 3, 1, 1],
      ['device', 4, 0, 1],
      ['fine', 2, 1, 1],
    ]);
    const memory = agent.pool('device').allocate(Int32Array, 4);
    expect(hsa.addressOf(memory.subarray(3)) - hsa.addressOf(memory)).toBe(12n);
    expect(() => hsa.allowAccess([hsa.hostAgent], memory)).toThrow(/can never use/);
    expect(() => hsa.free(memory.subarray(1))).toThrow(withStatus(Status.INVALID_ALLOCATION));
    hsa.free(memory);
    expect(() => hsa.free(memory)).toThrow(withStatus(Status.INVALID_ALLOCATION, /freed/));
    expect(() => hsa.systemPool.allocate(Uint8Array, 0)).toThrow(/above 0/);
    expect(() => hsa.systemPool.allocate(Uint8Array, 2 ** 50)).toThrow(/The pool has/);
  });

  test('an executable goes from loading to frozen to destroyed', async () => {
    const reader = hsa.CodeObjectReader.fromMemory(bytes);
    const executable = new hsa.Executable().load(agent, reader);
    const refusals: [() => unknown, hsa.Status][] = [
      [() => hsa.CodeObjectReader.fromFile('absent.bundle'), Status.INVALID_FILE],
      [() => load(agent, bytes.subarray(0, 99)), Status.INVALID_CODE_OBJECT],
      [() => executable.load(agent, reader), Status.VARIABLE_ALREADY_DEFINED],
      [() => executable.getSymbol('spin'), Status.INVALID_EXECUTABLE],
      [() => executable.freeze().load(agent, reader), Status.FROZEN_EXECUTABLE],
      [() => executable.getSymbol('absent.kd'), Status.INVALID_SYMBOL_NAME],
    ];
    for (const [action, status] of refusals) expect(action).toThrow(withStatus(status));
    expect(executable.getSymbolNames()).toEqual(['spin']);
    const own = executable.getSymbol('spin.kd');
    expect(executable.getSymbol('spin', agent)).toBe(own);
    executable.destroy();
    await expect(queue.dispatch(own, { ...single, args: [0n, 0] }).wait()).rejects.toEqual(
      withStatus(Status.INVALID_CODE_OBJECT),
    );
  });
});
