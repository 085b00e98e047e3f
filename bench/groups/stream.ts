// BabelStream, against CUDA C++ and OpenMP.
import assert from 'node:assert';
import { setTimeout } from 'node:timers/promises';
import { load } from 'koffi';
import * as sycl from 'tsycl';
import { NVCC } from '../data';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { medianSeconds } from '../timing';

const n = 2 ** 28;
const scalar = 0.4;
const GPU_METHOD = { launches: 100, batches: 5 };
const CPU_TURNS = 40;
/** OpenMP's threads spin for a while after a loop. */
const PAUSE_MS = 20;

/** How many arrays each operation moves through memory. */
const ARRAYS_MOVED = { copy: 2, mul: 2, add: 3, triad: 3, dot: 2 };
type Name = keyof typeof ARRAYS_MOVED;
const NAMES = Object.keys(ARRAYS_MOVED) as Name[];

export const group: Group = {
  backends: ['cuda', 'cpu'],
  measure: (device) => (device.backend === 'cuda' ? againstCuda(device) : againstOpenMp(device)),
};

/** BabelStream's five operations, as ordinary closures with bounds checks on. */
function babelStream(q: sycl.Queue, [a, b, c, total]: sycl.Array1[]) {
  const reduction = sycl.reduction(total, 'plus', { initializeToIdentity: true });
  return {
    initialize: () => q.parallelFor(n, (i) => ([a[i], b[i], c[i]] = [initial(i), 0, 0])),
    copy: () => q.parallelFor(n, (i) => (c[i] = a[i])),
    mul: () => q.parallelFor(n, (i) => (b[i] = scalar * c[i])),
    add: () => q.parallelFor(n, (i) => (c[i] = a[i] + b[i])),
    triad: () => q.parallelFor(n, (i) => (a[i] = b[i] + scalar * c[i])),
    dot: () => q.parallelFor(n, reduction, (i, sum) => sum.combine(a[i] * b[i])),
  };
}

async function againstCuda(device: sycl.Device): Promise<Row[]> {
  using peer = await Peer.build(NVCC, 'stream.cu');
  const theirs = peer.run(n, GPU_METHOD.launches, GPU_METHOD.batches);
  await using q = new sycl.Queue({ device, inOrder: true });
  const buffers = [n, n, n, 1].map((length) => new sycl.Buffer(Float32Array, length));
  const ours = babelStream(q, buffers);
  const rows: Row[] = [];
  ours.initialize();
  for (const name of NAMES) {
    const seconds = await medianSeconds(q, GPU_METHOD, ours[name]);
    const against = (peer: string, key: string, ratio: number) =>
      rows.push(row(name, seconds, peer, theirs[key], ratio));
    if (name === 'dot') {
      against('CUB', name, 0.9);
    } else {
      against('CUDA C++, float4', name, 0.97);
      against('CUDA C++, one element a thread', `${name}.plain`, 0.95);
    }
  }
  const [sum] = await buffers[3].read();
  check(await buffers[0].read(), sum);
  assert.ok(Math.abs(theirs.sum / sum - 1) < 1e-4, "the peer's result differs");
  for (const buffer of buffers) await buffer.dispose();
  return rows;
}

/**
 * On a shared machine, the speed of memory changes from second to second and from one allocation to
 * the next. So the two sides take turns at each launch, on the same arrays.
 */
async function againstOpenMp(device: sycl.Device): Promise<Row[]> {
  await using q = new sycl.Queue({ device, inOrder: true });
  const arrays = [n, n, n, 1].map((length) => sycl.mallocShared(Float32Array, length, q));
  const [ours, theirs] = [babelStream(q, arrays), await loadOpenMp(arrays)];
  for (const side of [ours, theirs]) {
    await ours.initialize();
    for (const name of NAMES) await side[name]();
    check(arrays[0], arrays[3][0]);
  }
  const rows: Row[] = [];
  for (const name of NAMES) {
    const seconds = [0, 0];
    for (let turn = 0; turn < 2 * CPU_TURNS; turn++) {
      await setTimeout(PAUSE_MS);
      const start = performance.now();
      await [ours, theirs][turn % 2][name]();
      seconds[turn % 2] += (performance.now() - start) / 1000 / CPU_TURNS;
    }
    rows.push(row(name, seconds[0], 'OpenMP', seconds[1], 0.9));
  }
  for (const array of arrays) sycl.free(array);
  return rows;
}

async function loadOpenMp([a, b, c, total]: Float32Array[]): Promise<Record<Name, () => unknown>> {
  // It is never unloaded, because OpenMP's threads outlive the loops.
  using peer = await Peer.build(
    'gcc -O3 -march=native -fopenmp -shared -fPIC -Wl,-z,nodelete',
    'stream.c',
  );
  const library = load(peer.program);
  const bind = (name: Name, result: string, ...arrays: Float32Array[]) => {
    const loop = library.func(name, result, ['long', ...arrays.map(() => 'float *')]);
    return () => loop(n, ...arrays) as number;
  };
  const dot = bind('dot', 'double', a, b);
  return {
    copy: bind('copy', 'void', a, c),
    mul: bind('mul', 'void', b, c),
    add: bind('add', 'void', a, b, c),
    triad: bind('triad', 'void', a, b, c),
    dot: () => (total[0] = dot()),
  };
}

function row(name: Name, ours: number, peerName: string, theirs: number, ratio: number): Row {
  const gigabytes = (ARRAYS_MOVED[name] * 4 * n) / 1e9;
  const peer = { name: peerName, value: gigabytes / theirs };
  return { name, unit: 'GB/s', tsycl: gigabytes / ours, peer, target: { ratio } };
}

/** Pseudo-random numbers below 1. */
function initial(i: number): number {
  return (Math.imul(i, 2654435761) >>> 8) / 16777216;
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
