// Four classic kernels, against the same algorithms in CUDA C++, with exact and with fast maths.
import * as sycl from 'tsycl';
import { checkSamples, elementOfProduct, NVCC, randomReals } from '../data';
import type { Group, Row } from '../group';
import { Peer } from '../peer';
import { randomReal } from '../random';
import { tiledProductOf } from '../tiled-product';
import { medianSeconds } from '../timing';

const BODIES = 2 ** 16;
const SIDE = 8192;
const ORDER = 2048;
const OPTIONS = 2 ** 26;
const METHOD = { launches: 25, batches: 5 };
const BODY_TILE = 256;
const TILE = 32;

type Array1 = sycl.Array1;

/** Each body is four numbers: its position and its mass. */
function nBody(item: sycl.NdItem, bodies: Array1, pulls: Array1, tile: Array1): void {
  const i = item.globalId();
  const own = sycl.vec3(bodies[4 * i], bodies[4 * i + 1], bodies[4 * i + 2]);
  const pull = sycl.vec3(0, 0, 0);
  for (let start = 0; start < item.globalRange(); start += BODY_TILE) {
    const slot = 4 * item.localId();
    for (let k = 0; k < 4; k++) tile[slot + k] = bodies[4 * start + slot + k];
    item.barrier();
    for (let j = 0; j < BODY_TILE; j++) {
      attract(pull, own, (k) => tile[4 * j + k]);
    }
    item.barrier();
  }
  [pull.x, pull.y, pull.z, 0].forEach((value, k) => (pulls[4 * i + k] = value));
}

function attract(pull: sycl.Vec3, own: sycl.Vec3, other: (k: number) => number): void {
  const [x, y, z, mass] = [0, 1, 2, 3].map(other);
  const [dx, dy, dz] = [x - own.x, y - own.y, z - own.z];
  const inverse = 1 / Math.sqrt(0.01 + dx * dx + dy * dy + dz * dz);
  const scale = mass * inverse * inverse * inverse;
  pull.x += dx * scale;
  pull.y += dy * scale;
  pull.z += dz * scale;
}

function exactPull(at: number): number {
  const [x, y, z] = [0, 1, 2].map((k) => randomReal(1, (at & ~3) + k));
  const pull = sycl.vec3(0, 0, 0);
  for (let j = 0; j < BODIES; j++) attract(pull, { x, y, z }, (k) => randomReal(1, 4 * j + k));
  return [pull.x, pull.y, pull.z, 0][at & 3];
}

function average(from: (at: number) => number, at: number, n: number): number {
  return 0.2 * (from(at) + from(at - 1) + from(at + 1) + from(at - n) + from(at + n));
}

function stencil([y, x]: [number, number], n: number, from: Array1, to: Array1): void {
  const at = (y + 1) * n + x + 1;
  to[at] = average((k) => from[k], at, n);
}

function exactAverage(at: number): number {
  const inside = [Math.floor(at / SIDE), at % SIDE].every((k) => k > 0 && k < SIDE - 1);
  return inside ? average((k) => randomReal(1, k), at, SIDE) : 0;
}

/** Abramowitz and Stegun's approximation 26.2.17. */
function normalCdf(d: number): number {
  const k = 1 / (1 + 0.2316419 * Math.abs(d));
  const series =
    k *
    (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const tail = 0.3989422804 * Math.exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

function price(u: number, v: number, w: number): { call: number; put: number } {
  const [rate, volatility] = [0.02, 0.3];
  const [spot, strike, years] = [5 + 25 * u, 1 + 99 * v, 0.25 + 9.75 * w];
  const spread = volatility * Math.sqrt(years);
  const d = (Math.log(spot / strike) + (rate + 0.5 * volatility * volatility) * years) / spread;
  const [first, second] = [normalCdf(d), normalCdf(d - spread)];
  const discounted = strike * Math.exp(-rate * years);
  return {
    call: spot * first - discounted * second,
    put: discounted * (1 - second) - spot * (1 - first),
  };
}

function blackScholes(i: number, [u, v, w]: Array1[], calls: Array1, puts: Array1): void {
  const { call, put } = price(u[i], v[i], w[i]);
  calls[i] = call;
  puts[i] = put;
}

export const group: Group = {
  backends: ['cuda'],
  async measure(device) {
    const peers = await Promise.all([
      Peer.build(NVCC, 'kernels.cu'),
      Peer.build(`${NVCC} --use_fast_math`, 'kernels-fast.cu'),
    ]);
    using exact = peers[0];
    using fast = peers[1];
    return [...(await compare(device, exact, false)), ...(await compare(device, fast, true))];
  },
};

async function compare(device: sycl.Device, peer: Peer, fastMath: boolean): Promise<Row[]> {
  const theirs = peer.run(BODIES, SIDE, ORDER, OPTIONS, METHOD.launches, METHOD.batches);
  await using q = new sycl.Queue({ device, inOrder: true });
  await using u = randomReals(q, OPTIONS, 1);
  await using v = randomReals(q, OPTIONS, 2);
  await using w = randomReals(q, OPTIONS, 3);
  await using calls = new sycl.Buffer(Float32Array, OPTIONS);
  const rows: Row[] = [];

  async function time<P extends unknown[]>(
    name: string,
    fn: (...parameters: P) => void,
    results: number,
    expected: (at: number) => number,
    launch: (h: sycl.Handler, kernel: sycl.Kernel<P>, result: Array1) => void,
  ): Promise<void> {
    await using result = new sycl.Buffer(Float32Array, results);
    const kernel = sycl.kernel(fn, { fastMath });
    const seconds = await medianSeconds(q, METHOD, () =>
      q.submit((h) => launch(h, kernel, result)),
    );
    await checkSamples(fn.name, result, theirs, expected);
    const ways = Object.keys(theirs).filter((key) => key.split('#')[0] === fn.name);
    rows.push({
      name: fastMath ? `${name}, fast maths` : name,
      unit: 'ms',
      tsycl: seconds * 1000,
      peer: { name: 'CUDA C++', value: Math.min(...ways.map((key) => theirs[key])) * 1000 },
      target: { ratio: 0.95 },
    });
  }

  await time('n-body', nBody, 4 * BODIES, exactPull, (h, kernel, pulls) => {
    const tile = h.localAccessor(Float32Array, 4 * BODY_TILE);
    h.parallelFor(sycl.ndRange(BODIES, BODY_TILE), kernel.with(u, pulls, tile));
  });
  const exactPut = (i: number) => price(randomReal(1, i), randomReal(2, i), randomReal(3, i)).put;
  await time('Black-Scholes', blackScholes, OPTIONS, exactPut, (h, kernel, puts) =>
    h.parallelFor(OPTIONS, kernel.with([u, v, w], calls, puts)),
  );
  // The others have no operation that fast maths changes.
  if (fastMath) return rows;
  await time('stencil', stencil, SIDE ** 2, exactAverage, (h, kernel, to) =>
    h.parallelFor([SIDE - 2, SIDE - 2], kernel.with(SIDE, u, to)),
  );
  const exactProduct = (at: number) => elementOfProduct(ORDER, at);
  const tiledProduct = tiledProductOf(TILE);
  await time('tiled matrix product', tiledProduct, ORDER ** 2, exactProduct, (h, kernel, c) => {
    const [left, right] = [0, 1].map(() => h.localAccessor(Float32Array, [TILE, TILE]));
    h.parallelFor(sycl.ndRange([ORDER, ORDER], [TILE, TILE]), kernel.with([u, v, c], left, right));
  });
  return rows;
}
