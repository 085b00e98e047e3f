// The cpu device against DPC++ on Intel's OpenCL runtime.
import assert from 'node:assert';
import { spawnSync } from 'node:child_process';
import * as sycl from 'tsycl';
import { WORKLOADS, type Workload } from '../cpu-kernels';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { medianSeconds } from '../timing';

const METHOD = { launches: 2, batches: 5 };
/** The two sides take turns, so that a slow spell of the machine does not fall on one of them. */
const ROUNDS = 3;
const SAMPLES = 1000;

export const group: Group = { backends: ['cpu'], measure };

async function measure(device: sycl.Device): Promise<Row[]> {
  const hasPeer = !spawnSync('icpx', ['--version']).error;
  if (!hasPeer) console.log('The comparison is skipped, because icpx is not on the PATH.');
  using peer = hasPeer ? await Peer.build('icpx -fsycl -O3 -w', 'cpu-kernels.cpp') : undefined;
  const best = Object.keys(WORKLOADS).map((name) => ({ name, ours: Infinity, theirs: Infinity }));
  for (let round = 0; round < ROUNDS; round++) {
    const printed = peer?.run(METHOD.launches, METHOD.batches);
    for (const each of best) {
      const { seconds, checksum } = await time(device, each.name);
      each.ours = Math.min(each.ours, seconds);
      if (!printed) continue;
      const agrees = Math.abs(printed[each.name] / checksum - 1) < 1e-3;
      assert.ok(
        agrees,
        `${each.name} sums to ${checksum}, and the peer's to ${printed[each.name]}`,
      );
      const shapes = Object.keys(printed).filter((key) => key.startsWith(`${each.name}.`));
      each.theirs = Math.min(each.theirs, ...shapes.map((key) => printed[key]));
    }
  }
  const rowOf = ({ name, ours, theirs }: (typeof best)[number], ratio: number): Row => ({
    name,
    unit: 'ms',
    tsycl: ours * 1000,
    ...(peer && { peer: { name: 'DPC++', value: theirs * 1000 }, target: { ratio } }),
  });
  const mean = (side: 'ours' | 'theirs'): number =>
    best.reduce((product, each) => product * each[side], 1) ** (1 / best.length);
  return [
    ...best.map((each) => rowOf(each, 0.7)),
    rowOf({ name: 'geometric mean', ours: mean('ours'), theirs: mean('theirs') }, 1),
  ];
}

async function time(device: sycl.Device, name: string) {
  await using q = new sycl.Queue({ device, inOrder: true });
  const arrays: Float32Array[] = [];
  try {
    const workload = WORKLOADS[name](q, (length, seed) => {
      const data = sycl.mallocShared(Float32Array, length, q);
      arrays.push(data);
      q.parallelFor(length, (i) => {
        data[i] = (Math.imul(i + seed, 2654435761) >>> 8) / 16777216;
      }).waitSync();
      return data;
    });
    const seconds = await medianSeconds(q, METHOD, workload.launch);
    return { seconds, checksum: check(name, workload) };
  } finally {
    for (const data of arrays) sycl.free(data);
  }
}

/** Compares a spread of elements with JavaScript, and gives the sum of all their sizes. */
function check(name: string, { output, expected, tolerance }: Workload): number {
  let [checksum, error, size] = [0, 0, 0];
  for (let at = 0; at < output.length; at++) checksum += Math.abs(output[at]);
  for (let k = 0; k < Math.min(SAMPLES, output.length); k++) {
    const at = (k * 2654435761) % output.length;
    const wanted = expected(at);
    error += Math.abs(output[at] - wanted);
    size += Math.abs(wanted);
  }
  assert.ok(error <= tolerance * size, `${name} is off by ${error / size} of its size`);
  return checksum;
}
