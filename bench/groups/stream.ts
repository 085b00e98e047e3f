// BabelStream, against CUDA C++ and OpenMP.
import assert from 'node:assert';
import * as sycl from 'tsycl';
import { NVCC } from '../data';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { medianSeconds, type Method } from '../timing';

const ELEMENTS = 2 ** 28;

/** The two sides take turns for some rounds, so that a slow spell does not fall on one of them. */
const PEERS = new Map([
  [
    'cuda',
    { name: 'CUDA C++, float4', command: NVCC, source: 'stream.cu', launches: 100, rounds: 1 },
  ],
  [
    'cpu',
    {
      name: 'OpenMP',
      command: 'gcc -O3 -march=native -fopenmp',
      source: 'stream.c',
      launches: 2,
      rounds: 5,
    },
  ],
]);

/** How many arrays each operation moves through memory. */
const OPERATIONS = { copy: 2, mul: 2, add: 3, triad: 3, dot: 2 };

/** Median seconds for one launch of each operation, and the dot product. */
type Timings = Record<string, number>;

export const group: Group = { backends: [...PEERS.keys()], measure };

async function measure(device: sycl.Device): Promise<Row[]> {
  const { name: peerName, command, source, launches, rounds } = PEERS.get(device.backend)!;
  const method = { launches, batches: 5 };
  using peer = await Peer.build(command, source);
  const [ours, theirs]: Timings[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    theirs.push(peer.run(ELEMENTS, method.launches, method.batches));
    ours.push(await timeBabelStream(device, method));
    assert.ok(
      Math.abs(theirs[round].sum / ours[round].sum - 1) < 1e-4,
      "the peer's result differs",
    );
  }
  return Object.entries(OPERATIONS).flatMap(([name, arrays]): Row[] => {
    const rate = (side: Timings[], key: string): number =>
      (arrays * 4 * ELEMENTS) / Math.min(...side.map((round) => round[key])) / 1e9;
    const row = { name, unit: 'GB/s', tsycl: rate(ours, name) };
    const peer = { name: peerName, value: rate(theirs, name) };
    if (device.backend !== 'cuda') return [{ ...row, peer }];
    if (name === 'dot') return [{ ...row, peer: { ...peer, name: 'CUB' } }];
    const plain = { name: 'CUDA C++, one element a thread', value: rate(theirs, `${name}.plain`) };
    return [
      { ...row, peer, target: { ratio: 0.97 } },
      { ...row, peer: plain },
    ];
  });
}

const scalar = 0.4;

/** Pseudo-random numbers below 1. */
function initial(i: number): number {
  return (Math.imul(i, 2654435761) >>> 8) / 16777216;
}

/** BabelStream's five operations, as ordinary closures with bounds checks on. */
async function timeBabelStream(device: sycl.Device, method: Method): Promise<Timings> {
  const n = ELEMENTS;
  await using q = new sycl.Queue({ device, inOrder: true });
  await using a = new sycl.Buffer(Float32Array, n);
  await using b = new sycl.Buffer(Float32Array, n);
  await using c = new sycl.Buffer(Float32Array, n);
  await using total = new sycl.Buffer(Float32Array, 1);
  const reduction = sycl.reduction(total, 'plus', { initializeToIdentity: true });
  const time = (launch: () => sycl.Event): Promise<number> => medianSeconds(q, method, launch);

  q.parallelFor(n, (i) => (a[i] = initial(i)));
  const timings = {
    copy: await time(() => q.parallelFor(n, (i) => (c[i] = a[i]))),
    mul: await time(() => q.parallelFor(n, (i) => (b[i] = scalar * c[i]))),
    add: await time(() => q.parallelFor(n, (i) => (c[i] = a[i] + b[i]))),
    triad: await time(() => q.parallelFor(n, (i) => (a[i] = b[i] + scalar * c[i]))),
    dot: await time(() => q.parallelFor(n, reduction, (i, sum) => sum.combine(a[i] * b[i]))),
    sum: (await total.read())[0],
  };
  check(await a.read(), timings.sum);
  return timings;
}

/** Every operation feeds `a` or the sum, so these two show a fault in any of them. */
function check(a: Float32Array, sum: number): void {
  let expectedSum = 0;
  for (let i = 0; i < a.length; i++) {
    const b = scalar * initial(i);
    const expected = b + scalar * (initial(i) + b);
    if (!(Math.abs(a[i] - expected) < 1e-6)) assert.fail(`a[${i}] is ${a[i]}, not ${expected}`);
    expectedSum += expected * b;
  }
  assert.ok(
    Math.abs(sum / expectedSum - 1) < 1e-5,
    `the dot product is ${sum}, not ${expectedSum}`,
  );
}
