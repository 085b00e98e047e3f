import { load } from 'koffi';
import * as sycl from 'tsycl';
import * as hsa from 'tsycl/hsa';
import * as omp from 'tsycl/omp';
import { describeBackend, describeEachBackend } from '../../../test/support/devices';

const { InteropCode: Code, InteropProperty: Property } = omp;
const found = (value: unknown): unknown => ({ value, code: Code.Success });

describeEachBackend((device) => {
  test("a region's own kernel is dispatched again by hand, through hsa", async () => {
    const [counter, where] = [Int32Array.of(0), Int32Array.of(-1)];
    await omp.enterData({ device, to: [counter] });
    const clauses = { device, alloc: [counter], present: [counter], from: [where] };
    const { kernel } = await omp.target(clauses, () => {
      counter[0]++;
      where[0] = omp.isInitialDevice() ? 1 : 2;
    });
    expect([counter[0], where[0]]).toEqual([0, 2]);
    expect(kernel.parameters.map(({ name }) => name)).toEqual(['counter', 'where']);

    const interop = omp.initInterop({ device, targetsync: true, preferType: ['hip', 'hsa'] });
    expect(interop.getInt(Property.FrId)).toEqual(found(7));
    expect(interop.getPtr(Property.Device).value).toBe(hsa.getAgent(device));
    const queue = interop.getPtr(Property.Targetsync).value as hsa.Queue;
    expect([queue.size, queue.type]).toEqual([64, 'multi']);

    const otherWhere = omp.targetAlloc(Int32Array, 1, device);
    const kernargs = omp.targetAlloc(BigUint64Array, 2, device);
    await omp.useDeviceAddr([counter], { device }, ([onDevice]) =>
      omp.targetMemcpy(kernargs, BigUint64Array.from([onDevice, otherWhere], hsa.addressOf)),
    );
    const signal = new hsa.Signal(1);
    const id = queue.addWriteIndex(1);
    const packet = queue.packetAt(id);
    for (const offset of [4, 6, 8]) packet.setUint16(offset, 1, true);
    for (const offset of [12, 16, 20]) packet.setUint32(offset, 1, true);
    packet.setUint32(24, kernel.privateSegmentSize, true);
    packet.setUint32(28, kernel.groupSegmentSize, true);
    packet.setBigUint64(32, kernel.kernelObject, true);
    packet.setBigUint64(40, hsa.addressOf(kernargs), true);
    packet.setBigUint64(56, signal.handle, true);
    queue.storeHeader(id, hsa.packetHeader(hsa.PacketType.KERNEL_DISPATCH), 1);
    queue.doorbell.store(id);
    await interop.destroy();
    expect(signal.load()).toBe(0n);

    await omp.exitData({ device, from: [counter] });
    await omp.targetMemcpy(where.fill(0), otherWhere);
    expect([counter[0], where[0]]).toEqual([2, 2]);
    [otherWhere, kernargs].forEach(omp.targetFree);
  });
});

describeBackend('reference', (device) => {
  test('getters check the range, then for none, then the type', async () => {
    const interop = omp.initInterop({ device, target: true, preferType: [2, 'opencl'] });
    expect(interop.getStr(Property.FrName)).toEqual(found('hsa'));
    expect(interop.getStr(Property.VendorName)).toEqual(found('unknown'));
    expect(interop.getInt(Property.FrName)).toEqual({ value: 0, code: -5 });
    expect(interop.getInt(Property.Device)).toEqual({ value: 0, code: -4 });
    expect(interop.getPtr(Property.Vendor)).toEqual({ value: null, code: -3 });
    expect(interop.getPtr(Property.Targetsync)).toEqual({ value: null, code: 1 });
    await interop.destroy();
    expect(interop.isNone).toBe(true);
    expect(interop.getStr(Property.FrName)).toEqual({ value: null, code: -1 });
    for (const property of [0, -10, 'FrId'])
      expect(interop.getInt(property as never)).toEqual({ value: 0, code: -2 });
    await expect(interop.use()).rejects.toThrow('not none');
  });

  test("a loop's kernel object takes its captured numbers as kernargs", async () => {
    const [x, step] = [new Int32Array(4), 3];
    await using interop = omp.initInterop({ device, targetsync: true });
    await omp.data({ device, tofrom: [x] }, async () => {
      const { kernel } = await omp.parallelFor(4, { device }, (i) => void (x[i] += step));
      const queue = interop.getPtr(Property.Targetsync).value as hsa.Queue;
      omp.useDeviceAddr([x], { device }, ([onDevice]) =>
        queue.dispatch(kernel, { grid: 2, group: 1, args: [onDevice, 10] }),
      );
      await interop.use();
    });
    expect([...x]).toEqual([13, 13, 3, 3]);
  });

  test('a loop over a list of one count has a kernel object too', async () => {
    const x = hsa.kernargPool.allocate(Int32Array, 3);
    const { kernel } = await omp.parallelFor([3], { device }, ([i]) => void (x[i] += i));
    expect(kernel.parameters.map(({ name }) => name)).toEqual(['x']);
    using queue = new hsa.Queue(hsa.getAgent(device));
    await queue.dispatch(kernel, { grid: 3, group: 1, args: [x] });
    expect([...x]).toEqual([0, 2, 4]);
  });
});

test('the host has no interop object and no kernel object', async () => {
  const device = omp.INITIAL_DEVICE;
  expect(omp.initInterop({ device, target: true }).isNone).toBe(true);
  const region = await omp.target({ device }, () => {});
  expect(() => region.kernel).toThrow('ran on the host');
  expect(() => omp.initInterop({ device })).toThrow('target, targetsync or both');
  const preferType = ['metal' as never];
  expect(() => omp.initInterop({ device, target: true, preferType })).toThrow("has 'metal'");
});

describeBackend('opencl', (device) => {
  test("OpenCL's own calls run between regions", async () => {
    const opencl = load('libOpenCL.so.1');
    const getDeviceInfo = opencl.func('int clGetDeviceInfo(uint64, uint, size_t, void *, void *)');
    const fillBuffer = opencl.func(
      'int clEnqueueFillBuffer(uint64, uint64, void *, size_t, size_t, size_t, uint, void *, void *)',
    );
    await using interop = omp.initInterop({ device, targetsync: true });
    expect(interop.getStr(Property.FrName)).toEqual(found('opencl'));
    const platform = new BigUint64Array(1);
    getDeviceInfo(interop.getPtr(Property.Device).value, 0x1031, 8, platform, null);
    expect(interop.getPtr(Property.Platform)).toEqual(found(platform[0]));

    const x = Int32Array.of(1, 2, 3);
    await omp.data({ device, tofrom: [x] }, async () => {
      const increment = (): unknown => omp.parallelFor(3, { device }, (i) => void x[i]++);
      increment();
      await interop.use();
      const { handle, offset } = omp.useDeviceAddr([x.subarray(1)], { device }, ([tail]) =>
        sycl.getNative(tail),
      );
      const queue = interop.getPtr(Property.Targetsync).value;
      expect(fillBuffer(queue, handle, Int32Array.of(40), 4, offset, 4, 0, null, null)).toBe(0);
      await interop.use();
      increment();
    });
    expect([...x]).toEqual([3, 41, 5]);
  });
});

describeBackend('cuda', (device) => {
  test("an interop object has the driver API's handles", async () => {
    await using interop = omp.initInterop({ device, targetsync: true });
    expect(interop.getInt(Property.FrId)).toEqual(found(2));
    expect(interop.getInt(Property.Vendor)).toEqual(found(11));
    expect(interop.getInt(Property.Device)).toEqual(found(Number(sycl.getNative(device))));
    expect(interop.getPtr(Property.Platform).code).toBe(Code.NoValue);
    const getContext = load('libcuda.so.1').func('int cuStreamGetCtx(uint64, void *)');
    const context = new BigUint64Array(1);
    expect(getContext(interop.getPtr(Property.Targetsync).value, context)).toBe(0);
    expect(interop.getPtr(Property.DeviceContext)).toEqual(found(context[0]));
  });
});
