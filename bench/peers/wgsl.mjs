// Hand-written WGSL, with its sizes as constants, vec4 loads, and a whole batch in one submission.
import {
  contentsOf,
  inOnePass,
  launches,
  n,
  order,
  randomReals,
  report,
  requestDevice,
  withWebGpu,
} from './webgpu-harness.mjs';

const PARTS = 2048;

const arrays = (type, output = type) => `
@group(0) @binding(0) var<storage, read_write> out: array<${output}>;
@group(0) @binding(1) var<storage> a: array<${type}>;
@group(0) @binding(2) var<storage> b: array<${type}>;`;

const TRIAD = `${arrays('vec4f')}
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
  let i = id.y * 1024 * 256 + id.x;
  out[i] = a[i] + 0.4 * b[i];
}`;

const sumOf = (term, count, groups) => `
var<workgroup> sums: array<f32, 256>;
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  var sum = 0.0;
  for (var i = group.x * 256 + thread; i < ${count}; i += ${groups * 256}) { sum += ${term}; }
  sums[thread] = sum;
  for (var gap = 128u; gap > 0; gap >>= 1) {
    workgroupBarrier();
    if (thread < gap) { sums[thread] += sums[thread + gap]; }
  }
  if (thread == 0) { out[group.x] = sums[0]; }
}`;

const PRODUCT = `${arrays('f32')}
var<workgroup> left: array<array<f32, 16>, 16>;
var<workgroup> right: array<array<f32, 16>, 16>;
@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) at: vec3u) {
  var sum = 0.0;
  for (var start = 0u; start < ${order}; start += 16) {
    left[at.y][at.x] = a[id.y * ${order} + start + at.x];
    right[at.y][at.x] = b[(start + at.y) * ${order} + id.x];
    workgroupBarrier();
    for (var k = 0; k < 16; k++) { sum += left[at.y][k] * right[k][at.x]; }
    workgroupBarrier();
  }
  out[id.y * ${order} + id.x] = sum;
}`;

const INCREMENT = `
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
@compute @workgroup_size(1) fn main() { out[0] += 1; }`;

withWebGpu(async () => {
  const device = await requestDevice();
  const { STORAGE, COPY_SRC, COPY_DST } = globalThis.GPUBufferUsage;
  const allocate = (length) =>
    device.createBuffer({ size: 4 * length, usage: STORAGE | COPY_SRC | COPY_DST });
  const [a, b] = [1, 2].map((seed) => {
    const buffer = allocate(n);
    device.queue.writeBuffer(buffer, 0, randomReals(n, seed));
    return buffer;
  });
  const kernel = (code, buffers, ...groups) => {
    const compute = { module: device.createShaderModule({ code }) };
    const pipeline = device.createComputePipeline({ layout: 'auto', compute });
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
    const bindGroup = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    return (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindGroup);
      pass.dispatchWorkgroups(...groups);
    };
  };
  const time = (name, result, encode, count) =>
    report(name, inOnePass(device, encode), () => contentsOf(device, result), count);

  const [stream, parts, total, matrix, counter] = [n, PARTS, 1, order * order, 1].map(allocate);
  await time('triad', stream, kernel(TRIAD, [stream, a, b], 1024, n / 4 / 256 / 1024));
  const steps = [
    kernel(
      arrays('vec4f', 'f32') + sumOf('dot(a[i], b[i] - 0.5)', n / 4, PARTS),
      [parts, a, b],
      PARTS,
    ),
    kernel(arrays('f32') + sumOf('a[i]', PARTS, 1), [total, parts], 1),
  ];
  await time('dot', total, (pass) => steps.forEach((step) => step(pass)));
  await time(
    'product',
    matrix,
    kernel(PRODUCT, [matrix, a, b], order / 16, order / 16),
    launches / 20,
  );

  const increment = kernel(INCREMENT, [counter], 1);
  const submitEach = (count) => {
    for (let k = 0; k < count; k++) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      increment(pass);
      pass.end();
      device.queue.submit([encoder.finish()]);
    }
    return device.queue.onSubmittedWorkDone();
  };
  await report('launch', submitEach, () => contentsOf(device, counter), 2000);
});
