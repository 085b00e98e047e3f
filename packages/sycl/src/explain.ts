import type { AnyFunction, KernelFacts, KernelRequest, Precision } from '@tsycl/compiler';
import { currentRuntime, explainLaunch, withUserErrors } from '@tsycl/runtime';
import { checkOptions, ensure, PRECISIONS, show } from './checks';
import { Device } from './device';
import { DynamicParameter } from './dynamic-parameter';
import type { NamedKernel } from './handler';
import { Kernel, KernelCall } from './kernel';
import { indexSpaceOf, type IdOf, type NdRange, type Range } from './range';
import { Reduction } from './reduction';

/** The launch that `explain` assumes, since it decides the generated code. */
export interface ExplainOptions<R = Range | NdRange> {
  /** By default one item, or a single task if the kernel has no parameters. */
  range?: R;
  reductions?: readonly Reduction<never>[];
  /** By default, the one that a new Queue would use. */
  device?: Device;
  precision?: Precision;
}

/** What the compiler makes of a kernel. Printing it gives a report. */
export interface Explanation extends KernelFacts {
  readonly source: string;
  toString(): string;
}

/** Translates a kernel as a launch would, and runs nothing. Types and checks depend on the range. */
export function explain<R extends Range | NdRange = number>(
  kernel: ((id: IdOf<R>, ...reducers: never[]) => unknown) | NamedKernel,
  options: ExplainOptions<R> = {},
): Explanation {
  const shapes = { range: 'any', reductions: 'any', device: 'any', precision: PRECISIONS } as const;
  checkOptions(options, shapes, 'explain()');
  const call =
    kernel instanceof Kernel ? kernel.with() : kernel instanceof KernelCall ? kernel : undefined;
  const named =
    call?.kernel instanceof Kernel ? call.kernel : call?.kernel.implementation.named?.kernel;
  const fn = (named?.fn ?? kernel) as AnyFunction;
  ensure(typeof fn === 'function', () => `explain() takes a kernel, not ${show(kernel)}.`);
  const { chooser, config } = currentRuntime();
  const { device = Device.of(chooser.choose()), reductions = [] } = options;
  ensure(device instanceof Device, 'The option device must come from getDevices().');
  ensure(
    Array.isArray(reductions) && reductions.every((each) => each instanceof Reduction),
    'The option reductions must be an array of results of sycl.reduction().',
  );
  const args = call?.args.map(DynamicParameter.resolve) ?? [];
  const range = options.range ?? (fn.length > args.length ? 1 : undefined);
  const request: KernelRequest = {
    ...indexSpaceOf(range, device.info),
    fn,
    name: named?.identity,
    args,
    reductions: reductions.map((each) => each.request),
    precision: named?.options.precision ?? options.precision ?? config.precision,
    boundsChecks: named?.options.boundsChecks ?? true,
    fastMath: named?.options.fastMath,
    asserts: config.onAssert !== 'off',
  };
  const facts = withUserErrors(() => explainLaunch(request, device.native));
  const report = (): string =>
    [
      `Over the range [${request.range.join(', ')}] on ${device.name}, reals are ${facts.precision}.`,
      ...facts.arrays.map(
        (each) => `  ${each.name}: ${each.element}[], ${each.space}, ${each.access}`,
      ),
      ...facts.variables.map(({ scope, name, type }) => `  ${scope} ${name}: ${type}`),
      '',
      facts.source,
    ].join('\n');
  return Object.defineProperties(facts, {
    toString: { value: report },
    [Symbol.for('nodejs.util.inspect.custom')]: { value: report },
  });
}
