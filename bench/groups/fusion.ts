// Five chained element-wise kernels in a graph, with fusion and without.
import assert from 'node:assert';
import * as sycl from 'tsycl';
import type { Group, Row } from '../group';
import { medianSeconds } from '../timing';

const ELEMENTS = 2 ** 26;
const METHOD = { launches: 5, batches: 5 };

export const group: Group = { backends: ['cuda', 'cpu'], measure };

async function measure(device: sycl.Device): Promise<Row[]> {
  const n = ELEMENTS;
  await using q = new sycl.Queue({ device, inOrder: true });
  await using x = new sycl.Buffer(Float32Array, n);
  await using y = new sycl.Buffer(Float32Array, n);
  q.parallelFor(n, (i) => (x[i] = (Math.imul(i, 2654435761) >>> 8) / 16777216));

  const chain = new sycl.CommandGraph(q);
  chain.beginRecording(q);
  q.parallelFor(n, (i) => (y[i] = 1.7 * x[i]));
  q.parallelFor(n, (i) => (y[i] -= 0.3));
  q.parallelFor(n, (i) => (y[i] = Math.abs(y[i])));
  q.parallelFor(n, (i) => (y[i] *= y[i]));
  q.parallelFor(n, (i) => (y[i] += x[i]));
  chain.endRecording();

  async function time(fusion: boolean): Promise<[milliseconds: number, result: Float32Array]> {
    const graph = chain.finalize({ fusion });
    await q.fill(y, 0);
    return [1000 * (await medianSeconds(q, METHOD, () => q.graph(graph))), await y.read()];
  }
  const [apart, expected] = await time(false);
  const [fused, actual] = await time(true);
  const [input, { fround }] = [await x.read(), Math];
  for (let i = 0; i < n; i++) {
    const difference = fround(fround(fround(1.7) * input[i]) - fround(0.3));
    const exact = fround(fround(difference * difference) + input[i]);
    if (expected[i] !== exact || actual[i] !== exact) {
      assert.fail(`y[${i}] is ${expected[i]} unfused and ${actual[i]} fused, not ${exact}`);
    }
  }
  const peer = { name: 'the same five, unfused', value: apart };
  return [{ name: 'five chained kernels', unit: 'ms', tsycl: fused, peer, target: { ratio: 2 } }];
}
