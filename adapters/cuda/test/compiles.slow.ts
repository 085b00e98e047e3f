// With no GPU at hand, every kernel of the conformance suite is still emitted as CUDA and compiled.
import type { Nvrtc } from '@tsycl/adapter-cuda';
import { KernelCompiler } from '@tsycl/compiler';
import { conformance } from 'tsycl/conformance';
import { describeNvrtc } from './describe-nvrtc';

const H100 = {
  format: 'cuda',
  computeUnits: 132,
  localMemoryBytes: 49152,
  hasF64: true,
  hasAtomic64: true,
  hasNativeSubGroups: true,
  subGroupSize: 32,
  maxWorkGroupSize: 1024,
  maxWorkItemSizes: [1024, 1024, 64],
} as const;

function compileAsCudaToo(nvrtc: Nvrtc) {
  const forCuda = new KernelCompiler(H100);
  const compiled = new Set<string>();
  const { bind } = KernelCompiler.prototype;
  KernelCompiler.prototype.bind = function (request) {
    const kernel = bind.call(this, request);
    const { compile } = kernel;
    kernel.compile = (aliasing) => {
      const result = compile.call(kernel, aliasing);
      const { source } = bind.call(forCuda, request).compile(aliasing).image;
      if (!compiled.has(source)) expect(nvrtc.compile(source, 90).length).toBeGreaterThan(0);
      compiled.add(source);
      return result;
    };
    return kernel;
  };
  afterAll(() => expect(compiled.size).toBeGreaterThan(0));
}

describeNvrtc((nvrtc) => {
  compileAsCudaToo(nvrtc);
  conformance('reference', { required: true });
});
