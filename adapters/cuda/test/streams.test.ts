import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';

describeBackend('cuda', (device) => {
  const spin = sycl.kernel((i: number, state: sycl.Array1) => {
    let x = state[i] + 1;
    for (let k = 0; k < 5_000_000; k++) x = Math.imul(x ^ (x >>> 15), 0x2c1b3c6d);
    state[i] = x;
  });

  async function profileTwo(inOrder: boolean, shareData: boolean) {
    const q = new sycl.Queue({ device, inOrder, profiling: true });
    const [a, b] = [0, 1].map(() => sycl.mallocDevice(Int32Array, 32, q));
    await Promise.all([a, b].map((state) => q.parallelFor(32, spin.with(state))));
    const events = [a, shareData ? a : b].map((state) => q.parallelFor(32, spin.with(state)));
    await q.wait();
    return events.map((event) => event.profile());
  }

  test('independent kernels overlap', async () => {
    const [first, second] = await profileTwo(false, false);
    expect(second.start).toBeLessThan(first.end);
    expect(first.start).toBeLessThan(second.end);
  });

  test.each([
    ['on an in-order queue', true, false],
    ['that write the same memory', false, true],
  ])('kernels %s do not', async (_, inOrder, shareData) => {
    const [first, second] = await profileTwo(inOrder, shareData);
    // Event times have a resolution of about a microsecond.
    expect(second.start).toBeGreaterThan(first.end - 2000);
  });

  test('a device that really runs out of memory says so, and goes on', async () => {
    const q = new sycl.Queue({ device });
    const bytes = Math.ceil(device.info.globalMemSize * 0.6);
    const first = sycl.mallocDevice(Uint8Array, bytes, q);
    expect(() => sycl.mallocDevice(Uint8Array, bytes, q)).toThrow(/out of memory/);
    const out = new Uint8Array(1);
    await q.fill(first.subarray(bytes - 1), 7);
    await q.copy(first.subarray(bytes - 1), out);
    sycl.free(first);
    expect(out[0]).toBe(7);
  });
});
