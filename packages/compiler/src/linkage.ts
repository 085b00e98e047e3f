import { arrayViewOf } from './capture/array-view';
import { fastestFirst } from './emit/gpu-mapping';
import type { ArgumentType } from './argument-types';
import { locateSites, type LocatedSite } from './fault-record';
import type { Geometry, Image, Layout, Parameter } from './image';
import { product } from './ir/build';
import type { MachineType, Shape, Slot } from './ir/nodes';
import type { BoundKernel } from './kernel-compiler';
import { CompileError } from './refusal';
import type { Scalar } from './template';

/** Where a launch finds one value that generated code takes. */
export type ValueSource =
  | { readonly kind: 'argument'; readonly argument: number }
  | { readonly kind: 'extent' | 'stride'; readonly argument: number; readonly dimension: number }
  | { readonly kind: 'range'; readonly dimension: number };

export type Passing =
  | { readonly kind: 'array'; readonly argument: number; readonly written: boolean }
  | { readonly kind: 'value'; readonly type: MachineType; readonly from: ValueSource }
  | { readonly kind: 'faultRecord' | 'launchNumber' };

/** The bytes of the arrays that a kernel declares: for each work-group, and for each work-item. */
export interface Segments {
  readonly localMemSize: number;
  readonly privateMemSize: number;
}

/**
 * How to launch generated code without the function that it came from. Saved bundles hold this as
 * JSON, so a later release must still understand every form that it has ever had.
 */
export interface Linkage {
  readonly signature: readonly ArgumentType[];
  /** What the function calls each argument, or '' for one that it ignores. */
  readonly names: readonly string[];
  readonly segments: Segments;
  readonly shape: Shape;
  readonly layout: Layout;
  readonly parameters: readonly Passing[];
  readonly sites: readonly LocatedSite[];
}

/** `kernel` was bound ahead, and `image` is its code. Throws if it needs more than its arguments. */
export function linkageOf(kernel: BoundKernel, image: Image): Linkage {
  const { name, signature, shape } = kernel.request;
  const refuse = (problem: string): never => {
    throw new CompileError('invalid', `The kernel ${name!.text} cannot be saved: ${problem}.`);
  };
  const argumentAt = (slot: Slot | undefined, what: string): number => {
    const argument = kernel.argumentSlots.indexOf(slot!);
    return argument >= 0 ? argument : refuse(`it captures ${what}. Pass that as an argument`);
  };
  const passing = (parameter: Parameter): Passing => {
    if (parameter.kind === 'faultRecord' || parameter.kind === 'launchNumber') return parameter;
    if (parameter.kind === 'array' && parameter.array.space === 'global') {
      const { array, written } = parameter;
      return { kind: 'array', argument: argumentAt(array.slot, array.name), written };
    }
    if (parameter.kind !== 'input') return refuse('it uses console.log or a reduction');
    const { variable } = parameter;
    const input = variable.input!;
    const type = variable.type as MachineType;
    if (input.kind === 'range') return { kind: 'value', type, from: input };
    const argument = argumentAt(input.slot, variable.name);
    const from: ValueSource =
      input.kind === 'captured'
        ? { kind: 'argument', argument }
        : { kind: input.kind, argument, dimension: input.dimension };
    return { kind: 'value', type, from };
  };
  if (kernel.pinsArguments)
    refuse('the value of an argument decides its code, as the length of a local array does');
  const { variables } = kernel;
  return {
    signature: signature!,
    names: kernel.argumentSlots.map((at) => variables.find(({ slot }) => slot === at)?.name ?? ''),
    segments: segmentsOf(kernel),
    shape,
    parameters: image.parameters.map(passing),
    layout: image.layout ?? refuse('the device lays out its work-items anew for each range'),
    sites: locateSites(image.sites, kernel.values),
  };
}

export function segmentsOf({ template }: BoundKernel): Segments {
  const bytesIn = (space: 'local' | 'private'): number =>
    template.kernel.arrays
      .filter((array) => array.space === space)
      .reduce((total, { length, element }) => total + length! * element.bytes, 0);
  return { localMemSize: bytesIn('local'), privateMemSize: bytesIn('private') };
}

export function valueFrom(
  source: ValueSource,
  args: readonly unknown[],
  range: readonly number[],
): Scalar {
  if (source.kind === 'range') return range[source.dimension];
  const value = args[source.argument];
  if (source.kind === 'argument') return value as Scalar;
  return arrayViewOf(value)![source.kind === 'extent' ? 'extents' : 'strides'][source.dimension];
}

/** Undefined if the range has more work-groups than one launch can. */
export function geometryOf(
  { layout, shape }: Linkage,
  range: readonly number[],
  computeUnits: number,
): Geometry | undefined {
  if (layout.kind === 'exact')
    return { globalSize: fastestFirst(range), localSize: layout.localSize };
  const groups = Math.ceil(product(range) / layout.itemsPerGroup);
  if (layout.kind === 'shares') {
    const shares = Math.min(groups, computeUnits * layout.groupsPerUnit);
    return { globalSize: [shares, 1, 1], localSize: [1, 1, 1] };
  }
  const { localSize, maxGroups } = layout;
  if (shape.localRange && groups > maxGroups) return undefined;
  const [x, y, z] = localSize;
  return { globalSize: [Math.min(groups, maxGroups) * x, y, z], localSize };
}
