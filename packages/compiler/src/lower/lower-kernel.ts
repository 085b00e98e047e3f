import type { AnyFunction } from '../capture/inspector';
import { ROOT, type CaptureRecorder } from '../capture/plan';
import { read } from '../ir/build';
import type { Declaration, Kernel, Shape, Variable } from '../ir/nodes';
import { parseFunction } from '../parse/parse-function';
import { callValue } from './calls';
import { refuseLostAliasing } from './cells';
import { Lowering } from './context';
import { hostValue } from './host-values';
import { ReductionLowering, type ReductionRequest } from './reductions';
import { scalar, type HostObject, type Value } from './values';
import { idTuple, ndItem } from './work-item';

/** The host values from which everything that a kernel uses is reached. */
export interface KernelRoot {
  readonly fn: AnyFunction;
  /** A named kernel's arguments, which come after the work-item and the reducers. */
  readonly args: readonly unknown[];
  readonly reductions: readonly ReductionRequest[];
}

export interface LoweringOptions {
  readonly name?: string;
  readonly shape: Shape;
  /** The kernel gets a number, where it would otherwise get a tuple of one. */
  readonly scalarId: boolean;
  readonly fixFreeVariables: boolean;
  /** The target adds up long runs of work-items in one accumulator. */
  readonly serialReductions: boolean;
  /** With false, asserts check nothing. A `throw` stays, because what follows it must not run. */
  readonly asserts: boolean;
  /** A function's result is computed by a statement of its own, where a debugger can stop. */
  readonly debuggable: boolean;
  /** By default 1. */
  readonly subGroupSize?: number;
}

/** Turns a function, and all that it reaches, into source-level IR. */
export function lowerKernel(captures: CaptureRecorder, options: LoweringOptions): Kernel {
  const { shape, subGroupSize = 1 } = options;
  const root = captures.values[ROOT] as KernelRoot;
  const lowering = new Lowering(captures, options);
  const { builder } = lowering;
  const slot = captures.read('property', ROOT, 'fn', options.fixFreeVariables);
  const { node, text } = parseFunction(root.fn);
  builder.span = { slot, start: 0, end: text.length };

  const dimensions = Array.from({ length: shape.dimensions }, (_, dimension) => dimension);
  const idVariables = (name: string, needed: boolean): Variable[] =>
    needed ? dimensions.map((d) => builder.variable(`${name}${d}`, 'number')) : [];
  const ids = {
    global: idVariables('id', true),
    local: idVariables('localId', lowering.isNdRange),
    group: idVariables('groupId', lowering.isNdRange),
  };
  const range = dimensions.map((dimension) =>
    builder.input(`range${dimension}`, 'number', { kind: 'range', dimension }),
  );
  lowering.globalIds = ids.global;

  const entryOf = (list: 'args' | 'reductions', index: number, name: string): Value => {
    const owner = captures.read('property', ROOT, list);
    return hostValue(lowering, captures.read('property', owner, String(index)), name);
  };
  const args: Value[] = [];
  if (shape.localRange) args.push(ndItem(lowering, ids, range, shape.localRange));
  else if (options.scalarId) args.push(scalar(read(ids.global[0])));
  else if (shape.dimensions > 0) args.push(idTuple(lowering, ids.global));
  const reductions = root.reductions.map(
    (_, k) => new ReductionLowering(lowering, entryOf('reductions', k, 'reduction') as HostObject),
  );
  args.push(...reductions.map((reduction) => reduction.reducer()));
  root.args.forEach((_, k) => {
    const parameter = node.params[args.length];
    args.push(entryOf('args', k, parameter?.type === 'Identifier' ? parameter.name : `args[${k}]`));
  });

  lowering.inKernelBody = true;
  const body = builder.routine(() =>
    callValue(lowering, { kind: 'hostFunction', slot, name: 'kernel' }, args),
  );
  lowering.inKernelBody = false;
  const finished = reductions.map((reduction) => reduction.finish(options.serialReductions));
  refuseLostAliasing(lowering);
  const { inputs, arrays } = builder;
  const name = options.name ?? 'kernel';
  const declarations = lowering.names.flatMap((each) =>
    declarationsOf(each.held(), each.name, each.functionName),
  );
  return {
    name,
    shape,
    subGroupSize,
    ids,
    range,
    inputs,
    arrays,
    body,
    reductions: finished,
    declarations,
  };
}

function declarationsOf(
  value: Value | undefined,
  name: string,
  functionName: string,
): Declaration[] {
  if (value?.kind === 'record') {
    return [...value.fields].flatMap(([key, field]) =>
      field.kind === 'scalar' ? declarationsOf(field, `${name}.${key}`, functionName) : [],
    );
  }
  if (value?.kind !== 'scalar' || value.expression.kind !== 'read') return [];
  return [{ name, functionName, variable: value.expression.variable }];
}
