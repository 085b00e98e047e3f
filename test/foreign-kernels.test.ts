import * as sycl from 'tsycl';
import { runForked } from 'tsycl/mock';
import { describeBackend } from './support/devices';
import { refusal } from './support/refusal';

const SOURCES = {
  opencl: {
    main: `
      kernel void add(global const int *a, global const int *b, global int *c) {
        int i = get_global_id(0);
        c[i] = a[i] + b[i] + BIAS;
      }
      kernel void scalars(global float *out, char a, ushort b, long c, float d) {
        out[0] = a; out[1] = b; out[2] = c >> 40; out[3] = d;
      }
      kernel void place(global int *out) {
        out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = get_global_id(1) * 10 + get_global_id(0);
      }
      kernel void reverse(global int *a, local int *tile) {
        tile[get_local_id(0)] = a[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        a[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
      }`,
    caller: 'int triple(int); kernel void apply(global int *a) { a[0] = triple(a[0]); }',
    callee: 'int triple(int x) { return 3 * x; }',
    broken: 'kernel void broken() { undeclaredName = 1; }',
  },
  cuda: {
    main: `
      #define ID(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
      extern "C" __global__ void add(const int *a, const int *b, int *c) {
        c[ID(x)] = a[ID(x)] + b[ID(x)] + BIAS;
      }
      __global__ void scalars(float *out, signed char a, unsigned short b, long long c, float d) {
        out[0] = a; out[1] = b; out[2] = c >> 40; out[3] = d;
      }
      extern "C" __global__ void place(int *out) {
        out[ID(y) * gridDim.x * blockDim.x + ID(x)] = ID(y) * 10 + ID(x);
      }
      extern "C" __global__ void reverse(int *a) {
        extern __shared__ int tile[];
        tile[threadIdx.x] = a[ID(x)];
        __syncthreads();
        a[ID(x)] = tile[blockDim.x - 1 - threadIdx.x];
      }`,
    caller:
      'extern __device__ int triple(int); extern "C" __global__ void apply(int *a) { a[0] = triple(a[0]); }',
    callee: '__device__ int triple(int x) { return 3 * x; }',
    broken: '__global__ void broken() { undeclaredName = 1; }',
  },
};

for (const language of ['opencl', 'cuda'] as const) {
  describeBackend(language, (device) => {
    const q = new sycl.Queue({ device });
    const source = (name: keyof typeof SOURCES.cuda) =>
      sycl.createKernelBundleFromSource(q.context, language, SOURCES[language][name]);
    let bundle: sycl.KernelBundle<'executable'>;
    beforeAll(() => void (bundle = sycl.build(source('main'), { options: ['-DBIAS=100'] })));

    test('a kernel takes buffers, device memory and plain arrays, in order with other kernels', async () => {
      const n = 1009;
      await using a = new sycl.Buffer(Int32Array.from({ length: n }, (_, i) => i));
      const b = sycl.mallocDevice(Int32Array, n, q);
      const c = new Int32Array(n);
      q.parallelFor(n, (i) => void (b[i] = 2 * i));
      await q.submit((h) => {
        h.setArgs(a.access(h, 'read'), b, c);
        h.parallelFor(n, bundle.getKernel('add'));
      });
      expect(c).toEqual(c.map((_, i) => 3 * i + 100));
      sycl.free(b);
    });

    test('scalars get the types of the parameters', async () => {
      const out = new Float32Array(4);
      await q.singleTask(
        bundle.getKernel('scalars').with(out, -5, sycl.scalar('u16', 65535), 3n << 40n, 0.5),
      );
      expect([...out]).toEqual([-5, 65535, 3, 0.5]);
    });

    test("the last dimension of a range is the language's first", async () => {
      const out = new Int32Array(6);
      await q.parallelFor([2, 3], bundle.getKernel('place').with(out));
      expect([...out]).toEqual([0, 1, 2, 10, 11, 12]);
    });

    if (language === 'cuda') {
      test.each([
        [sycl.ndRange(2 ** 32 + 1, 1), /4294967297 work-groups along x.* 2147483647/],
        [sycl.ndRange([2 ** 16, 1], [1, 1]), /65536 work-groups along y.* 65535/],
      ])('a grid past the limit is refused, and not cut short', async (range, message) => {
        const out = Int32Array.of(7);
        const launch = q.parallelFor(range, bundle.getKernel('place').with(out));
        await expect(launch.wait()).rejects.toEqual(refusal('nd_range', message));
        expect(out[0]).toBe(7);
      });
    }

    test('a local accessor gives local memory, in an ND-range only', async () => {
      const data = Int32Array.of(1, 2, 3, 4, 5, 6);
      const launch = (range: sycl.Range | sycl.NdRange, length = 3) =>
        q.submit((h) =>
          h.parallelFor(
            range,
            bundle.getKernel('reverse').with(data, h.localAccessor(Int32Array, length)),
          ),
        );
      await launch(sycl.ndRange(6, 3));
      expect([...data]).toEqual([3, 2, 1, 6, 5, 4]);
      expect(() => launch(6)).toThrow(refusal('kernel_argument', /needs sycl.ndRange/));
      expect(() => launch(sycl.ndRange(6, 3), 2 ** 28)).toThrow(
        refusal('kernel_not_supported', /local memory/),
      );
    });

    test('arguments are checked against the signature, also after saving', () => {
      const [ints, floats] = [new Int32Array(4), new Float32Array(4)];
      const cases: [string, unknown[], RegExp][] = [
        ['add', [ints, ints], /takes 3 arguments, not 2/],
        ['add', [ints, floats, ints], /Argument 1 .*must be an array of i32, not an array of f32/],
        ['add', [ints, 7, ints], /Argument 1 .*must be an array of i32, not 7/],
        ['scalars', [floats, 200, 1, 1, 1], /Argument 1 .*must be a value of type i8, not 200/],
        ['scalars', [floats, 1, 1.5, 1, 1], /must be a value of type u16, not 1.5/],
        ['scalars', [floats, 1, 1, ints, 1], /must be a value of type i64, not an array/],
        ['scalars', [floats, 1, 1, 1, sycl.scalar('f64', 1)], /type f32, not the f64 1/],
      ];
      for (const each of [bundle, sycl.loadKernelBundle(q.context, bundle.toBytes())]) {
        for (const [name, args, message] of cases) {
          expect(() => q.singleTask(each.getKernel(name).with(...args))).toThrow(
            refusal('kernel_argument', message),
          );
        }
      }
    });

    test('a failed build has the log, and an unknown name lists the kernels', () => {
      expect(() => sycl.build(source('broken'))).toThrow(refusal('build', /undeclaredName/));
      expect(() => bundle.getKernel('sub')).toThrow(
        refusal('invalid', /no kernel named "sub". It has .*add/),
      );
    });

    test('objects link into one program, and a missing function fails the link', async () => {
      const [caller, callee] = [sycl.compile(source('caller')), sycl.compile(source('callee'))];
      const data = Int32Array.of(14);
      await q.singleTask(sycl.link([caller, callee]).getKernel('apply').with(data));
      expect(data[0]).toBe(42);
      expect(() => sycl.link(caller)).toThrow(refusal('build', /./));
    });

    test('a kernel, a context and a queue work again from their native handles', async () => {
      const context = sycl.makeContext(sycl.getNative(q.context, device), device.platform);
      const queue = sycl.makeQueue(sycl.getNative(q), context, { device });
      const place = sycl.makeKernel(sycl.getNative(bundle.getKernel('place')), context);
      const out = new Int32Array(3);
      await queue.parallelFor(3, place.with(out));
      expect([...out]).toEqual([0, 1, 2]);
      expect(sycl.getNative(queue)).toBe(sycl.getNative(q));
      expect(sycl.makeDevice(sycl.getNative(device), device.platform)).toBe(device);
      await queue.dispose();
      await q.parallelFor(3, (i) => void (out[i] = 7));
      expect([...out]).toEqual([7, 7, 7]);
    });

    test('device memory works again from its native handle', async () => {
      const original = sycl.mallocDevice(Int32Array, 4, q);
      q.fill(original, 3);
      const { handle, offset } = sycl.getNative(original);
      const adopted = sycl.makeDeviceMemory(handle, Int32Array, 4, q);
      await q.parallelFor(4, (i) => void (adopted[i] *= i));
      sycl.free(adopted);
      const out = new Int32Array(4);
      await q.copy(original, out);
      expect([offset, ...out]).toEqual([0, 0, 3, 6, 9]);
    });

    test("a host task's native writes to a buffer reach later commands", async () => {
      await using buffer = new sycl.Buffer(Int32Array.of(1, 2, 3));
      const inner = new sycl.Queue({ device });
      q.submit((h) => {
        const data = buffer.access(h, 'readWrite');
        h.hostTask(
          async (interop) => {
            const memory = sycl.makeDeviceMemory(
              interop.getNativeMemory(data).handle,
              Int32Array,
              3,
              inner,
            );
            await inner.parallelFor(3, (i) => void (memory[i] *= 10));
            sycl.free(memory);
          },
          { interop: true },
        );
      });
      expect([...(await buffer.read())]).toEqual([10, 20, 30]);
    });
  });
}

describeBackend('opencl', (device) => {
  test('a required work-group size is used, and enforced', async () => {
    const q = new sycl.Queue({ device });
    const text = `__attribute__((reqd_work_group_size(2, 1, 1)))
      kernel void ids(global int *out) { out[get_global_id(0)] = get_local_id(0); }`;
    const ids = sycl
      .build(sycl.createKernelBundleFromSource(q.context, 'opencl', text))
      .getKernel('ids');
    const out = new Int32Array(4);
    await q.parallelFor(4, ids.with(out));
    expect([...out]).toEqual([0, 1, 0, 1]);
    for (const range of [3, sycl.ndRange(4, 4)]) {
      expect(() => q.parallelFor(range, ids.with(out))).toThrow(
        refusal('nd_range', /requires work-groups of \[2,1,1\]/),
      );
    }
  });
});

describeBackend('opencl', (device) => {
  const text = `kernel void mark(global int *out) { out[0] = 1; }
    kernel void vectors(global float4 *data) {}
    kernel void picture(read_only image2d_t image) {}
    kernel void sampled(sampler_t sampler) {}
    kernel void pair(float2 pair) {}
    struct Point { int x, y; };
    kernel void point(struct Point point) {}
    kernel void rank(global int *out) { out[0] = get_work_dim(); }`;
  const last = device.platform.getDevices().at(-1)!;
  const q = new sycl.Queue({ device: last });
  let bundle: sycl.KernelBundle<'executable'>;
  beforeAll(() => {
    const input = sycl.createKernelBundleFromSource(q.context, 'opencl', text);
    bundle = sycl.build(input, { devices: [last] });
  });

  test('an array at an offset that OpenCL cannot pass is refused at submission', async () => {
    await using buffer = new sycl.Buffer(Int32Array.of(5, 6));
    const launch = (h: sycl.Handler) =>
      h.singleTask(bundle.getKernel('mark').with(buffer.access(h, 'write', { offset: 1 })));
    expect(() => q.submit(launch)).toThrow(refusal('kernel_argument', /mark starts 4 bytes into/));
    expect([...(await buffer.read())]).toEqual([5, 6]);
  });

  test.each([
    ['vectors', new Int32Array(4), /must be an array of f32/],
    ['picture', new Int32Array(4), /tsycl cannot pass/],
    ['sampled', sycl.scalar('i64', 1n), /tsycl cannot pass/],
    ['pair', sycl.scalar('f64', 1), /tsycl cannot pass/],
    ['point', sycl.scalar('i32', 1), /tsycl cannot pass/],
  ])('the parameter of %s is checked', (name, argument, message) => {
    expect(() => q.singleTask(bundle.getKernel(name).with(argument))).toThrow(
      refusal('kernel_argument', message),
    );
  });

  test('get_work_dim() is the number of dimensions of the range', async () => {
    const out = new Int32Array(1);
    const rank = bundle.getKernel('rank').with(out);
    await q.singleTask(rank);
    expect(out[0]).toBe(1);
    for (const range of [[1], [1, 1], [1, 1, 1]] as const) {
      await q.parallelFor(range, rank);
      expect(out[0]).toBe(range.length);
    }
  });

  test('arguments from both with() and setArgs() are refused', () => {
    const launch = (h: sycl.Handler) => {
      h.setArgs(new Int32Array(1));
      h.singleTask(bundle.getKernel('mark').with(new Int32Array(1)));
    };
    expect(() => q.submit(launch)).toThrow(refusal('kernel_argument', /not from both/));
  });

  test('a kernel that declares more local memory than there is never reaches the driver', () => {
    const greedy = `kernel void greedy(global int *a) {
      local int tile[${last.info.localMemSize}];
      tile[a[0]] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      a[0] = tile[a[1]];
    }`;
    const launch = () => {
      const input = sycl.createKernelBundleFromSource(q.context, 'opencl', greedy);
      const kernel = sycl.build(input, { devices: [last] }).getKernel('greedy');
      q.singleTask(kernel.with(new Int32Array(2)));
    };
    // Some compilers refuse it themselves.
    expect(launch).toThrow(/bytes of local memory|shared data/);
  });

  test('a linked kernel still has its arguments checked', () => {
    const input = sycl.createKernelBundleFromSource(q.context, 'opencl', text);
    const mark = sycl.link(sycl.compile(input, { devices: [last] })).getKernel('mark');
    expect(() => q.singleTask(mark.with(new Float32Array(1)))).toThrow(
      refusal('kernel_argument', /must be an array of i32/),
    );
  });

  test('a queue and a kernel from native handles have the device that they came from', async () => {
    const queue = sycl.makeQueue(sycl.getNative(q), q.context);
    const mark = sycl.makeKernel(sycl.getNative(bundle.getKernel('mark')), q.context);
    expect(queue.device).toBe(last);
    expect(mark.devices.map((each) => each === last)).toEqual([true]);
    const out = new Int32Array(1);
    await queue.singleTask(mark.with(out));
    expect(out[0]).toBe(1);
  });
});

describeBackend('cuda', () => {
  test('an illegal address is reported as a lost device, and nothing hangs', async () => {
    const env = { TSYCL_DEVICE_SELECTOR: 'cuda' };
    const { stdout, exitCode } = await runForked('bundles/illegal-address.js', { env });
    const lost = expect.stringMatching(/^runtime: The device was lost/);
    expect(stdout.trim().split('\n')).toEqual([lost, lost]);
    expect(exitCode).toBe(0);
  });
});
