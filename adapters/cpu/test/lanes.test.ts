import * as sycl from 'tsycl';
import { describeBackend } from '../../../test/support/devices';
import { describeLanes } from './describe-lanes';

describeLanes(process.env.CC ?? 'cc');

describeBackend('cpu', (device) => {
  const n = 4096;
  const [a, out, counter] = [new Float32Array(n), new Float32Array(n), new Int32Array(1)];
  const sourceOf = (kernel: (i: number) => unknown, range = n): string =>
    sycl.explain(kernel, { device, range }).source.split('struct args')[1];

  test('a loop that all running items share needs no mask and no gather', () => {
    const source = sourceOf((i) => {
      if (a[i] < 0) return;
      let sum = 0;
      for (let j = 0; j < n; j++) sum += a[j] * a[i];
      out[i] = sum;
    });
    expect(source).toMatch('lanes_fuse_f32');
    expect(source).not.toMatch(/lanes_(select|gather|scatter)/);
  });

  test('items that wait for each other, or walk memory apart, stay scalar', () => {
    const locking = sourceOf((i) => {
      while (sycl.atomic.exchange(counter, 0, 1) === 1) out[i] = Math.exp(a[i]);
      sycl.atomic.store(counter, 0, 0);
    });
    const strided = sourceOf((i) => {
      for (let k = 0; k < 64; k++) out[i * 64 + k] = a[i * 64 + k];
    }, n / 64);
    expect(locking + strided).not.toMatch('LANES');
  });

  test('an unknown TSYCL_VECTORIZE is refused', () => {
    process.env.TSYCL_VECTORIZE = 'yes';
    expect(() => sourceOf((i) => (out[i] = 2))).toThrow(/"yes".*auto, always or never/s);
    delete process.env.TSYCL_VECTORIZE;
  });
});
