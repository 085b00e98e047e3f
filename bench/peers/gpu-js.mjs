// gpu.js in its WebGPU mode. It has neither reductions nor local memory, which leaves the triad.
import { GPU } from 'gpu.js';
import { n, randomReals, report, withWebGpu } from './webgpu-harness.mjs';

withWebGpu(async () => {
  const gpu = new GPU({ mode: 'webgpu' });
  const resident = (body) => gpu.createKernel(body, { output: [n], pipeline: true });
  const upload = (seed) =>
    resident(function (values) {
      return values[this.thread.x];
    })(randomReals(n, seed));
  const [a, b] = [await upload(1), await upload(2)];
  const triad = resident(function (a, b) {
    return a[this.thread.x] + 0.4 * b[this.thread.x];
  });
  const last = gpu.createKernel(
    function (values) {
      return values[this.constants.last];
    },
    { output: [1], constants: { last: n - 1 }, constantTypes: { last: 'Integer' } },
  );
  let result;
  const runBatch = async (count) => {
    for (let k = 0; k < count; k++) result = await triad(a, b);
    // Reading one element is how to wait.
    await last(result);
  };
  await report('triad', runBatch, () => result.toArray());
});
