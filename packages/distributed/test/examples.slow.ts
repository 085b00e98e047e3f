import * as sycl from 'tsycl';
import { conjugateGradient } from '../../../examples/conjugate-gradient';
import { heat } from '../../../examples/heat';
import { nBody } from '../../../examples/n-body';
import * as support from '../../../examples/support';
import { describeBackend } from '../../../test/support/devices';

const checks = jest.spyOn(support, 'checkClose');

/** What the example computed, which it has also checked by its own means. */
async function answerOf(example: (q: sycl.Queue) => Promise<string>, q: sycl.Queue) {
  await example(q);
  return Array.from(checks.mock.lastCall![1]);
}

function testExamples(devices: sycl.Device[]) {
  const both = (example: (q: sycl.Queue) => Promise<string>) =>
    answerOf(example, new sycl.Queue({ device: devices[0] })).then(async (single) => {
      const q = new sycl.DistributedQueue({ devices, weights: [3, 2] });
      const split = await answerOf(example, q);
      expect(q.counters().map(({ receivedBytes }) => receivedBytes > 0)).toEqual([true, true]);
      return [split, single];
    });

  test('the heat stencil has the bits of a single device', async () => {
    const [split, single] = await both((q) => heat(q, 61, 20));
    expect(split).toEqual(single);
  });

  test('n-body has the answer of a single device', async () => {
    const [split, single] = await both((q) => nBody(q, 101, 4));
    expect(support.checkClose('Coordinate', split, single, 1e-6)).toBeLessThan(1e-6);
  });

  test('conjugate gradient has the answer of a single device', async () => {
    const [split, single] = await both((q) => conjugateGradient(q, 12));
    expect(support.checkClose('Unknown', split, single, 1e-9)).toBeLessThan(1e-9);
  });
}

describeBackend('opencl', (device) => {
  // The tests' settings give PoCL two devices. With any other driver, one serves twice.
  const devices = device.platform.getDevices();
  testExamples([device, devices.find((other) => other !== device) ?? device]);
});

describeBackend('cuda', (gpu) => {
  describeBackend('cpu', (cpu) => testExamples([gpu, cpu]));
});
