import { KernelCompiler, type Geometry, type Target } from '@tsycl/compiler';

function geometryOn(maxWorkItemSizes: Target['maxWorkItemSizes'], range: number[]): Geometry {
  const compiler = new KernelCompiler({
    format: 'opencl',
    computeUnits: 4,
    localMemoryBytes: 32_768,
    hasF64: true,
    hasAtomic64: true,
    hasNativeSubGroups: false,
    maxWorkGroupSize: 1024,
    maxWorkItemSizes,
  });
  const kernel = compiler.bind({
    fn: () => {},
    args: [],
    reductions: [],
    shape: { dimensions: range.length },
    range,
    scalarId: false,
    asserts: true,
    boundsChecks: true,
  });
  return kernel.compile('none').geometry;
}

test("a work-group keeps to the device's limit in each dimension", () => {
  expect(geometryOn([1024, 1024, 64], [100, 30])).toMatchObject({
    localSize: [32, 8, 1],
    globalSize: [32, 104, 1],
  });
  expect(geometryOn([1024, 3, 1], [100, 30])).toMatchObject({
    localSize: [32, 2, 1],
    globalSize: [32, 100, 1],
  });
});
