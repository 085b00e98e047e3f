// tsycl/algorithms against CUB and cuBLAS.
import assert from 'node:assert';
import * as sycl from 'tsycl';
import { inclusiveScan, matmul, reduce, sort, transformReduce } from 'tsycl/algorithms';
import { checkSamples, elementOfProduct, NVCC, randomReals } from '../data';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { randomBits } from '../random';
import { medianSeconds } from '../timing';

/** Enough that V8 has optimised a short kernel's submission before the median batch. */
const METHOD = { launches: 100, batches: 41 };
const ORDER = 4096;

export const group: Group = {
  backends: ['cuda'],
  async measure(device) {
    const peers = await Promise.all([
      Peer.build(NVCC, 'cub.cu'),
      Peer.build(`${NVCC} -lcublas`, 'cublas.cu'),
    ]);
    using cub = peers[0];
    using cublas = peers[1];
    await using q = new sycl.Queue({ device, inOrder: true });
    return [
      ...(await againstCub(q, cub, 26)),
      ...(await againstCub(q, cub, 28)),
      await againstCublas(q, cublas),
    ];
  },
};

/** Changes if any element changes, or two trade places. */
function checksum(q: sycl.Queue, words: sycl.Array1): Promise<number> {
  return transformReduce(q, words, (word, i) => Math.imul(word, 2 * i + 1), { type: Uint32Array });
}

async function againstCub(q: sycl.Queue, peer: Peer, power: number): Promise<Row[]> {
  const n = 2 ** power;
  const theirs = peer.run(n, METHOD.launches, METHOD.batches);
  await using input = new sycl.Buffer(Uint32Array, n);
  await using output = new sycl.Buffer(Uint32Array, n);
  await using total = new sycl.Buffer(Uint32Array, 1);
  q.parallelFor(n, (i) => (input[i] = randomBits(1, i)));

  async function row(name: string, ratio: number, seconds: number, result: sycl.Array1) {
    assert.equal(
      await checksum(q, result),
      theirs[`${name}.checksum`],
      `${name} differs from CUB's`,
    );
    return {
      name: `${name}, 2^${power} u32`,
      unit: 'G elements/s',
      tsycl: n / seconds / 1e9,
      peer: { name: 'CUB', value: n / theirs[name] / 1e9 },
      target: { ratio },
    };
  }
  const unsort = () => q.copy(input, output);
  const singly = { ...METHOD, launches: 1, prepare: unsort };
  return [
    await row(
      'reduce',
      0.95,
      await medianSeconds(q, METHOD, () => reduce(q, input, { into: total })),
      total,
    ),
    await row(
      'scan',
      0.8,
      await medianSeconds(q, METHOD, () => inclusiveScan(q, input, output)),
      output,
    ),
    await row('sort', 0.6, await medianSeconds(q, singly, () => sort(q, output)), output),
  ];
}

async function againstCublas(q: sycl.Queue, peer: Peer): Promise<Row> {
  const method = { ...METHOD, launches: 5 };
  const theirs = peer.run(ORDER, method.launches, method.batches);
  await using a = randomReals(q, ORDER ** 2, 1);
  await using b = randomReals(q, ORDER ** 2, 2);
  await using c = new sycl.Buffer(Float32Array, ORDER ** 2);
  const sizes = { m: ORDER, n: ORDER, k: ORDER };
  const seconds = await medianSeconds(q, method, () => matmul(q, a, b, c, sizes));
  await checkSamples('product', c, theirs, (at) => elementOfProduct(ORDER, at));
  const rate = (time: number): number => (2 * ORDER ** 3) / time / 1e12;
  return {
    name: `matrix product, ${ORDER}² f32`,
    unit: 'TFLOP/s',
    tsycl: rate(seconds),
    peer: { name: 'cuBLAS', value: rate(theirs.product) },
    target: { ratio: 0.7 },
  };
}
