import fc from 'fast-check';
import * as sycl from 'tsycl';
import { UrMock } from 'tsycl/mock';
import { programs, runProgram, type Driver } from './support/random-program';

const seed = Number(process.env.PROGRAM_SEED ?? 1);
const numRuns = Number(process.env.PROGRAM_RUNS ?? 200);
/** With no event ready for this many turns of the event loop, the program hangs. */
const IDLE_TURNS = 500;

function inRandomOrder(mock: UrMock, picks: Iterator<number>): Driver {
  const completeOne = async () => {
    const ready = mock.readyEvents();
    if (ready.length === 0) await new Promise(setImmediate);
    else await mock.complete(ready[picks.next().value % ready.length]);
    return ready.length > 0;
  };
  return {
    async completeSome(count) {
      while (count-- > 0) await completeOne();
    },
    async until(promise) {
      let settled = false;
      const stop = () => (settled = true);
      promise.then(stop, stop);
      await new Promise(setImmediate);
      for (let idle = 0; !settled; idle = (await completeOne()) ? 0 : idle + 1) {
        if (idle > IDLE_TURNS) throw new Error('The program hangs.');
      }
      return promise;
    },
  };
}

test('random programs match sequential execution, whatever order events complete in', async () => {
  const discrete = { memBaseAddrAlign: 32, globalMemSize: 2 ** 20 };
  using mock = new UrMock({
    execute: true,
    events: 'manual',
    platforms: [
      { devices: [discrete, discrete] },
      { devices: [{ ...discrete, aspects: { usmHostAllocations: false } }] },
      { devices: [{ ...discrete, hostUnifiedMemory: true }] },
    ],
  });
  const queues = sycl
    .getDevices()
    .flatMap((device) => [false, true].map((inOrder) => new sycl.Queue({ device, inOrder })));
  const picks = fc.infiniteStream(fc.noBias(fc.nat()));
  await fc.assert(
    fc.asyncProperty(programs, picks, async (steps, order) => {
      mock.clearLog();
      const { actual, expected } = await runProgram(steps, queues, inRandomOrder(mock, order));
      expect(actual).toEqual(expected);
    }),
    { seed, numRuns },
  );
  expect(mock.leaks()).toEqual([]);
});
