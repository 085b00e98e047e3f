import { KernelCompiler, type Target } from '@tsycl/compiler';

function compiledOn(
  maxWorkItemSizes: Target['maxWorkItemSizes'],
  range: number[],
  fn = () => {},
  format: Target['format'] = 'opencl',
) {
  const compiler = new KernelCompiler({
    format,
    computeUnits: 4,
    localMemoryBytes: 32_768,
    hasF64: true,
    hasAtomic64: true,
    hasNativeSubGroups: false,
    maxWorkGroupSize: 1024,
    maxWorkItemSizes,
  });
  const kernel = compiler.bind({
    fn,
    args: [],
    reductions: [],
    shape: { dimensions: range.length },
    range,
    scalarId: false,
    asserts: true,
    boundsChecks: true,
  });
  return kernel.compile('none');
}

test("a work-group keeps to the device's limit in each dimension", () => {
  expect(compiledOn([1024, 1024, 64], [100, 30]).geometry).toMatchObject({
    localSize: [32, 8, 1],
    globalSize: [32, 104, 1],
  });
  expect(compiledOn([1024, 3, 1], [100, 30]).geometry).toMatchObject({
    localSize: [32, 2, 1],
    globalSize: [32, 100, 1],
  });
});

test('an array of one element does not get a long loop unrolled whole', () => {
  const data = new Int32Array(512);
  const { image } = compiledOn([1024, 1024, 64], [1], () => {
    const cell = new Int16Array(1);
    for (let k = 0; k < 512; k++) cell[0] += data[k];
    data[0] = cell[0];
  });
  expect(image.source).toMatch(/#pragma unroll 16\s+for \(;;\) {\s+if .* < 512/);
});

test.each([
  [100, 32],
  [600, 64],
  [1500, 128],
  [100_000, 256],
])('on cuda, %i long items are spread over four units in blocks of %i', (items, threads) => {
  const data = new Int32Array(512);
  const long = () => {
    for (let k = 0; k < data[1]; k++) data[0] += k;
  };
  const blockOf = (fn?: () => void, format: Target['format'] = 'cuda') =>
    compiledOn([1024, 1024, 64], [items], fn, format).geometry.localSize[0];
  expect([blockOf(long), blockOf(), blockOf(long, 'opencl')]).toEqual([threads, 256, 256]);
});
