/**
 * Moves neighbouring elements with one instruction. That needs aligned addresses, which the kernel
 * tests itself, so that one program serves every view of an array.
 */
import { wantedAlignments, type Stream } from '../analysis/neighbours';
import type { ArrayVariable, Statement } from '../ir/nodes';
import { contains } from '../ir/walk';
import { storageType } from './c-dialect';
import { WIDE_BYTES, type GpuMapping } from './gpu-mapping';
import { GpuPrinter } from './gpu-printer';
import { bare } from './writer';

const RUN = 'template <class T, int N> struct alignas(N * sizeof(T)) Run { T of[N]; };';

export abstract class WideAccessPrinter extends GpuPrinter {
  /** While set, these arrays stand for the run of their elements that the thread holds. */
  private held: readonly Stream[] = [];

  /** An item whose own accesses are neighbours gets a copy of the body that may assume alignment. */
  protected override item(): void {
    const { out } = this;
    const counters = new Set([...this.unrolled.values()].map(({ counter }) => counter));
    const { arrays, inputs } = wantedAlignments(this.kernel, counters);
    // A check between two accesses keeps them apart.
    if (arrays.size === 0 || this.held.length > 0 || this.signature.canFault) return super.item();
    const spare = WIDE_BYTES / Math.min(...[...arrays].map(({ element }) => element.bytes)) - 1;
    const parameters = this.signature.parameters.flatMap((parameter) => {
      const name = this.signature.nameOfParameter(parameter);
      const declared = this.parameter(parameter, !contains(this.kernel.body, 'barrier', 'fence'));
      if (parameter.kind === 'input' && inputs.has(parameter.variable)) {
        return { declared, test: `!(${name} & ${spare})`, value: `${name} & ~${spare}` };
      }
      if (parameter.kind !== 'array' || !arrays.has(parameter.array)) return [];
      const address = `__cvta_generic_to_global((void *)${name}) & ~${WIDE_BYTES - 1}ull`;
      const value = `(decltype(${name}))__cvta_global_to_generic(${address})`;
      return { declared, test: `!${this.excess(parameter.array, WIDE_BYTES)}`, value };
    });
    const all = (part: keyof (typeof parameters)[0]) => parameters.map((each) => each[part]);
    // NVRTC heeds masks but not __builtin_assume_aligned, and __restrict__ only on parameters.
    out.braces(`if (${all('test').join(' && ')})`, () => {
      out.braces(`[&](${all('declared').join(', ')})`, () => super.item());
      out.line(`(${all('value').join(', ')});`);
    });
    out.braces('else', () => super.item());
  }

  protected override wideTiles(
    { threads, itemsPerThread, wide, oneTile }: GpuMapping,
    advance: string,
  ): void {
    const { out, kernel } = this;
    const { streams, width } = wide!;
    const runs = itemsPerThread / width;
    this.helpers.set('Run', RUN);
    const typeOf = (array: ArrayVariable): string =>
      `Run<${storageType(this.dialect, array.element)}, ${width}>`;
    const first = `(at + ${width - 1} * (int)threadIdx.x + run * ${threads * width})`;
    const inMemory = (array: ArrayVariable): string =>
      `*(${typeOf(array)} *)(${this.name(array)} + ${first})`;
    const forEachRun = (writeBody: () => void): void => {
      out.line('#pragma unroll');
      out.braces(`for (int run = 0; run < ${runs}; run++)`, writeBody);
    };
    const takeTile = (): void => {
      for (const { array } of streams)
        out.line(`${typeOf(array)} ${this.name(array)}_runs[${runs}];`);
      forEachRun(() => {
        for (const { array, loaded } of streams) {
          if (loaded) out.line(`${this.name(array)}_runs[run] = ${inMemory(array)};`);
        }
      });
      forEachRun(() => {
        out.line('#pragma unroll');
        out.braces(`for (int step = 0; step < ${width}; step++)`, () => {
          this.define(kernel.ids.global[0], `${first} + step`);
          this.held = streams;
          this.item();
          this.held = [];
        });
        for (const { array, stored } of streams) {
          if (stored) out.line(`${inMemory(array)} = ${this.name(array)}_runs[run];`);
        }
      });
    };
    // Each branch before the loads delays them, so the tests are joined without one.
    const excess = streams.map(({ array }) => this.excess(array, width * array.element.bytes));
    const aligned = `!(${excess.join(' | ')})`;
    const whole = `at - (int)threadIdx.x <= total - ${threads * itemsPerThread}`;
    if (oneTile) {
      return out.braces(`if (${aligned} & (${whole}))`, () => {
        takeTile();
        out.line('return;');
      });
    }
    out.braces(`if (${aligned})`, () => {
      out.line('#pragma unroll 1');
      out.braces(`for (; ${whole}; ${advance})`, takeTile);
    });
  }

  protected override statement(statement: Statement): void {
    const isAccess = statement.kind === 'load' || statement.kind === 'store';
    if (!isAccess || !this.held.some(({ array }) => array === statement.array)) {
      return super.statement(statement);
    }
    const element = `${this.name(statement.array)}_runs[run].of[step]`;
    this.out.line(
      statement.kind === 'load'
        ? `${this.name(statement.target)} = ${element};`
        : `${element} = ${bare(this.expression(statement.value))};`,
    );
  }

  /** How far the array starts past a multiple of `bytes`. */
  private excess(array: ArrayVariable, bytes: number): string {
    return `((unsigned)(unsigned long long)${this.name(array)} & ${bytes - 1})`;
  }
}
