import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as sycl from 'tsycl';
import { runForked, UrMock } from 'tsycl/mock';
import { describeBackend, describeEachBackend } from './support/devices';
import { Project } from './support/project';
import { refusal } from './support/refusal';

const project = new Project();
afterAll(() => project[Symbol.dispose]());

const offset = sycl.specializationConstant(0);

const saxpy = sycl.kernel(
  (i: number, y: sycl.Array1, x: sycl.Array1, a: number) => {
    y[i] += a * x[i] + offset.value;
  },
  { name: 'saxpy', args: [Float32Array, Float32Array, 'f32'] },
);

const transpose = sycl.kernel(
  ([row, column]: [number, number], to: sycl.Array2, from: sycl.Array2) => {
    to[column][row] = from[row][column];
  },
  {
    name: 'transpose',
    args: [
      [Int32Array, 2],
      [Int32Array, 2],
    ],
  },
);

const reverse = sycl.kernel(
  (item: sycl.NdItem, data: sycl.Array1, tile: sycl.Array1) => {
    tile[item.localId(0)] = data[item.globalId(0)];
    item.barrier();
    data[item.globalId(0)] = tile[3 - item.localId(0)];
  },
  { name: 'reverse', args: [Int32Array, { local: Int32Array, range: 4 }], workGroupSize: 4 },
);

const put = sycl.kernel(
  (data: sycl.Array1<bigint>, at: number, value: bigint) => {
    sycl.assert(at !== 1);
    data[at] = value;
  },
  { name: 'put', args: [BigInt64Array, 'i32', 'i64'] },
);

function mixWithIntegers(i: number, ints: sycl.Array1, reals: sycl.Array1, z: number) {
  const big = ints[0];
  ints[1] = big + z;
  ints[2] = ((z + i) * 16807) % 2147483647;
  ints[3] = Math.floor((big + z) / 3);
  ints[4] = big + z === big ? 1 : 2;
  reals[0] = big + z - big;
  reals[1] = (big + z) % 1024;
  reals[2] = z > 16777216 ? 1 : 2;
  reals[3] = z * 2;
}

function executable(context: sycl.Context, ...kernels: { id: sycl.KernelId }[]) {
  return sycl.getKernelBundle(context, 'executable', { kernelIds: kernels.map(({ id }) => id) });
}

describeEachBackend((device) => {
  sycl.configure({ onAssert: 'throw' });
  const q = new sycl.Queue({ device });
  sycl.configure({ onAssert: undefined });
  const path = project.file(`${device.backend}.bundle`);
  let loaded: sycl.KernelBundle<'executable'>;

  beforeAll(() => {
    const kernelIds = [saxpy, transpose, reverse, put].map(({ id }) => id);
    const input = sycl.getKernelBundle(q.context, 'input', { kernelIds });
    input.setSpecializationConstant(offset, 100);
    sycl.build(input).save(path);
    loaded = sycl.loadKernelBundle(q.context, new Uint8Array(readFileSync(path)));
  });

  test('another process runs a saved bundle, and compiles nothing', async () => {
    const env = { TSYCL_DEVICE_SELECTOR: device.backend };
    const result = await runForked('bundles/launches-saved.js', { args: [path], env });
    expect(result).toMatchObject({ exitCode: 0, stdout: '[106,112,118]\n' });
    expect(result.stderr).toContain('enqueueKernelLaunch');
    // WebGPU has no binaries, so its bundles hold WGSL.
    if (device.info.imageFormat === 'wgsl') return;
    expect(result.stderr).not.toMatch(/programCreateWithIL|programBuild/);
  });

  test('a loaded kernel serves any range, and arrays that overlap', async () => {
    const data = Float32Array.from({ length: 100_003 }, (_, i) => i);
    const expected = data.map((x) => 3 * x + 100);
    await q.parallelFor(data.length, loaded.getKernel('saxpy').with(data, data, 2));
    expect(data.every((x, i) => x === expected[i])).toBe(true);
  });

  test.each([
    ['f64', [5, 0, -0, 2.5, 2 ** 24 + 1, -123456789, 2 ** 35 + 1]],
    ['f32', [5, -2.5, 2 ** 24]],
  ] as const)('integers stay exact beside an argument of type %s', async (type, values) => {
    const mix = sycl.kernel(mixWithIntegers, {
      name: 'mix',
      args: [Int32Array, Float32Array, type],
    });
    const built = executable(q.context, mix);
    for (const bundle of [built, sycl.loadKernelBundle(q.context, built.toBytes())]) {
      for (const z of values) {
        const arrays = () => [Int32Array.of(2 ** 30 + 1, 0, 0, 0, 0), new Float32Array(4)] as const;
        const [actual, expected] = [arrays(), arrays()];
        mixWithIntegers(0, ...expected, z);
        await q.parallelFor(1, bundle.getKernel('mix').with(...actual, z));
        expect(actual).toEqual(expected);
      }
    }
  });

  test('loaded kernels keep their dimensions and their work-groups', async () => {
    await using from = new sycl.Buffer(Int32Array.of(1, 2, 3, 4, 5, 6), { range: [2, 3] });
    await using to = new sycl.Buffer(Int32Array, [3, 2]);
    q.submit((h) => {
      h.setArgs(to.access(h, 'write', { noInit: true }), from.access(h, 'read'));
      h.parallelFor([2, 3], loaded.getKernel('transpose'));
    });
    expect([...(await to.read())]).toEqual([1, 4, 2, 5, 3, 6]);

    const data = Int32Array.of(1, 2, 3, 4, 5, 6, 7, 8);
    const launch = (local: number) =>
      q.submit((h) => {
        const tile = h.localAccessor(Int32Array, 4);
        h.parallelFor(sycl.ndRange(8, local), loaded.getKernel('reverse').with(data, tile));
      });
    await launch(4);
    expect([...data]).toEqual([4, 3, 2, 1, 8, 7, 6, 5]);
    expect(() => launch(2)).toThrow(refusal('nd_range', /built for .*local range \[4\]/));
  });

  test('a loaded kernel still names the line of a fault', async () => {
    const data = new BigInt64Array(3);
    const launch = (at: number) =>
      q.singleTask(loaded.getKernel('put').with(data, at, -(2n ** 60n)));
    await launch(2);
    expect([...data]).toEqual([0n, 0n, -(2n ** 60n)]);
    await expect(launch(1)).rejects.toMatchObject({
      file: __filename,
      function: 'put',
      expression: 'at !== 1',
    });
    await expect(launch(-4)).rejects.toMatchObject({
      file: __filename,
      array: 'data',
      index: -4,
      length: 3,
    });
  });

  test('a loaded kernel checks its arguments', () => {
    const [kernel, floats] = [loaded.getKernel('saxpy'), new Float32Array(1)];
    expect(() => q.parallelFor(1, kernel.with(floats, new Float64Array(1), 1))).toThrow(
      refusal('kernel_argument', /Argument 1 of saxpy must be a 1-dimensional array of f32/),
    );
    expect(() => q.parallelFor(1, kernel.with(floats))).toThrow(
      refusal('kernel_argument', /takes 3 arguments, not 1/),
    );
  });

  test('kernels are found by name, and report their segments', () => {
    expect(loaded.getKernelNames()).toEqual(['saxpy', 'transpose', 'reverse', 'put']);
    expect(() => loaded.getKernel('daxpy')).toThrow(
      refusal('invalid', /no kernel named "daxpy". It has saxpy/),
    );
    const { privateMemSize, localMemSize } = loaded.getKernel('reverse').getInfo();
    expect(privateMemSize).toBeGreaterThanOrEqual(0);
    expect(localMemSize).toBeGreaterThanOrEqual(16);
  });
});

describeBackend('reference', (device) => {
  const { context } = new sycl.Queue({ device });
  const load = (from: string | Uint8Array) => () => sycl.loadKernelBundle(context, from);

  test('with no driver to ask, the segments are the arrays that a kernel declares', () => {
    const scratch = sycl.kernel(
      (item: sycl.NdItem, tile: sycl.Array1) => {
        const own = new Float64Array(3);
        tile[item.localId(0)] = own[item.localId(0)];
      },
      { name: 'scratch', args: [{ local: Int16Array, range: 5 }], workGroupSize: 2 },
    );
    const built = executable(context, scratch);
    for (const bundle of [built, load(built.toBytes())()]) {
      const info = bundle.getKernel('scratch').getInfo();
      expect(info).toMatchObject({ localMemSize: 10, privateMemSize: 24 });
    }
  });

  test('a bundle saved by the first release still runs', async () => {
    const q = new sycl.Queue({ context });
    const bundle = load(join(__dirname, 'bundles/version-1.bundle'))();
    const y = Float32Array.of(1, 2);
    await q.parallelFor(2, bundle.getKernel('saxpy').with(y, Float32Array.of(3, 4), 2));
    expect([...y]).toEqual([7, 10]);
  });

  test('a file that is missing, empty, cut, corrupt or too new says which', () => {
    const bytes = executable(context, saxpy).toBytes();
    const changed = (at: number) => bytes.map((byte, k) => (k === at ? byte ^ 2 : byte));
    expect(load(project.file('absent'))).toThrow(refusal('invalid', /absent does not exist/));
    expect(load(new Uint8Array(0))).toThrow(refusal('invalid', /is empty/));
    for (const length of [3, 55, 56, bytes.length - 1]) {
      expect(load(bytes.subarray(0, length))).toThrow(refusal('invalid', /is cut short/));
    }
    for (const at of [12, 30, 60, bytes.length - 1]) {
      expect(load(changed(at))).toThrow(refusal('invalid', /is corrupt/));
    }
    expect(load(changed(8))).toThrow(refusal('invalid', /has format version 3/));
    expect(load(changed(0))).toThrow(refusal('build', /neither a saved bundle nor a binary/));
  });

  test('a bundle for another backend or architecture says so', () => {
    const saveOnMock = () => {
      using _mock = new UrMock({ devices: [{ architecture: 'Old Card' }] });
      return executable(new sycl.Context(), saxpy).toBytes();
    };
    const bytes = saveOnMock();
    expect(load(bytes)).toThrow(refusal('backend_mismatch', /built for mock \(Old Card\)/));
    using _mock = new UrMock({ devices: [{ architecture: 'New Card' }] });
    expect(() => sycl.loadKernelBundle(new sycl.Context(), bytes)).toThrow(
      refusal('kernel_not_supported', /another architecture.*Old Card.*New Card/),
    );
  });

  test('a kernel that another process could not launch is not saved, and the old file stays', () => {
    const table = new Int32Array(4);
    const kernels: [{ id: sycl.KernelId }, RegExp][] = [
      [sycl.kernel((i: number, a: sycl.Array1) => void (a[i] = 1)), /give it the option args/],
      [sycl.kernel((i: number) => void (table[i] = 1), { args: [] }), /captures table/],
      [sycl.kernel((i: number) => console.log(i), { args: [] }), /console\.log/],
      [
        sycl.kernel((a: sycl.Array1, n: number) => void (a[0] = new Int32Array(n).length), {
          args: [Int32Array, 'i32'],
        }),
        /the value of an argument decides its code/,
      ],
    ];
    using folder = new Project().write({ old: 'kept' });
    for (const [kernel, message] of kernels) {
      expect(() => executable(context, kernel).save(folder.file('old'))).toThrow(
        refusal('invalid', message),
      );
    }
    expect(() => executable(context, saxpy).save(folder.file('no/folder'))).toThrow(
      refusal('invalid', /cannot be saved as/),
    );
    expect(readdirSync(folder.path)).toEqual(['old']);
    expect(readFileSync(folder.file('old'), 'utf8')).toBe('kept');
  });
});

// Saved source relies on how today's adapter completes and calls it, and on the fault record.
for (const backend of ['reference', 'webgpu']) {
  describeBackend(backend, (device) => {
    test("the first release's ND-range kernel still runs and faults", async () => {
      // (item, to, from, tile, by, shift) => {
      //   tile[item.localId(1)] = from[item.globalLinearId()];
      //   item.barrier();
      //   to[item.globalLinearId() + shift] = tile[1 - item.localId(1)] + Number(by >> 32n);
      // }
      const q = new sycl.Queue({ device });
      const path = join(__dirname, `bundles/version-1-${backend}.bundle`);
      const swap = sycl.loadKernelBundle(q.context, path).getKernel('swap');
      const bytes = new Uint8Array(14);
      const [to, from] = [bytes.subarray(1, 5), new Int16Array(bytes.buffer, 6, 4)];
      from.set([1, 2, 3, 4]);
      const launch = (shift: number) =>
        q.submit((h) => {
          h.setArgs(to, from, h.localAccessor(Int32Array, 2), 10n << 32n, shift);
          h.parallelFor(sycl.ndRange([2, 2], [1, 2]), swap);
        });
      await launch(0);
      expect([...bytes.subarray(0, 6)]).toEqual([0, 12, 11, 14, 13, 0]);
      await expect(launch(1)).rejects.toMatchObject({
        array: 'to',
        index: 4,
        length: 4,
        globalId: [1, 1],
        localId: [0, 1],
      });
    });
  });
}

describe('a bundle that one device saves and another loads', () => {
  type Info = Partial<sycl.DeviceInfo>;
  function saveOn(info: Info, kernel: { id: sycl.KernelId }) {
    using _mock = new UrMock({ devices: [info] });
    return executable(new sycl.Context(), kernel).toBytes();
  }

  test('needs the instruction sets of the first', () => {
    const bytes = saveOn({ instructionSets: ['AVX', 'AVX2'] }, saxpy);
    const loadOn = (instructionSets: string[]) => {
      using _mock = new UrMock({ devices: [{ instructionSets }] });
      return sycl.loadKernelBundle(new sycl.Context(), bytes).getKernelNames();
    };
    expect(loadOn(['AVX', 'AVX2', 'AVX512F'])).toEqual(['saxpy']);
    expect(() => loadOn(['AVX'])).toThrow(refusal('kernel_not_supported', /use AVX2, which/));
  });

  test('is shared out among the cores of the second', async () => {
    const bytes = saveOn({ imageFormat: 'c', maxComputeUnits: 1 }, transpose);
    using mock = new UrMock({ devices: [{ imageFormat: 'c', maxComputeUnits: 100 }] });
    const q = new sycl.Queue();
    await using data = new sycl.Buffer(Int32Array, [1, 1]);
    for (const kernel of [
      sycl.loadKernelBundle(q.context, bytes).getKernel('transpose'),
      transpose,
    ]) {
      await q.submit((h) => {
        h.setArgs(data.access(h, 'write'), data.access(h, 'read'));
        h.parallelFor([2 ** 15, 2 ** 15], kernel);
      });
    }
    const sizes = mock.calls('enqueueKernelLaunch').map(({ globalSize }) => globalSize[0]);
    expect(sizes).toEqual([6400, 6400]);
  });

  test('refuses a launch that its code would get wrong', () => {
    const tile = { local: Int32Array, range: 1 };
    const two = sycl.kernel(
      (_: sycl.NdItem, a: sycl.Array1, b: sycl.Array1) => void (a[0] = b[0] = 1),
      { name: 'two', args: [tile, tile], workGroupSize: [1, 1] },
    );
    const bytes = saveOn({ imageFormat: 'cuda' }, two);
    using _mock = new UrMock({ devices: [{ imageFormat: 'cuda' }] });
    const q = new sycl.Queue();
    const kernel = sycl.loadKernelBundle(q.context, bytes).getKernel('two');
    const launch = (size: number, second: number) => () =>
      q.submit((h) => {
        const locals = [0, 1].map(() => h.localAccessor(Int32Array, 1));
        h.parallelFor(sycl.ndRange([size, size], [1, 1]), kernel.with(locals[0], locals[second]));
      });
    expect(launch(2 ** 15, 1)).not.toThrow();
    expect(launch(2 ** 16, 1)).toThrow(refusal('nd_range', /too many work-groups/));
    expect(launch(1, 0)).toThrow(refusal('kernel_argument', /one local accessor twice/));
  });
});

describeBackend('opencl', (device) => {
  test("a driver's own program binary loads", async () => {
    const q = new sycl.Queue({ device });
    const text = 'kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }';
    const saved = Buffer.from(
      sycl.build(sycl.createKernelBundleFromSource(q.context, 'opencl', text)).toBytes(),
    );
    const binary = saved.subarray(56 + saved.readUInt32LE(12));
    const data = Int32Array.of(1, 2, 3);
    await q.parallelFor(3, sycl.loadKernelBundle(q.context, binary).getKernel('twice').with(data));
    expect([...data]).toEqual([2, 4, 6]);
  });
});

describeBackend('cuda', (device) => {
  const q = new sycl.Queue({ device });
  const architecture = device.info.architecture!;
  project.write({
    'scale.cu': `extern "C" __global__ void scale(float *a, float by) {
      __shared__ float tile[64];
      tile[threadIdx.x] = a[blockIdx.x * blockDim.x + threadIdx.x];
      __syncthreads();
      a[blockIdx.x * blockDim.x + threadIdx.x] = by * tile[63 - threadIdx.x];
    }`,
  });
  const nvcc = (format: string, target: string) => {
    const output = project.file(`scale-${target}.${format}`);
    execFileSync('nvcc', [
      `--${format}`,
      `-arch=${target}`,
      '-o',
      output,
      project.file('scale.cu'),
    ]);
    return output;
  };

  test.each(['cubin', 'ptx', 'fatbin'])(
    'a %s made by nvcc loads and runs, unless it is cut',
    async (format) => {
      const path = nvcc(format, architecture);
      const scale = sycl.loadKernelBundle(q.context, path).getKernel('scale');
      const data = Float32Array.from({ length: 128 }, (_, i) => i);
      const expected = data.map((_, i) => 2 * (i ^ 63));
      await q.parallelFor(sycl.ndRange(128, 64), scale.with(data, sycl.scalar('f32', 2)));
      expect(data).toEqual(expected);
      expect(scale.getInfo().localMemSize).toBeGreaterThanOrEqual(256);
      const bytes = readFileSync(path);
      expect(() => sycl.loadKernelBundle(q.context, bytes.subarray(0, bytes.length >> 1))).toThrow(
        refusal('build', /can load/),
      );
    },
  );

  test('a cubin for another architecture says so', () => {
    const path = nvcc('cubin', architecture === 'sm_75' ? 'sm_90' : 'sm_75');
    expect(() => sycl.loadKernelBundle(q.context, path)).toThrow(refusal('build', /architecture/));
  });
});
