// Against hand-written WGSL, TypeGPU and gpu.js, all on Dawn.
import assert from 'node:assert';
import { chmodSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import * as sycl from 'tsycl';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { medianSeconds, type Method } from '../timing';

/** The last two are measured only where they are installed. */
const PEERS = { 'hand-written WGSL': 'wgsl.mjs', TypeGPU: 'typegpu.mjs', 'gpu.js': 'gpu-js.mjs' };
const SMALL_LAUNCHES = 2000;
const tile = 16;

/** Seconds for each kind of work, and under `…Result` the last number that it gave. */
type Timings = Record<string, number>;

export const group: Group = { backends: ['webgpu'], measure };

async function measure(device: sycl.Device): Promise<Row[]> {
  const [n, order, launches] = device.has('gpu') ? [2 ** 26, 2048, 500] : [2 ** 20, 128, 20];
  const method = { launches, batches: 5 };
  const works = [
    {
      key: 'triad',
      name: 'triad',
      unit: 'GB/s',
      of: (seconds: number) => (12 * n) / seconds / 1e9,
    },
    {
      key: 'dot',
      name: 'reduction',
      unit: 'GB/s',
      of: (seconds: number) => (8 * n) / seconds / 1e9,
    },
    {
      key: 'product',
      name: 'tiled product',
      unit: 'GFLOP/s',
      of: (seconds: number) => (2 * order ** 3) / seconds / 1e9,
    },
    { key: 'launch', name: 'launch', unit: 'µs', of: (seconds: number) => seconds * 1e6 },
  ];
  const ours = await timeTsycl(device, n, order, method);
  const dawn = pathToFileURL(require.resolve('webgpu')).href;
  const rows: Row[] = [];
  for (const [peerName, source] of Object.entries(PEERS)) {
    const isBaseline = rows.length === 0;
    using peer = await Peer.build(bundle, source).catch((error: Error) => {
      if (isBaseline || !/Could not resolve|Cannot find/.test(error.message)) throw error;
      console.log(`${peerName} is not installed.`);
      return undefined;
    });
    const theirs: Timings = peer?.run(dawn, n, order, launches, method.batches) ?? {};
    for (const { key, name, unit, of } of works.filter(({ key }) => key in theirs)) {
      const [a, b] = [ours, theirs].map((side) => side[`${key}Result`]);
      assert.ok(Math.abs(a / b - 1) < 1e-4, `${name} gives ${a}, and ${b} with ${peerName}`);
      const target = isBaseline ? { ratio: key === 'launch' ? 1 : 0.95 } : undefined;
      rows.push({
        name,
        unit,
        tsycl: of(ours[key]),
        peer: { name: peerName, value: of(theirs[key]) },
        target,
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

function input(i: number, step: number): number {
  return (Math.imul(i, step) & 1023) / 1024;
}

const increment = sycl.kernel((counter: sycl.Array1) => void (counter[0] += 1));

const triad = sycl.kernel(
  (i: number, to: sycl.Array1, a: sycl.Array1, b: sycl.Array1) => void (to[i] = a[i] + 0.4 * b[i]),
);
const dot = sycl.kernel((i: number, sum: sycl.Reducer, a: sycl.Array1, b: sycl.Array1) =>
  sum.combine(a[i] * b[i]),
);

/** With bounds checks on. The short kernels are named, since reading a closure takes as long as they run. */
async function timeTsycl(
  device: sycl.Device,
  n: number,
  order: number,
  method: Method,
): Promise<Timings> {
  await using q = new sycl.Queue({ device, inOrder: true });
  await using a = new sycl.Buffer(Float32Array, n);
  await using b = new sycl.Buffer(Float32Array, n);
  await using stream = new sycl.Buffer(Float32Array, n);
  await using matrix = new sycl.Buffer(Float32Array, order * order);
  await using total = new sycl.Buffer(Float32Array, 1);
  await using counter = new sycl.Buffer(Float32Array, 1);
  const timings: Timings = {};
  async function time(
    key: string,
    result: typeof a,
    launch: () => unknown,
    launches = method.launches,
  ) {
    timings[key] = await medianSeconds(q, { ...method, launches }, launch);
    const last = new Float32Array(1);
    await q.singleTask(() => void (last[0] = result[result.length - 1]));
    timings[`${key}Result`] = last[0];
  }

  q.parallelFor(n, (i) => void ([a[i], b[i]] = [input(i, 3), input(i, 7)]));
  await time('triad', stream, () => q.parallelFor(n, triad.with(stream, a, b)));
  const reduction = sycl.reduction(total, 'plus', { initializeToIdentity: true });
  await time('dot', total, () => q.parallelFor(n, reduction, dot.with(a, b)));
  await time(
    'product',
    matrix,
    () =>
      q.submit((h) => {
        const left = h.localAccessor(Float32Array, [tile, tile]);
        const right = h.localAccessor(Float32Array, [tile, tile]);
        h.parallelFor(sycl.ndRange([order, order], [tile, tile]), (item) => {
          const [row, column] = [item.globalId(0), item.globalId(1)];
          const [y, x] = [item.localId(0), item.localId(1)];
          let sum = 0;
          for (let start = 0; start < order; start += 16) {
            left[y][x] = a[row * order + start + x];
            right[y][x] = b[(start + y) * order + column];
            item.barrier();
            for (let k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
            item.barrier();
          }
          matrix[row * order + column] = sum;
        });
      }),
    method.launches / 20,
  );
  await time('launch', counter, () => q.singleTask(increment.with(counter)), SMALL_LAUNCHES);
  return timings;
}
