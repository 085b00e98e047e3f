import { arrayViewOf, type AnyFunction, type BoundKernel, type Precision } from '@tsycl/compiler';
import { currentRuntime, planBoundLaunch, withUserErrors } from '@tsycl/runtime';
import { show } from '@tsycl/sycl/internal';
import { deviceOf, type Agent } from './agent';
import { checkArgument, checkOptions } from './arguments';
import type { DispatchArguments } from './dispatch-arguments';
import type { FieldDeclaration, KernelSymbol } from './kernargs';
import { addKernelObject, type KernelCode } from './kernel-objects';

/** The index space and precision that `compileKernel` fixes. */
export interface CompileOptions {
  /** With 0, the default, it is a single task. With 1 it takes a number, and otherwise a tuple. */
  dimensions?: 0 | 1 | 2 | 3;
  precision?: Precision;
}

const symbols = new WeakMap<object, KernelSymbol>();

/**
 * A kernel object for a closure. Its kernargs are the arrays and scalars that the closure captures,
 * in order of first mention, and a dispatch uses those in place of the captured values.
 */
export function compileKernel(
  agent: Agent,
  closure: (id: never) => unknown,
  options: CompileOptions = {},
): KernelSymbol {
  const device = deviceOf(agent);
  checkArgument(
    typeof closure === 'function',
    () => `compileKernel() takes a function, not ${show(closure)}.`,
  );
  checkOptions(options, { dimensions: 'any', precision: ['f32', 'f64'] }, 'compileKernel()');
  const { config } = currentRuntime();
  const { dimensions = 0, precision = config.precision } = options;
  checkArgument(
    [0, 1, 2, 3].includes(dimensions),
    () => `A kernel has 0 to 3 dimensions, not ${show(dimensions)}.`,
  );
  checkArgument(
    options.dimensions !== undefined || closure.length === 0,
    'A closure that takes an id needs the option dimensions, such as { dimensions: 1 }.',
  );
  const kernel = withUserErrors(() =>
    device.compiler.bind({
      fn: closure as AnyFunction,
      args: [],
      reductions: [],
      shape: { dimensions },
      range: Array<number>(dimensions).fill(1),
      scalarId: dimensions === 1,
      precision,
      boundsChecks: true,
      asserts: config.onAssert !== 'off',
    }),
  );
  if (!symbols.has(kernel.plan))
    symbols.set(kernel.plan, addKernelObject(agent, codeOf(kernel, closure.name || 'kernel')));
  return symbols.get(kernel.plan)!;
}

function codeOf(kernel: BoundKernel, name: string): KernelCode {
  const fields: FieldDeclaration[] = [];
  // An array of structs or f16 is a variable for each type in it, all with the same memory.
  const variables = kernel.variables.filter(
    ({ slot }, k, all) => k === all.findIndex((each) => each.slot === slot),
  );
  const readers = variables.map(({ slot, name }, field) => {
    const captured = kernel.values[slot];
    const view = arrayViewOf(captured);
    checkArgument(
      !view || (view.space === 'global' && view.extents.length === 1),
      `A kernarg of a closure is a scalar or a one-dimensional array, and ${name} is neither.`,
    );
    const type = view ? 'u64' : scalarTypeOf(captured);
    fields.push({ name, kind: view ? 'address' : 'value', type });
    return (args: DispatchArguments): [number, unknown] => {
      if (view) return [slot, args.arrayAt(field, view.element)];
      return [slot, type === 'u8' ? args.values[field] !== 0 : args.values[field]];
    };
  });
  return {
    name,
    fields,
    shape: kernel.request.shape,
    plan(args, range, _shape, queue) {
      const values = new Map(readers.map((read) => read(args)));
      return planBoundLaunch(kernel.with(values, range), [], queue);
    },
  };
}

function scalarTypeOf(value: unknown): FieldDeclaration['type'] {
  if (typeof value === 'bigint') return value < 2n ** 63n ? 'i64' : 'u64';
  return typeof value === 'boolean' ? 'u8' : 'f64';
}
