import * as sycl from 'tsycl';
import { describeEachBackend } from '../../test/support/devices';
import { check } from '../check';
import { generate, kernelSource } from '../generator/program';

process.env.TSYCL_CHECKS = 'largeIntegers=off,seed=1';

describeEachBackend((device) => {
  // A native build costs ten times what the reference device takes.
  const count = device.backend === 'reference' ? 90 : 6;

  test(`${count} random kernels agree with plain JavaScript`, async () => {
    const queue = new sycl.Queue({ device });
    for (let seed = 1; seed <= count; seed++) {
      expect({ seed, failure: await check(queue, generate(seed, device.has('fp64'))) }).toEqual({
        seed,
      });
    }
  });

  if (device.backend !== 'reference') return;

  test('a kernel that differs from its oracle, or is refused, fails', async () => {
    const queue = new sycl.Queue({ device });
    const program = generate(1);
    const checkWith = (value: string): Promise<unknown> =>
      check(queue, program, kernelSource(program).replace('] = 1;', `] = ${value};`));
    expect(await checkWith('1 + 1e-14')).toMatchObject({ kind: 'mismatch' });
    expect(await checkWith('Math.random()')).toMatchObject({
      detail: expect.stringContaining('Math.random'),
    });
  });
});
