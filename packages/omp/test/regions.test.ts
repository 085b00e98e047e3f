import * as sycl from 'tsycl';
import * as omp from 'tsycl/omp';
import { describeBackend, describeEachBackend } from '../../../test/support/devices';

async function ranOnHost(clauses: omp.MapClauses = {}): Promise<boolean> {
  const answer = Int32Array.of(-1);
  await omp.target({ ...clauses, from: [answer] }, () => {
    answer[0] = omp.isInitialDevice() ? 1 : 0;
  });
  expect(answer[0]).not.toBe(-1);
  return answer[0] === 1;
}

describeEachBackend((device) => {
  test('isInitialDevice says where a region runs', async () => {
    expect(await ranOnHost({ device })).toBe(false);
    expect(await ranOnHost({ device, if: false })).toBe(true);
  });

  test.each([true, false])('a loop of two dimensions reduces, with if: %p', async (offload) => {
    const [grid, sum] = [new Float32Array(12), Float32Array.of(100)];
    const clauses = { device, if: offload, from: [grid], tofrom: [sum] };
    await omp.parallelFor([3, 4], clauses, sycl.reduction(sum, 'plus'), ([y, x], total) => {
      grid[y * 4 + x] = 10 * y + x;
      total.combine(y * x);
    });
    expect([...grid, ...sum]).toEqual([0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23, 118]);
  });
});

describeBackend('reference', (device) => {
  test('a region on the host has its captured numbers as they were, or fails', async () => {
    const x = new Int32Array(3);
    let k = 0;
    const store = () => omp.target({ if: false }, () => void (x[k] = k));
    const regions = [];
    for (; k < 3; k++) regions.push(store());
    await Promise.all(regions);
    expect([...x]).toEqual([0, 1, 2]);
    k = 0;
    const gate = new sycl.Queue({ device }).submit((h) => h.hostTask(() => void (x[0] = k++)));
    await expect(store()).rejects.toThrow('changed while the region waited');
    await gate;
  });

  const arithmetic = ['plus', 'multiplies', 'minimum', 'maximum', 'logicalAnd', 'logicalOr'];
  const all = [...arithmetic, 'bitAnd', 'bitOr', 'bitXor'];

  test.each<[sycl.TypedArray, unknown[]]>([
    [Int32Array.of(2 ** 31 - 1, -(2 ** 30) - 7, 123456789), all],
    [Uint8Array.of(201, 77, 255), all],
    [Uint8ClampedArray.of(201, 77, 255), all],
    [BigInt64Array.of(2n ** 62n + 1n, -3n, 7n), all],
    [Float64Array.of(0.5, -3, 8), [...arithmetic, (a: number, b: number) => Math.max(a, b) + 0]],
  ])('reductions on the host agree with a device for %p', async (values, combiners) => {
    const x = values as Int32Array;
    const reduce = async (combiner: unknown, count: number, offload: boolean): Promise<number> => {
      const total = x.slice(1, 2);
      const initializeToIdentity = count === 0 && typeof combiner === 'string';
      const reduction = sycl.reduction(total, combiner as 'plus', { initializeToIdentity });
      await omp.parallelFor(count, { device, if: offload }, reduction, (i, r) => r.combine(x[i]));
      return total[0];
    };
    for (const combiner of combiners) {
      for (const count of [0, x.length]) {
        const [onHost, onDevice] = [false, true].map((each) => reduce(combiner, count, each));
        expect([combiner, await onHost]).toEqual([combiner, await onDevice]);
      }
    }
  });
});

describe('the default device', () => {
  beforeEach(() => sycl.configure({ deviceSelector: 'reference' }));
  afterEach(() => {
    sycl.configure({ deviceSelector: undefined });
    omp.setDefaultDevice(undefined);
    delete process.env.OMP_DEFAULT_DEVICE;
    delete process.env.OMP_TARGET_OFFLOAD;
  });

  test('is that of a new queue, and the host is numbered last', async () => {
    expect([omp.getNumDevices(), omp.getDefaultDevice(), omp.getInitialDevice()]).toEqual([
      1, 0, 1,
    ]);
    expect(omp.getDevice()).toBe(new sycl.Queue().device);
    expect(await ranOnHost()).toBe(false);
    expect(await ranOnHost({ device: omp.INITIAL_DEVICE })).toBe(true);
    omp.setDefaultDevice(omp.getInitialDevice());
    expect([await ranOnHost(), await ranOnHost({ device: 0 })]).toEqual([true, false]);
  });

  test('follows OMP_DEFAULT_DEVICE, which must name a device', async () => {
    process.env.OMP_DEFAULT_DEVICE = ' 1 ';
    expect(await ranOnHost()).toBe(true);
    process.env.OMP_DEFAULT_DEVICE = 'gpu';
    await expect(ranOnHost()).rejects.toThrow(/OMP_DEFAULT_DEVICE=gpu does not .* 1 \(the host\)/);
  });

  test('is the host with OMP_TARGET_OFFLOAD=DISABLED, where memory routines still work', async () => {
    process.env.OMP_TARGET_OFFLOAD = 'DISABLED';
    expect([omp.getNumDevices(), omp.getDefaultDevice(), await ranOnHost()]).toEqual([0, 0, true]);
    const [x, scratch] = [Int32Array.of(1, 2), omp.targetAlloc(Int32Array, 2)];
    await omp.targetMemcpy(scratch, x);
    await omp.data({ to: [x], present: true }, () =>
      omp.parallelFor(2, (i) => void (x[i] += scratch[i])),
    );
    omp.targetFree(scratch);
    expect([...x]).toEqual([2, 4]);
  });
});
