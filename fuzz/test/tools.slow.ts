import * as sycl from 'tsycl';
import { describeEachBackend } from '../../test/support/devices';
import { check } from '../check';
import { generate, kernelSource } from '../generator/program';
import { TOOLS } from '../tools';

process.env.TSYCL_CHECKS = 'largeIntegers=off,seed=1';

/** What the tools rewrite and the generator lacks: imports, enums, constants and types. */
const MODULES: Record<string, string> = {
  './shapes': `
    export enum Mode { Sum, Product, Skip = 7 }
    export const WEIGHTS = [3, -1, 2] as const;
    export const limits: { low: number; high?: number } = { low: -40 };
    export function divide(a: number, b = 3): [number, number] {
      return [Math.floor(a / b), a % b];
    }
    export default function clamp(x: number, { low, high }: typeof limits): number {
      if (x < low) return low;
      return Math.min(x, high ?? 900);
    }`,
  './kernel': `
    import * as sycl from 'tsycl';
    import { vec3 } from 'tsycl';
    import clamp, { divide, limits, Mode, WEIGHTS } from './shapes';
    const enum Step { Long = 5 }
    export const create = (input: Int32Array, out: Float32Array) => (i: number): void => {
      let total = 0.0, found = false;
      const [quotient, rest] = divide(input[i]!);
      outer: for (const weight of WEIGHTS) {
        for (let k = 0; k < Step.Long; k++) {
          if (k === rest) continue outer;
          switch (i % 3) {
            case Mode.Sum: total += weight * k; break;
            case Mode.Product: total = total * 2 + weight; break;
            default: if (k > 2) { found = true; break outer; }
          }
        }
      }
      if (found) total -= 1e3;
      while (true) { if (++total % 4 === 0) break; }
      sycl.assert(total !== Infinity);
      out[i] = clamp(total + quotient, limits) / 2 + sycl.vec.dot(vec3(i, 1, 2), vec3(1, rest, 0.5));
    };`,
};

type Create = (input: Int32Array, out: Float32Array) => (i: number) => void;

function load(name: string, tool: string): object {
  if (name === 'tsycl') return sycl;
  const module = { exports: {} };
  const run = new Function('module', 'exports', 'require', TOOLS[tool](MODULES[name]));
  run(module, module.exports, (other: string) => load(other, tool));
  return module.exports;
}

function kernelAfter(tool: string): Create {
  return (load('./kernel', tool) as { create: Create }).create;
}

const input = Int32Array.from({ length: 30 }, (_, i) => i * i * 7 - 900);
const expected = new Float32Array(input.length);
const onHost = kernelAfter('tsc')(input, expected);
input.forEach((_, i) => onHost(i));

describe.each(Object.keys(TOOLS))('after %s', (tool) => {
  try {
    TOOLS[tool]('');
  } catch (error) {
    // A tool's native part is installed only for some systems.
    if (process.env.CI) throw error;
    const reason = (error as Error).message.split('\n')[0];
    process.stderr.write(`Skipping tests after ${tool}: ${reason}\n`);
    return test.skip(`needs the tool (${reason})`, () => {});
  }
  const create = kernelAfter(tool);

  describeEachBackend((device) => {
    const queue = (): sycl.Queue => new sycl.Queue({ device });

    test('a kernel of two TypeScript modules gives the same result', async () => {
      const out = new Float32Array(input.length);
      await queue().parallelFor(out.length, create(input, out));
      expect(out).toEqual(expected);
    });

    if (device.backend !== 'reference') return;

    test('random kernels agree with plain JavaScript', async () => {
      for (const program of [101, 102, 103, 104].map((seed) => generate(seed))) {
        expect(await check(queue(), program, TOOLS[tool](kernelSource(program)))).toBeUndefined();
      }
    });
  });
});
