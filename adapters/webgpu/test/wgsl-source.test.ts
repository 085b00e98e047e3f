import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';
import { refusal } from '../../../test/support/refusal';

const SOURCE = `
  /* A comment /* in a comment */ @compute fn decoy() { */
  const WIDTH = 4u; // ; }
  struct Settings { factor: f32, length: u32, }
  @group(1) @binding(0) var<uniform> settings: Settings;
  @group(0) @binding(3) var<storage, read_write> y: array<f32>;
  @group(0) @binding(1) var<storage> x: array<f32>;
  @group(0) @binding(0) var<storage, read_write> lengths: array<u32>;
  @group(0) @binding(2) var<storage, read_write> fixed: array<u32, 64>;

  fn scaled(i: u32) -> f32 { return settings.factor * x[i]; }

  @compute @workgroup_size(WIDTH)
  fn saxpy(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < settings.length) { y[id.x] += scaled(id.x); }
  }
  @compute @workgroup_size(1) fn measure() { lengths[0] = arrayLength(&lengths); }
  @compute @workgroup_size(1) fn fill() { fixed[63] = 1; }`;

describeBackend('webgpu', (device) => {
  const q = new sycl.Queue({ device });
  const build = (text: string) =>
    sycl.build(sycl.createKernelBundleFromSource(q.context, 'wgsl', text));
  const bundle = build(SOURCE);
  const [saxpy, measure, fill] = ['saxpy', 'measure', 'fill'].map((name) => bundle.getKernel(name));

  test('a kernel takes what it binds, in the order of groups and bindings', async () => {
    const both = Float32Array.of(9, 1, 2, 3, 4, 10, 20, 30, 40, 9);
    await q.parallelFor(4, saxpy.with(both.subarray(1, 5), both.subarray(5, 9), 2, 3));
    expect([...both]).toEqual([9, 1, 2, 3, 4, 12, 24, 36, 40, 9]);
    expect(() => q.parallelFor(4, saxpy.with(both, new Int32Array(4), 2, 3))).toThrow(
      refusal('kernel_argument', /\(y\) of saxpy must be an array of f32/),
    );
    expect(() => bundle.getKernel('decoy')).toThrow(/decoy/);
  });

  test('a local name, or the suffix of a number, is no use of a binding', async () => {
    const bound = ['u', 'a', 'i', 'out'].map(
      (name, k) => `@group(0) @binding(${k}) var<storage, read_write> ${name}: array<u32>;`,
    );
    const kernels = build(`${bound.join('\n')}
      fn twice(a: u32) -> u32 { return a * 2u; }
      @compute @workgroup_size(1) fn hides() {
        for (var i = 0u; i < 3; i++) { let a = twice(i); out[0] += a; }
      }
      @compute @workgroup_size(1) fn uses() {
        for (var i = 0; i < 1; i++) { let out = 1; }
        let a = a[0];
        out[0] = a + i[0];
      }`);
    const [first, second] = [new Uint32Array(1), new Uint32Array(1)];
    await q.singleTask(kernels.getKernel('hides').with(first));
    await q.singleTask(kernels.getKernel('uses').with(first, Uint32Array.of(1), second));
    expect([first[0], second[0]]).toEqual([6, 7]);
  });

  test("arrayLength is the array's own, in a bundle that was saved and loaded", async () => {
    const lengths = new Uint32Array(5);
    const loaded = sycl.loadKernelBundle(q.context, bundle.toBytes());
    await q.singleTask(loaded.getKernel('measure').with(lengths));
    expect(lengths[0]).toBe(5);
  });

  test("a build fails with Dawn's diagnostic", () => {
    expect(() => build('fn broken() { undeclaredName = 1; }')).toThrow(
      refusal('build', /undeclaredName/),
    );
  });

  test('a launch that Dawn rejects fails alone', async () => {
    const [before, after] = [new Uint32Array(2), new Uint32Array(3)];
    const events = [before, new Uint32Array(8), after].map((array, k) =>
      q.singleTask((k === 1 ? fill : measure).with(array)),
    );
    await expect(events[1].wait()).rejects.toEqual(
      refusal('runtime', /Dawn reports: [^]*256 bytes/),
    );
    await q.wait();
    expect([before[0], after[0]]).toEqual([2, 3]);
  });

  test('what WGSL cannot do is a clear error', async () => {
    const x = new Float32Array(4);
    await expect(q.parallelFor(4, saxpy.with(x, x, 2, 4)).wait()).rejects.toEqual(
      refusal('kernel_argument', /x and y of saxpy overlap/),
    );
    await expect(q.parallelFor(2 ** 20, measure.with(new Uint32Array(1))).wait()).rejects.toEqual(
      refusal('nd_range', /may have 65535 on each axis/),
    );
  });
});
