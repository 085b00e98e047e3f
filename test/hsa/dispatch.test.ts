import * as sycl from 'tsycl';
import * as hsa from 'tsycl/hsa';
import { Producers } from '../../bench/packets/producers';
import { describeBackend, describeEachBackend } from '../support/devices';
import { codeObjectOf, granted, load, withStatus } from './support';

const increment = sycl.kernel(
  (counts: sycl.Array1, at: number) => {
    counts[at] += 1;
  },
  { name: 'increment', args: [Int32Array, 'i32'] },
);

const reverseRows = sycl.kernel(
  (item: sycl.NdItem, bias: number, rows: sycl.Array2, tile: sycl.Array1) => {
    const [y, x] = [item.globalId(0), item.globalId(1)];
    tile[x] = rows[y][x];
    item.barrier();
    rows[y][x] = tile[3 - x] + bias * rows.length;
  },
  {
    name: 'reverseRows',
    args: ['i8', [Int32Array, 2], { local: Int32Array, range: 4 }],
    workGroupSize: [1, 4],
  },
);

const producers = new Producers();
afterAll(() => producers[Symbol.asyncDispose]());

describeEachBackend((device) => {
  const agent = hsa.getAgent(device);
  const q = new sycl.Queue({ device });
  const single = { grid: 1, group: 1 };
  let executable: hsa.Executable;
  let queue: hsa.Queue;
  beforeAll(() => void (executable = load(agent, codeObjectOf(device, [increment, reverseRows]))));
  beforeEach(() => void (queue = new hsa.Queue(agent, { onError: () => {} })));
  afterEach(() => queue.destroy());

  test.each(['wait', 'waitSync'] as const)(
    'four workers push packets through 64 slots, and each runs once (%s)',
    async (wait) => {
      const { counts, readIndex } = await producers.run(device, 400, wait);
      expect([...counts]).toEqual(Array(400).fill(1));
      expect(readIndex).toBe(400n);
    },
  );

  test('kernargs have the layout of C, and an array ends with its allocation', async () => {
    const symbol = executable.getSymbol('reverseRows');
    expect(symbol.parameters.map(({ name, offset, size }) => [name, offset, size])).toEqual([
      ['bias', 0, 1],
      ['rows', 8, 8],
      ['rows[0].length', 16, 4],
    ]);
    expect(symbol.kernargSegmentSize).toBe(20);
    expect(symbol.groupSegmentSize).toBeGreaterThanOrEqual(16);
    const data = granted(agent, [9, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    await queue.dispatch(symbol, { grid: [4, 2], group: [4, 1], args: [-50, data.subarray(1), 4] });
    expect([...data]).toEqual([9, -96, -97, -98, -99, -92, -93, -94, -95, 9]);
  });

  test('a closure runs on its kernargs, also from device memory, in order with a sycl queue', async () => {
    const captured = new Int32Array(1);
    const step = 1;
    const closure = () => (i: number) => void (captured[i] += step * captured.length);
    const symbol = hsa.compileKernel(agent, closure(), { dimensions: 1 });
    expect(hsa.compileKernel(agent, closure(), { dimensions: 1 })).toBe(symbol);
    expect(() => hsa.compileKernel(agent, closure())).toThrow('needs the option dimensions');
    expect(symbol.parameters.map(({ name, type }) => `${name}: ${type}`)).toEqual([
      'captured: u64',
      'step: f64',
    ]);
    const data = sycl.mallocDevice(Int32Array, 3, q);
    const [bytes, kernargs] = [new Uint8Array(16), sycl.mallocDevice(Uint8Array, 16, q)];
    hsa.writeKernargs(symbol, bytes, [data, 5]);
    void q.fill(data, 100);
    void q.copy(bytes, kernargs);
    queue
      .dispatch(symbol, { grid: 2, group: 1, kernargAddress: hsa.addressOf(kernargs) })
      .waitSync();
    const result = new Int32Array(3);
    await q.copy(data, result);
    expect([...result, ...captured]).toEqual([115, 115, 100, 0]);
  });

  test('an array of structs of mixed types is one kernarg', async () => {
    const Pair = sycl.struct({ count: 'i32', half: 'f32' });
    const pairs = Pair.array(1);
    const symbol = hsa.compileKernel(agent, () => void (pairs[0].half = pairs[0].count / 2));
    expect(symbol.parameters.map(({ name }) => name)).toEqual(['pairs.data']);
    const data = granted(agent, [5, 0]);
    await queue.dispatch(symbol, { ...single, args: [data] });
    expect({ ...Pair.view(data)[0] }).toEqual({ count: 5, half: 2.5 });
  });

  test('a system-scope acquire sees what the host wrote while earlier packets were in flight', async () => {
    const [input, output] = [new Int32Array(1), new Int32Array(1)];
    const at = 0;
    const copy = hsa.compileKernel(agent, () => void (output[at] = input[at]));
    const [from, to] = [
      granted(agent, Array(20).fill(0)),
      agent.pool('device').allocate(Int32Array, 20),
    ];
    for (let k = 0; k < 20; k++) {
      from[k] = k + 1;
      const values = { input: from, output: to, at: k };
      queue.dispatch(copy, { ...single, args: copy.parameters.map(({ name }) => values[name]) });
    }
    queue.completionOf().waitSync();
    const result = new Int32Array(20);
    await q.copy(to, result);
    expect([...result]).toEqual([...from]);
  });

  test('loops around the read index and a signal drive the queue', () => {
    const counts = granted(agent, [0]);
    const completionSignal = new hsa.Signal(3);
    const launch = { ...single, args: [counts, 0], barrier: true, completionSignal };
    for (let k = 0; k < 3; k++) queue.dispatch(executable.getSymbol('increment'), launch);
    while (queue.loadReadIndex() < 2n);
    expect(completionSignal.load()).toBeLessThan(3n);
    while (completionSignal.load() > 0n);
    expect(counts[0]).toBe(3);
  });
});

const FOREIGN = {
  opencl: `
    kernel void reverse(short bias, global int *a, local int *tile) {
      tile[get_local_id(0)] = a[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      a[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)] + bias;
    }`,
  cuda: `
    extern "C" __global__ void reverse(short bias, int *a) {
      extern __shared__ int tile[];
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      tile[threadIdx.x] = a[i];
      __syncthreads();
      a[i] = tile[blockDim.x - 1 - threadIdx.x] + bias;
    }`,
};

for (const language of ['opencl', 'cuda'] as const) {
  describeBackend(language, (device) => {
    test('a foreign kernel takes kernargs and dynamic group memory, in whole groups', async () => {
      const agent = hsa.getAgent(device);
      const context = new sycl.Context(device);
      const source = sycl.createKernelBundleFromSource(context, language, FOREIGN[language]);
      const symbol = load(agent, sycl.build(source).toBytes()).getSymbol('reverse.kd');
      using queue = new hsa.Queue(agent, { onError: () => {} });
      const data = granted(agent, [1, 2, 3, 4, 5, 6]);
      const args = [-10, data, symbol.groupSegmentSize].slice(0, symbol.parameters.length);
      await queue.dispatch(symbol, { grid: 6, group: 3, dynamicGroupMemory: 12, args });
      expect([...data]).toEqual([-7, -8, -9, -4, -5, -6]);
      await expect(
        queue.dispatch(symbol, { grid: 6, group: 4, dynamicGroupMemory: 16, args }).wait(),
      ).rejects.toEqual(withStatus(hsa.Status.INCOMPATIBLE_ARGUMENTS, /whole work-groups/));
    });
  });
}
