/**
 * Makes one kernel of several, whose items run the bodies one after another. It works on machine
 * code, so each body keeps its own precision and every store with its rounding.
 */
import { isDeepStrictEqual } from 'node:util';
import { exactly } from '../analysis/interval';
import type { Image } from '../image';
import type { ArrayVariable, Kernel, MachineType, Variable } from '../ir/nodes';
import { Refusal } from '../refusal';
import { machineCodeOf } from './machine-code';
import { StageCopier } from './stage-copier';

const MAX_REMEMBERED_FUSIONS = 64;

export interface Stage {
  readonly image: Image;
  /** For each of the image's parameters that is an array, a number that stands for its memory. */
  readonly memories: readonly (number | undefined)[];
}

/** Where an argument of a fused kernel comes from. */
export type Source =
  | { readonly stage: number; readonly parameter: number }
  | { readonly type: MachineType; readonly value: number };

export interface Fused {
  readonly image: Image;
  /** One for each of the image's parameters. */
  readonly sources: readonly Source[];
}

const numbers = new WeakMap<Image, number>();
const remembered = new WeakMap<Image, Map<string, Fused | undefined>>();
let imageCount = 0;

/** Whether two images that `ownElements` accepts were compiled alike enough to share a kernel. */
export function compiledAlike(a: Image, b: Image): boolean {
  const [first, second] = [a, b].map((image) => {
    const { kernel, options } = machineCodeOf(image)!;
    const idTypes = kernel.ids.global.map(({ type }) => type);
    return { ...options, aliasing: undefined, rangeBounds: undefined, idTypes };
  });
  return a === b || isDeepStrictEqual(first, second);
}

/**
 * The caller has seen to it that memories with different numbers do not overlap if either is
 * written, and that no item touches what another item of another stage writes.
 */
export function fuse(stages: readonly Stage[], range: readonly number[]): Fused | undefined {
  const [{ image: first }] = stages;
  for (const { image } of stages) if (!numbers.has(image)) numbers.set(image, imageCount++);
  const key = [range, ...stages.map(({ image, memories }) => [numbers.get(image), ...memories])];
  const text = key.join(' ');
  if (!remembered.has(first)) remembered.set(first, new Map());
  const fusions = remembered.get(first)!;
  if (!fusions.has(text)) {
    if (fusions.size >= MAX_REMEMBERED_FUSIONS) fusions.clear();
    fusions.set(text, generate(stages, range));
  }
  return fusions.get(text);
}

function generate(stages: readonly Stage[], range: readonly number[]): Fused | undefined {
  const { kernel: first, options, emit } = machineCodeOf(stages[0].image)!;
  const sources = new Map<Variable | ArrayVariable, Source>();
  const copier = new StageCopier(first.ids.global, sources);
  const parts = stages.map((stage, position) => copier.copy(stage, position));
  const kernel: Kernel = {
    ...first,
    name: `fused_${parts.map(({ name }) => name).join('_')}`,
    range: parts[0].range,
    inputs: parts.flatMap(({ inputs }) => inputs),
    arrays: [...new Set(parts.flatMap(({ arrays }) => arrays))],
    body: parts.flatMap(({ body }) => body),
  };
  try {
    const image = emit(kernel, { ...options, aliasing: 'none', rangeBounds: range.map(exactly) });
    // Throws if the device cannot cover the range.
    image.geometry(range);
    const found = image.parameters.map((each) =>
      each.kind === 'array'
        ? sources.get(each.array)
        : each.kind === 'input' && sources.get(each.variable),
    );
    return found.every((source) => !!source) ? { image, sources: found } : undefined;
  } catch (error) {
    // The kernels together are past a limit of the device, and run well apart.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
