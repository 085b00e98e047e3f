import fc from 'fast-check';
import * as sycl from 'tsycl';
import { describeEachBackend } from './support/devices';
import { programs, runProgram, type Driver } from './support/random-program';

const seed = Number(process.env.PROGRAM_SEED ?? 1);
const numRuns = Number(process.env.PROGRAM_RUNS ?? 40);

const inTheirOwnTime: Driver = {
  async completeSome(count) {
    while (count-- > 0) await new Promise(setImmediate);
  },
  until: async (promise) => promise,
};

describeEachBackend((device) => {
  test('random programs match sequential execution, beside another device', async () => {
    sycl.configure({ deviceSelector: 'reference', checks: false });
    const [other] = sycl.getDevices();
    sycl.configure({ deviceSelector: undefined, checks: undefined });
    const devices = device.has('usmSharedAllocations') ? [device, other] : [other, device];
    // The programs' sub-buffers start anywhere, which only SYCL's rule forbids.
    for (const { info } of devices) Object.assign(info, { memBaseAddrAlign: 32 });
    const queues = devices.flatMap((device) =>
      [false, true].map((inOrder) => new sycl.Queue({ device, inOrder })),
    );
    await fc.assert(
      fc.asyncProperty(programs, async (steps) => {
        const { actual, expected } = await runProgram(steps, queues, inTheirOwnTime);
        expect(actual).toEqual(expected);
      }),
      { seed, numRuns },
    );
  });
});
