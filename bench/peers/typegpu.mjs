// The kernels of wgsl.mjs in TypeGPU's JavaScript, which its build plugin compiles.
import tgpu, { d, std } from 'typegpu';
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

withWebGpu(async () => {
  const device = await requestDevice();
  const root = tgpu.initFromDevice({ device });
  const [inputA, inputB] = [1, 2].map((seed) => {
    const buffer = root.unwrap(root.createBuffer(d.arrayOf(d.f32, n)).$usage('storage'));
    device.queue.writeBuffer(buffer, 0, randomReals(n, seed));
    return buffer;
  });
  const inputsAs = (type, length) =>
    [inputA, inputB].map((buffer) => root.createReadonly(d.arrayOf(type, length), buffer));
  const output = (type, length) => root.createMutable(d.arrayOf(type, length));
  const kernel = (compute, ...groups) => {
    const pipeline = root.createComputePipeline({ compute });
    return (pass) => pipeline.with(pass).dispatchWorkgroups(...groups);
  };
  const time = (name, result, encode, count) =>
    report(
      name,
      inOnePass(device, encode),
      () => contentsOf(device, root.unwrap(result.buffer)),
      count,
    );
  const ids = {
    id: d.builtin.globalInvocationId,
    at: d.builtin.localInvocationId,
    group: d.builtin.workgroupId,
  };

  const [a4, b4] = inputsAs(d.vec4f, n / 4);
  const stream = output(d.vec4f, n / 4);
  const triad = tgpu.computeFn({ in: ids, workgroupSize: [256] })(({ id }) => {
    'use gpu';
    const i = id.y * 262144 + id.x;
    stream.$[i] = std.add(a4.$[i], std.mul(0.4, b4.$[i]));
  });
  await time('triad', stream, kernel(triad, 1024, n / 4 / 256 / 1024));

  const sums = tgpu.workgroupVar(d.arrayOf(d.f32, 256));
  const sumOf = (term, count, groups, out) => {
    const stride = groups * 256;
    return tgpu.computeFn({ in: ids, workgroupSize: [256] })(({ id, at, group }) => {
      'use gpu';
      let sum = d.f32(0);
      for (let i = id.x; i < count; i += stride) sum += term(i);
      sums.$[at.x] = sum;
      for (let gap = d.u32(128); gap > 0; gap >>= 1) {
        std.workgroupBarrier();
        if (at.x < gap) sums.$[at.x] += sums.$[at.x + gap];
      }
      if (at.x === 0) out.$[group.x] = sums.$[0];
    });
  };
  const [parts, total] = [PARTS, 1].map((length) => output(d.f32, length));
  const dot = (i) => {
    'use gpu';
    return std.dot(a4.$[i], std.sub(b4.$[i], 0.5));
  };
  const part = (i) => {
    'use gpu';
    return parts.$[i];
  };
  const steps = [
    kernel(sumOf(dot, n / 4, PARTS, parts), PARTS),
    kernel(sumOf(part, PARTS, 1, total), 1),
  ];
  await time('dot', total, (pass) => steps.forEach((step) => step(pass)));

  const [a, b] = inputsAs(d.f32, n);
  const matrix = output(d.f32, order * order);
  const tile = d.arrayOf(d.arrayOf(d.f32, 16), 16);
  const [left, right] = [tgpu.workgroupVar(tile), tgpu.workgroupVar(tile)];
  const product = tgpu.computeFn({ in: ids, workgroupSize: [16, 16] })(({ id, at }) => {
    'use gpu';
    let sum = d.f32(0);
    for (let start = d.u32(0); start < order; start += 16) {
      left.$[at.y][at.x] = a.$[id.y * order + start + at.x];
      right.$[at.y][at.x] = b.$[(start + at.y) * order + id.x];
      std.workgroupBarrier();
      for (let k = 0; k < 16; k++) sum += left.$[at.y][k] * right.$[k][at.x];
      std.workgroupBarrier();
    }
    matrix.$[id.y * order + id.x] = sum;
  });
  await time('product', matrix, kernel(product, order / 16, order / 16), launches / 20);
});
