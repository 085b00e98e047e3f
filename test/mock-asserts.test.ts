import * as sycl from 'tsycl';
import { runForked, UrMock } from 'tsycl/mock';

const testKernel = sycl.kernel(() => {}, { name: 'TestKernel' });
const assertingMock = () =>
  new UrMock().registerImage({ kernels: ['TestKernel'], usesAssert: true });
const launched = (mock: UrMock) =>
  mock.calls('enqueueKernelLaunch').map(({ kernel }) => kernel.name);

test('a finished assert record from the copier is printed, and aborts the process', async () => {
  const { signal, stdout, stderr } = await runForked('./fixtures/mock-assert.ts');
  expect(stderr).toBe(
    'TestFile:123: TestFunc: global id: [0,1,2], local id: [3,4,5] Assertion `TestExpression` failed.\n',
  );
  expect(stdout).toBe('the copier waits for the kernel alone\n');
  expect(signal).toBe('SIGABRT');
});

test('getKernelIds() never lists the copier', async () => {
  using mock = assertingMock();
  const q = new sycl.Queue();
  await q.singleTask(testKernel);
  expect(launched(mock)).toEqual(['TestKernel', expect.stringContaining('AssertInfoCopier')]);
  expect(sycl.getKernelIds().map(({ name }) => name)).toEqual(['TestKernel']);
});

test('only a kernel that uses assert, on a device without native asserts, pays for the copier', async () => {
  using mock = new UrMock({ devices: [{}, { aspects: { nativeAssert: true } }] });
  const [fallback, native] = sycl.getDevices().map((device) => new sycl.Queue({ device }));
  await fallback.singleTask(testKernel);
  expect(launched(mock)).toHaveLength(1);
  mock.registerImage({ kernels: ['TestKernel'], usesAssert: true });
  await native.singleTask(testKernel);
  expect(launched(mock)).toHaveLength(2);
  expect(mock.calls('enqueueMemBufferMap')).toEqual([]);
});

describe('an interop kernel causes exactly one launch', () => {
  test('when it is made from a native handle', async () => {
    using mock = assertingMock();
    const q = new sycl.Queue();
    await q.singleTask(sycl.makeKernel(0x1234n, q.context));
    expect(mock.calls('enqueueKernelLaunch')).toMatchObject([{ kernel: { native: 0x1234n } }]);
    expect(mock.leaks()).toEqual([]);
  });

  test("when it is made from the handle of a bundle's kernel that uses assert", async () => {
    using mock = assertingMock();
    const q = new sycl.Queue();
    const bundle = sycl.build(sycl.getKernelBundle(q.context, 'input'));
    const native = sycl.getNative(bundle.getKernel(testKernel.id));
    await q.singleTask(sycl.makeKernel(native, q.context));
    expect(launched(mock)).toEqual(['TestKernel']);
    expect(mock.leaks()).toEqual([]);
  });
});
