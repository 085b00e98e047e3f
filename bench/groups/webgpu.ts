// Against hand-written WGSL, TypeGPU and gpu.js, all on Dawn.
import { chmodSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import * as sycl from 'tsycl';
import { checkSamples, elementOfProduct, randomReals } from '../data';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { randomReal } from '../random';
import { tiledProductOf } from '../tiled-product';
import { medianSeconds } from '../timing';

/** The last two are measured only where they are installed. */
const PEERS = { 'hand-written WGSL': 'wgsl.mjs', TypeGPU: 'typegpu.mjs', 'gpu.js': 'gpu-js.mjs' };
const BATCHES = 5;
const SMALL_LAUNCHES = 2000;
const TILE = 16;

interface Work {
  /** The peers' name for it. */
  readonly key: string;
  readonly name: string;
  readonly unit: string;
  /** Bytes or operations in one launch. Without it, the figure is a time. */
  readonly amount?: number;
  readonly launches: number;
  readonly launch: () => unknown;
  readonly result: sycl.Buffer<Float32Array>;
  readonly expected: (at: number) => number;
  readonly tolerance?: number;
}

/** The kernels are named, since reading a closure takes as long as the short ones run. */
const triad = sycl.kernel(
  (i: number, to: sycl.Array1, a: sycl.Array1, b: sycl.Array1) => void (to[i] = a[i] + 0.4 * b[i]),
);
/** Terms of both signs keep the sum small, so that a missing or misplaced one shows. */
const dot = sycl.kernel((i: number, sum: sycl.Reducer, a: sycl.Array1, b: sycl.Array1) =>
  sum.combine(a[i] * (b[i] - 0.5)),
);
const product = sycl.kernel(tiledProductOf(TILE));
const increment = sycl.kernel((counter: sycl.Array1) => void (counter[0] += 1));

export const group: Group = { backends: ['webgpu'], measure };

async function measure(device: sycl.Device): Promise<Row[]> {
  const [n, order, launches] = device.has('gpu') ? [2 ** 26, 2048, 500] : [2 ** 20, 128, 20];
  await using q = new sycl.Queue({ device, inOrder: true });
  await using a = randomReals(q, n, 1);
  await using b = randomReals(q, n, 2);
  await using stream = new sycl.Buffer(Float32Array, n);
  await using matrix = new sycl.Buffer(Float32Array, order * order);
  await using total = new sycl.Buffer(Float32Array, 1);
  await using counter = new sycl.Buffer(Float32Array, 1);
  const reduction = sycl.reduction(total, 'plus', { initializeToIdentity: true });
  let exactDot = 0;
  for (let i = 0; i < n; i++) exactDot += randomReal(1, i) * (randomReal(2, i) - 0.5);
  const works: Work[] = [
    {
      key: 'triad',
      name: 'triad',
      unit: 'GB/s',
      amount: 12 * n,
      launches,
      launch: () => q.parallelFor(n, triad.with(stream, a, b)),
      result: stream,
      expected: (at) => randomReal(1, at) + 0.4 * randomReal(2, at),
    },
    {
      key: 'dot',
      name: 'reduction',
      unit: 'GB/s',
      amount: 8 * n,
      launches,
      launch: () => q.parallelFor(n, reduction, dot.with(a, b)),
      result: total,
      expected: () => exactDot,
    },
    {
      key: 'product',
      name: 'tiled product',
      unit: 'GFLOP/s',
      amount: 2 * order ** 3,
      launches: launches / 20,
      launch: () =>
        q.submit((h) => {
          const [left, right] = [0, 1].map(() => h.localAccessor(Float32Array, [TILE, TILE]));
          h.parallelFor(
            sycl.ndRange([order, order], [TILE, TILE]),
            product.with([a, b, matrix], left, right),
          );
        }),
      result: matrix,
      expected: (at) => elementOfProduct(order, at),
    },
    {
      key: 'launch',
      name: 'launch',
      unit: 'µs',
      launches: SMALL_LAUNCHES,
      launch: () => q.singleTask(increment.with(counter)),
      result: counter,
      expected: () => (BATCHES + 1) * SMALL_LAUNCHES,
      tolerance: 0,
    },
  ];
  const ours: Record<string, number> = {};
  for (const { key, launches, launch } of works)
    ours[key] = await medianSeconds(q, { launches, batches: BATCHES }, launch);

  const dawn = pathToFileURL(require.resolve('webgpu')).href;
  const rows: Row[] = [];
  for (const [peerName, source] of Object.entries(PEERS)) {
    const isBaseline = rows.length === 0;
    using peer = await Peer.build(bundle, source).catch((error: Error) => {
      if (isBaseline || !/Could not resolve|Cannot find/.test(error.message)) throw error;
      console.log(`${peerName} is not installed.`);
      return undefined;
    });
    const theirs = peer?.run(dawn, n, order, launches, BATCHES) ?? {};
    for (const { key, name, unit, amount, result, expected, tolerance } of works) {
      if (!isBaseline && !(key in theirs)) continue;
      await checkSamples(key, result, theirs, expected, tolerance);
      const figure = (seconds: number): number => (amount ? amount / seconds / 1e9 : seconds * 1e6);
      rows.push({
        name,
        unit,
        tsycl: figure(ours[key]),
        peer: { name: peerName, value: figure(theirs[key]) },
        target: isBaseline ? { ratio: amount ? 0.95 : 1 } : undefined,
      });
    }
  }
  return rows;
}

async function bundle(source: string, program: string): Promise<void> {
  const pluginName = 'unplugin-typegpu/esbuild';
  await build({
    entryPoints: [source],
    outfile: program,
    bundle: true,
    platform: 'node',
    external: ['gl'],
    banner: { js: '#!/usr/bin/env node' },
    plugins: source.endsWith(PEERS.TypeGPU) ? [require(pluginName).default()] : [],
    logLevel: 'silent',
  });
  chmodSync(program, 0o755);
}
