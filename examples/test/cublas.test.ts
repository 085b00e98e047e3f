import * as sycl from 'tsycl';
import { describeBackend } from '../../test/support/devices';
import { cublas } from '../cublas';

describeBackend('cuda', (device) => {
  test.each([37, 2048])('cuBLAS runs between two kernels, on matrices of side %i', async (n) => {
    expect(await cublas(new sycl.Queue({ device }), n)).toContain(`${n} × ${n}`);
  });
});

describeBackend('reference', (device) => {
  test('the cuBLAS example says what it needs', async () => {
    await expect(cublas(new sycl.Queue({ device }))).rejects.toThrow('needs the cuda backend');
  });
});
