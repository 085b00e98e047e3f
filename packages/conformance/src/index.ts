import assert from 'node:assert';
import { currentRuntime } from '@tsycl/runtime';
import * as sycl from '@tsycl/sycl';
import { arithmetic } from './arithmetic';
import { atomics } from './atomics';
import { bigIntegers } from './big-integers';
import { buffers } from './buffers';
import { captures } from './captures';
import { collectives } from './collectives';
import { controlFlow } from './control-flow';
import { faults } from './faults';
import { fusion } from './fusion';
import { graphs } from './graphs';
import { library } from './library';
import { math } from './math';
import { ndRanges } from './nd-ranges';
import { plainArrays } from './plain-arrays';
import { printing } from './printing';
import { queues } from './queues';
import { reductions } from './reductions';
import { subBuffers } from './sub-buffers';
import type { Suite } from './suite';
import { usm } from './usm';

const SUITES: Record<string, Suite> = {
  arithmetic,
  BigInts: bigIntegers,
  Math: math,
  'control flow': controlFlow,
  captures,
  'plain arrays': plainArrays,
  buffers,
  'sub-buffers': subBuffers,
  USM: usm,
  queues,
  'ND-ranges': ndRanges,
  reductions,
  atomics,
  collectives,
  library,
  printing,
  faults,
  graphs,
  fusion,
};

/** The globals that jest and mocha provide. */
interface Runner {
  describe(title: string, define: () => void): void;
  it: ((title: string, run: () => unknown) => void) & {
    skip(title: string, run: () => void): void;
  };
}

/** How `conformance` treats an adapter that has no device. */
export interface ConformanceOptions {
  /** Fail, in place of skipping, if the adapter has no device. */
  required?: boolean;
}

/**
 * Defines the tests that every adapter which executes kernels must pass. `adapter` is a backend
 * name or a module name, as in the `adapters` setting. The tests run on its first GPU, or else its
 * first device, under the validation and leak-checking layers. Call it once in a test file.
 */
export function conformance(adapter: string, { required = false }: ConformanceOptions = {}): void {
  const { describe, it } = globalThis as unknown as Runner;
  describe(`conformance of ${adapter}`, () => {
    let device: sycl.Device;
    try {
      sycl.configure({
        adapters: [adapter],
        deviceSelector: '*',
        layers: ['validation', 'leakChecking'],
        // The suite rounds large integers and changes a free variable on purpose.
        checks: { largeIntegers: false, freeVariables: false },
      });
      const devices = sycl.getDevices();
      device = devices.find((each) => each.has('gpu')) ?? devices[0];
    } catch (error) {
      if (required) throw error;
      const reason = (error as Error).message.split('\n').at(-1)!.trim();
      process.stderr.write(`Skipping conformance on ${reason}\n`);
      return it.skip(`needs a device (${reason})`, () => {});
    }
    for (const [name, suite] of Object.entries(SUITES)) {
      describe(name, () =>
        suite((title, run, needs = []) => {
          const onQueue = async (): Promise<void> => {
            await using queue = new sycl.Queue({ device });
            await run(queue);
          };
          const missing = needs.filter((aspect) => !device.has(aspect));
          if (missing.length === 0) return it(title, onQueue);
          it.skip(`${title} (needs ${missing.join(', ')})`, () => {});
          it(`${title}: refused without ${missing.join(', ')}`, () =>
            assert.rejects(onQueue, {
              code: /^(kernel|feature)_not_supported$/,
              message: new RegExp(missing.join('|')),
            }));
        }),
      );
    }
    const runtime = currentRuntime();
    // The leak-checking layer throws when a context is released before one of its handles.
    it('leaves no handle unreleased', () => runtime.release());
  });
}
