// Prices European options: plain typed arrays, and helpers that return an object.
import * as sycl from 'tsycl';
import { checkClose, noise, run } from './support';

const market = { rate: 0.05, volatility: 0.2 };

/** The normal distribution, to within 7.5e-8 (Abramowitz and Stegun, 26.2.17). */
function normalCdf(x: number): number {
  const t = 1 / (1 + 0.2316419 * Math.abs(x));
  let series = 0;
  for (const term of [1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153]) {
    series = (series + term) * t;
  }
  const tail = (series * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI);
  return x < 0 ? tail : 1 - tail;
}

function price(spot: number, strike: number, years: number): { call: number; put: number } {
  const { rate, volatility } = market;
  const spread = volatility * Math.sqrt(years);
  const d1 = (Math.log(spot / strike) + rate * years) / spread + spread / 2;
  const discounted = strike * Math.exp(-rate * years);
  const call = spot * normalCdf(d1) - discounted * normalCdf(d1 - spread);
  return { call, put: call - spot + discounted };
}

export async function blackScholes(q: sycl.Queue, count = 1_000_000): Promise<string> {
  const [spots, strikes, years] = [
    noise(count, 50, 150, 1),
    noise(count, 50, 150, 2),
    noise(count, 0.25, 5, 3),
  ];
  // The first is a textbook's case, with a known answer.
  [spots[0], strikes[0], years[0]] = [100, 100, 1];
  const [calls, puts] = [new Float32Array(count), new Float32Array(count)];

  await q.parallelFor(count, (i) => {
    const { call, put } = price(spots[i], strikes[i], years[i]);
    calls[i] = call;
    puts[i] = put;
  });

  checkClose('Textbook price', [calls[0], puts[0]], [10.4506, 5.5735], 1e-3);
  const expected = Array.from(spots, (spot, i) => price(spot, strikes[i], years[i]));
  const error = Math.max(
    checkClose(
      'Call',
      calls,
      expected.map(({ call }) => call),
      1e-3,
    ),
    checkClose(
      'Put',
      puts,
      expected.map(({ put }) => put),
      1e-3,
    ),
  );
  return `${count} options priced in f32 are within ${error.toExponential(1)} of f64 on the host.`;
}

if (require.main === module) run(blackScholes);
