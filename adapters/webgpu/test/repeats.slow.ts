// A launch that comes again is prepared once, and may keep the bindings that it left in the pass.
import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';

const mix = (i: number, to: sycl.Array1, from: sycl.Array1, by: number) =>
  void (to[i] = (Math.imul(to[i], 31) + from[i] + by) | 0);
const flip = (i: number, to: sycl.Array1) => void (to[i] = ~to[i] ^ i);
const [mixKernel, flipKernel] = [sycl.kernel(mix), sycl.kernel(flip)];

describeBackend('webgpu', (device) => {
  test.each([false, true])('repeats among other commands, with profiling %s', async (profiling) => {
    await using q = new sycl.Queue({ device, inOrder: true, profiling });
    const expected = [new Int32Array(600), new Int32Array(600)];
    const actual = expected.map(() => sycl.mallocDevice(Int32Array, 600, q));
    await Promise.all(actual.map((array) => q.fill(array, 0)));
    let state = 1;
    const below = (limit: number) => (state = (state * 48_271) % 2_147_483_647) % limit;
    for (let step = 0; step < 400; step++) {
      const [action, side, start, n, by] = [
        below(10),
        below(2),
        below(2) * 64,
        [300, 500][below(2)],
        below(2),
      ];
      const pair = <A extends { subarray(start: number): A }>(arrays: A[]) =>
        [arrays[side].subarray(start), arrays[1 - side]] as const;
      const [[to, from], [hostTo, hostFrom]] = [pair(actual), pair(expected)];
      if (action === 0) {
        q.fill(to.subarray(0, 9), step);
        hostTo.fill(step, 0, 9);
        continue;
      }
      for (let repeats = 1 + below(4); repeats > 0; repeats--) {
        q.parallelFor(n, action === 1 ? flipKernel.with(to) : mixKernel.with(to, from, by));
        for (let i = 0; i < n; i++) (action === 1 ? flip : mix)(i, hostTo, hostFrom, by);
      }
    }
    const results = expected.map(() => new Int32Array(600));
    await Promise.all(results.map((result, k) => q.copy(actual[k], result)));
    expect(results).toEqual(expected);
  });

  test('a repeated launch of more arrays than bindings sees its own results', async () => {
    await using q = new sycl.Queue({ device, inOrder: true });
    const buffers = Array.from({ length: 70 }, () => new sycl.Buffer(Int32Array, 1));
    const launch = () => q.singleTask(() => buffers.forEach((buffer, k) => (buffer[0] += k)));
    await launch();
    for (let k = 0; k < 9; k++) launch();
    const results = await Promise.all(buffers.map(async (buffer) => (await buffer.read())[0]));
    expect(results).toEqual(buffers.map((_, k) => 10 * k));
  });
});
