// How long a fresh process takes to its first result, with the kernel in the cache.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Group } from '../group';
import { median } from '../timing';

const RUNS = 15;

const PROGRAM = `
  const sycl = require('tsycl');
  const data = Float32Array.of(1, 2, 3);
  new sycl.Queue().parallelFor(3, (i) => { data[i] *= 2; }).then(() => console.log(data[2]));`;

export const group: Group = {
  backends: ['cpu'],
  async measure() {
    // The first run fills the cache.
    milliseconds(PROGRAM, '6\n');
    // The two take turns, so that a slow spell of the machine does not fall on one of them.
    const beyond = Array.from(
      { length: RUNS },
      () => milliseconds(PROGRAM, '6\n') - milliseconds('', ''),
    );
    const name = 'first result, beyond an empty Node process';
    return [{ name, unit: 'ms', tsycl: median(beyond), target: { atMost: 200 } }];
  },
};

function milliseconds(program: string, expected: string): number {
  const env = { ...process.env, TSYCL_DEVICE_SELECTOR: 'cpu' };
  const options = { cwd: join(__dirname, '../..'), env, encoding: 'utf8' } as const;
  const start = performance.now();
  assert.strictEqual(execFileSync(process.execPath, ['--eval', program], options), expected);
  return performance.now() - start;
}
