import * as sycl from 'tsycl';

/** The backends that execute kernels, and whether CI installs what each needs. */
const BACKENDS = { reference: true, cpu: true, opencl: true, webgpu: true, cuda: false };

/** Defines tests for a backend's device, a GPU if it has one, or a visible skip with the reason. */
export function describeBackend(backend: string, define: (device: sycl.Device) => void) {
  describe(`on ${backend}`, () => {
    let device: sycl.Device;
    try {
      sycl.configure({ deviceSelector: backend });
      const devices = sycl.getDevices();
      device = devices.find((each) => each.has('gpu')) ?? devices[0];
    } catch (error) {
      if (process.env.CI && BACKENDS[backend]) throw error;
      const lines = (error as Error).message.split('\n').map((line) => line.trim());
      const reason = lines.find((line) => line.startsWith(`${backend}:`)) ?? lines[0];
      process.stderr.write(`Skipping tests on ${reason}\n`);
      return test.skip(`needs a device (${reason})`, () => {});
    } finally {
      sycl.configure({ deviceSelector: undefined });
    }
    define(device);
  });
}

export function describeEachBackend(define: (device: sycl.Device) => void) {
  for (const backend of Object.keys(BACKENDS)) describeBackend(backend, define);
}
