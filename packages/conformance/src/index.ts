import * as sycl from '@tsycl/sycl';
import { arithmetic } from './arithmetic';
import { buffers } from './buffers';
import { captures } from './captures';
import { controlFlow } from './control-flow';
import { faults } from './faults';
import { ndRanges } from './nd-ranges';
import { plainArrays } from './plain-arrays';
import { queues } from './queues';
import { reductions } from './reductions';
import type { Suite } from './suite';
import { usm } from './usm';

const SUITES: Record<string, Suite> = {
  arithmetic,
  'control flow': controlFlow,
  captures,
  'plain arrays': plainArrays,
  buffers,
  USM: usm,
  queues,
  'ND-ranges': ndRanges,
  reductions,
  faults,
};

/** The globals that jest and mocha provide. */
interface Runner {
  describe(title: string, define: () => void): void;
  it: ((title: string, run: () => unknown) => void) & {
    skip(title: string, run: () => void): void;
  };
}

export interface ConformanceOptions {
  /** Fail, in place of skipping, if the adapter has no device. */
  required?: boolean;
}

/**
 * Defines the tests that every adapter which executes kernels must pass. `adapter` is a backend
 * name or a module name, as in the `adapters` setting. Call it once in a test file.
 */
export function conformance(adapter: string, { required = false }: ConformanceOptions = {}): void {
  const { describe, it } = globalThis as unknown as Runner;
  describe(`conformance of ${adapter}`, () => {
    let device: sycl.Device;
    try {
      sycl.configure({ adapters: [adapter], deviceSelector: '*' });
      [device] = sycl.getDevices();
    } catch (error) {
      if (required) throw error;
      const reason = (error as Error).message.split('\n').at(-1)!.trim();
      process.stderr.write(`Skipping conformance on ${reason}\n`);
      return it.skip(`needs a device (${reason})`, () => {});
    }
    for (const [name, suite] of Object.entries(SUITES)) {
      describe(name, () =>
        suite((title, run, needs = []) => {
          const missing = needs.find((aspect) => !device.has(aspect));
          if (missing) return it.skip(`${title} (needs ${missing})`, () => {});
          it(title, async () => {
            await using queue = new sycl.Queue({ device });
            await run(queue);
          });
        }),
      );
    }
  });
}
