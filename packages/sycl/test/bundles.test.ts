import * as sycl from 'tsycl';
import { UrMock } from 'tsycl/mock';
import { describeEachBackend } from '../../../test/support/devices';
import { refusal } from '../../../test/support/refusal';

const answer = sycl.specializationConstant(7);

const store = sycl.kernel((out: sycl.Array1) => void (out[0] = answer.value), { name: 'store' });

const scale = sycl.kernel((i: number, data: sycl.Array1, by: number) => void (data[i] *= by), {
  name: 'scale',
  args: [Int32Array, 'i32'],
});

function only<State extends sycl.BundleState>(
  context: sycl.Context,
  state: State,
  kernel: { id: sycl.KernelId },
) {
  return sycl.getKernelBundle(context, state, { kernelIds: [kernel.id] });
}

describeEachBackend((device) => {
  const q = new sycl.Queue({ device });

  test('a specialization constant set on an input bundle is read after the build', async () => {
    const input = sycl.getKernelBundle(q.context, 'input');
    input.setSpecializationConstant(answer, 42);
    const built = sycl.build(input);
    input.setSpecializationConstant(answer, 43);
    expect(built.getSpecializationConstant(answer)).toBe(42);
    const out = new Int32Array(3);
    q.singleTask(built.getKernel(store.id).with(out));
    for (const kernel of [store.with(out.subarray(1)), () => void (out[2] = answer.value)]) {
      q.submit((h) => {
        h.useKernelBundle(built);
        h.singleTask(kernel);
      });
    }
    await q.wait();
    expect([...out]).toEqual([42, 42, 42]);
  });

  test("a command group's constant lasts for that group, and the last one set wins", async () => {
    const out = new Int32Array(4);
    [[1, 42], [], [42], []].forEach((values, k) =>
      q.submit((h) => {
        for (const value of values) h.setSpecializationConstant(answer, value);
        expect(h.getSpecializationConstant(answer)).toBe(values.at(-1) ?? 7);
        h.singleTask(k < 2 ? store.with(out.subarray(k)) : () => void (out[k] = answer.value));
      }),
    );
    await q.wait();
    expect([...out]).toEqual([42, 7, 42, 7]);
    expect(answer.value).toBe(7);
  });

  test('compiled, linked and joined kernels run, also after the compilers are released', async () => {
    const linked = sycl.link([only(q.context, 'object', scale)]);
    const joined = sycl.join([linked, only(q.context, 'executable', store), linked]);
    expect(joined.getKernelIds()).toEqual([scale.id, store.id]);
    expect([scale.id, 'store', 'other'].map((each) => joined.hasKernel(each))).toEqual([
      true,
      true,
      false,
    ]);
    sycl.releaseCompilers();
    const data = Int32Array.of(0, 2);
    q.singleTask(joined.getKernel('store').with(data));
    await q.parallelFor(2, joined.getKernel('scale').with(data, -3));
    expect([...data]).toEqual([-21, -6]);
  });
});

describe('on the mock', () => {
  let mock: UrMock;
  let q: sycl.Queue;
  beforeEach(() => {
    mock = new UrMock({ execute: true, devices: [{}, {}] });
    q = new sycl.Queue();
  });
  afterEach(() => {
    mock.dispose();
    expect(mock.leaks()).toEqual([]);
  });

  test('a bundle of a two-device context runs on the second device', async () => {
    const context = new sycl.Context(sycl.getDevices());
    const bundle = only(context, 'executable', scale);
    const data = Int32Array.of(1, 2);
    await new sycl.Queue({ context, device: context.devices[1] }).submit((h) => {
      h.useKernelBundle(bundle);
      h.parallelFor(2, scale.with(data, 5));
    });
    expect([...data]).toEqual([5, 10]);
  });

  test('a kernel with a signature is built by build(), and by no launch', async () => {
    const input = only(q.context, 'input', scale);
    expect(mock.calls('programBuild')).toHaveLength(0);
    const kernel = sycl.build(input, { devices: [q.device] }).getKernel('scale');
    expect(mock.calls('programBuild')).toHaveLength(1);
    await using buffer = new sycl.Buffer(Int32Array.of(1, 2, 3));
    q.parallelFor(3, kernel.with(buffer, 2));
    q.parallelFor(5000, kernel.with(new Int32Array(5000), -1));
    await q.wait();
    expect([...(await buffer.read())]).toEqual([2, 4, 6]);
    expect(mock.calls('programBuild')).toHaveLength(1);
  });

  test('a kernel without one is built at its first launch', async () => {
    const kernel = only(q.context, 'executable', store).getKernel('store');
    expect(mock.calls('programBuild')).toHaveLength(0);
    expect(() => kernel.getInfo()).toThrow(refusal('invalid', /option args/));
    await q.singleTask(kernel.with(new Int32Array(1)));
    expect(mock.calls('programBuild')).toHaveLength(1);
  });

  test('a signature and a work-group size are checked at each launch', () => {
    const ints = new Int32Array(4);
    expect(() => q.parallelFor(1, scale.with(ints, 0.5))).toThrow(
      refusal('kernel_argument', /must be a value of type i32, not 0.5/),
    );
    expect(() => q.parallelFor(1, scale.with(new Float32Array(1), 1))).toThrow(
      refusal('kernel_argument', /array of i32/),
    );
    const grouped = sycl.kernel((item: sycl.NdItem) => item.barrier(), { workGroupSize: 4 });
    expect(() => q.parallelFor(sycl.ndRange(8, 2), grouped)).toThrow(
      refusal('nd_range', /requires the local range/),
    );
    expect(() => sycl.kernel(() => {}, { args: ['int' as never] })).toThrow(
      refusal('invalid', /scalar types/),
    );
  });

  test("misuse gets SYCL's error codes", () => {
    const other = new sycl.Context(sycl.getDevices()[1]);
    const [input, built] = [only(q.context, 'input', scale), only(q.context, 'executable', scale)];
    const inGroup = (describe: (h: sycl.Handler) => void) => () => q.submit(describe);
    const use = (h: sycl.Handler) => h.useKernelBundle(built);
    const set = (h: sycl.Handler) => h.setSpecializationConstant(answer, 1);
    const invalid: [() => unknown, RegExp][] = [
      [() => sycl.getKernelBundle(q.context, 'input', { devices: [] }), /one or more devices/],
      [
        () => sycl.getKernelBundle(other, 'input', { devices: [q.device] }),
        /devices of the context/,
      ],
      [
        () => sycl.link([only(q.context, 'object', scale), only(other, 'object', store)]),
        /one context/,
      ],
      [() => sycl.join([input, only(other, 'input', store)]), /one context/],
      [() => sycl.join<sycl.BundleState>([input, built]), /state 'input'/],
      [() => sycl.build(built as never), /state 'input'/],
      [() => built.getKernel(store.id), /no kernel named "store"/],
      [
        () => (built as never as typeof input).setSpecializationConstant(answer, 1),
        /state 'input'/,
      ],
      [() => input.setSpecializationConstant(answer, true as never), /is a number/],
      [
        () => sycl.createKernelBundleFromSource(q.context, 'cuda', ''),
        /No device of the context builds cuda/,
      ],
      [inGroup((h) => h.useKernelBundle(only(other, 'executable', scale))), /another context/],
      [
        inGroup((h) => h.singleTask(only(other, 'executable', store).getKernel('store'))),
        /another context/,
      ],
      [inGroup((h) => [set, use].forEach((step) => step(h))), /cannot use a bundle/],
      [inGroup((h) => [use, set].forEach((step) => step(h))), /those of the bundle/],
    ];
    for (const [action, message] of invalid) expect(action).toThrow(refusal('invalid', message));
    expect(inGroup((h) => (use(h), h.singleTask(store.with(new Int32Array(1)))))).toThrow(
      refusal('kernel_not_supported', /does not have the kernel store/),
    );
  });

  test('releasing the compilers reaches the adapter', () => {
    sycl.releaseCompilers();
    expect(mock.calls('platformUnloadCompiler')).toHaveLength(1);
  });

  test("an interop handle serves only its own task's memory, and only while the task runs", async () => {
    await using buffer = new sycl.Buffer(Int32Array, 8);
    let kept: sycl.InteropHandle;
    await q.submit((h) => {
      const tail = buffer.access(h, 'read', { offset: 2 });
      h.hostTask(
        (interop) => {
          kept = interop;
          expect(interop.getNativeMemory(tail).offset).toBe(8);
          expect(interop.getNativeContext()).toBe(sycl.getNative(q.context));
          expect(interop.getNativeQueue()).toBe(sycl.getNative(q));
          expect(() => interop.getNativeMemory(new Int32Array(1))).toThrow(
            refusal('accessor', /this command group/),
          );
        },
        { interop: true },
      );
    });
    expect(() => kept.getNativeDevice()).toThrow(
      refusal('invalid', /only while its host task runs/),
    );
  });
});

test('bundles that disagree on a constant are joined only once it is fixed in each', async () => {
  using _mock = new UrMock({ execute: true });
  const q = new sycl.Queue();
  const inputs = [store, scale].map((kernel, k) => {
    const input = only(q.context, 'input', kernel);
    input.setSpecializationConstant(answer, k + 1);
    return input;
  });
  expect(() => sycl.join(inputs)).toThrow(refusal('invalid', /different values/));
  const out = new Int32Array(1);
  const joined = sycl.join(inputs.map((input) => sycl.build(input)));
  await q.singleTask(joined.getKernel('store').with(out));
  expect(out[0]).toBe(1);
  expect(() => joined.getSpecializationConstant(answer)).toThrow(
    refusal('invalid', /built with different values/),
  );
});

test('a loaded bundle does not pass a default off as the value that it was built with', () => {
  using _mock = new UrMock({ execute: true });
  const { context } = new sycl.Queue();
  const input = only(context, 'input', scale);
  input.setSpecializationConstant(answer, 42);
  const loaded = sycl.loadKernelBundle(context, sycl.build(input).toBytes());
  expect(() => loaded.getSpecializationConstant(answer)).toThrow(
    refusal('invalid', /does not know their specialization constants/),
  );
});

test('a function launched with a loaded bundle is pointed to getKernel()', () => {
  using _mock = new UrMock({ execute: true });
  const q = new sycl.Queue();
  const loaded = sycl.loadKernelBundle(q.context, only(q.context, 'executable', scale).toBytes());
  const launch = (h: sycl.Handler) => {
    h.useKernelBundle(loaded);
    h.parallelFor(1, scale.with(new Int32Array(1), 2));
  };
  expect(() => q.submit(launch)).toThrow(refusal('kernel_not_supported', /getKernel\(\)/));
});
