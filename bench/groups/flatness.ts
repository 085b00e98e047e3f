// Whether a submission costs more, or leaves more behind, as a program goes on and holds more buffers.
import assert from 'node:assert';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as sycl from 'tsycl';
import type { Group, Row } from '../group';

/** The program waits this often, so that a device which is slower than the host is not left behind. */
const COMMANDS_PER_WAIT = 10_000;
/** What counts as flat. */
const TARGET = { ratio: 0.75 };

const count = sycl.kernel((counter: sycl.Array1) => void counter[0]++);

export const group: Group = { backends: ['cuda'], measure };

interface Cost {
  readonly microseconds: number;
  /** Of the heap, while the queue and the buffers are still there. */
  readonly megabytes: number;
}

async function measure(device: sycl.Device): Promise<Row[]> {
  await submit(device, 50_000, 10);
  const [few, many] = [await submit(device, 1e4, 10), await submit(device, 1e6, 10)];
  const crowded = await submit(device, 1e5, 10_000);
  const row = (name: string, unit: string, tsycl: number, against: string, value: number): Row => ({
    name,
    unit,
    tsycl,
    peer: { name: against, value },
    target: TARGET,
  });
  return [
    row('submission, 10^6 commands', 'µs', many.microseconds, '10^4 commands', few.microseconds),
    row('heap after 10^6 commands', 'MB', many.megabytes, '10^4 commands', few.megabytes),
    row('submission, 10,000 buffers', 'µs', crowded.microseconds, '10 buffers', many.microseconds),
  ];
}

/** The queue is out of order, so that each launch is a command of its own with all its bookkeeping. */
async function submit(device: sycl.Device, commands: number, buffers: number): Promise<Cost> {
  await using q = new sycl.Queue({ device });
  const counters = Array.from({ length: buffers }, () => new sycl.Buffer(Int32Array, 1));
  for (const counter of counters) q.singleTask(count.with(counter));
  await q.wait();
  const start = performance.now();
  for (let k = 1; k <= commands; k++) {
    q.singleTask(count.with(counters[k % buffers]));
    if (k % COMMANDS_PER_WAIT === 0) await q.wait();
  }
  const microseconds = ((performance.now() - start) * 1000) / commands;
  const megabytes = liveHeapBytes() / 1e6;
  for (const counter of counters) {
    assert.strictEqual((await counter.read())[0], 1 + commands / buffers, 'launches were lost');
    await counter.dispose();
  }
  return { microseconds, megabytes };
}

function liveHeapBytes(): number {
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
  return process.memoryUsage().heapUsed;
}
