// Times BabelStream on each selected device that has a native peer. docs/performance.md has the method.
import assert from 'node:assert';
import * as sycl from 'tsycl';
import { OPERATIONS, timeBabelStream, type Operation, type Timings } from './babelstream';
import { Peer } from './peer';

const ELEMENTS = 2 ** 28;
/** The two sides take turns, so that a slow spell of the machine does not fall on one of them. */
const ROUNDS = 5;

const PEERS = new Map([
  ['cuda', { command: 'nvcc -O3 -arch=native', source: 'stream.cu', launches: 100 }],
  ['cpu', { command: 'gcc -O3 -march=native -fopenmp', source: 'stream.c', launches: 2 }],
]);

async function compare(device: sycl.Device): Promise<void> {
  const { command, source, launches } = PEERS.get(device.backend)!;
  const method = { elements: ELEMENTS, launches, batches: 5 };
  using peer = new Peer(command, source);
  const [ours, theirs]: Timings[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    theirs.push(peer.run(method.elements, method.launches, method.batches) as Timings);
    ours.push(await timeBabelStream(device, method));
    assert.ok(
      Math.abs(theirs[round].sum / ours[round].sum - 1) < 1e-4,
      "the peer's result differs",
    );
  }
  const rows = (Object.keys(OPERATIONS) as Operation[]).map((name) => {
    const [tsycl, native] = [ours, theirs].map(
      (rounds) =>
        (OPERATIONS[name] * 4 * ELEMENTS) / Math.min(...rounds.map((round) => round[name])) / 1e9,
    );
    const rounded = (value: number, digits: number): number => Number(value.toFixed(digits));
    return [
      name,
      {
        'tsycl GB/s': rounded(tsycl, 1),
        'peer GB/s': rounded(native, 1),
        ratio: rounded(tsycl / native, 3),
      },
    ];
  });
  console.log(
    `\n${device.name} (${device.backend}, ${device.info.maxComputeUnits} compute units) against ${command}`,
  );
  console.table(Object.fromEntries(rows));
}

async function main(): Promise<void> {
  const devices = sycl.getDevices().filter(({ backend }) => PEERS.has(backend));
  if (devices.length === 0)
    throw new Error(`The benchmark needs cuda or cpu.\n${sycl.explainDefaultDevice()}`);
  for (const device of devices) await compare(device);
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
