/** Decides which neighbouring launches can be one, from the memory that they were given. */
import { compiledAlike, fuse, ownElements, type Element, type Stage } from '@tsycl/compiler';
import { valueArgument } from '../commands/launch-arguments';
import type { Dispatch } from '../commands/launch-work';
import type { Device } from '../devices/device';
import { overlap } from '../memory/regions';
import type { Region } from '../memory/storage';
import { mergeAccesses } from './merge-accesses';

/** Past these, a kernel takes long to build, and some devices cannot bind its arrays. */
const MAX_STAGES = 16;
const MAX_MEMORIES = 8;

/** What a launch, or a run of them, does with one array. */
interface Use {
  readonly region: Region;
  readonly element: Element;
  readonly writes: boolean;
  /** See `ownElements`. */
  readonly own?: string;
}

/** For each parameter that is an array. */
const usesOfDispatch = new WeakMap<Dispatch, (Use | undefined)[] | undefined>();

/** Launches with the same effect. */
export function fuseNeighbours(dispatches: readonly Dispatch[], device: Device): Dispatch[] {
  const runs: Run[] = [];
  for (const dispatch of dispatches) {
    if (!runs.at(-1)?.tryToAdd(dispatch)) runs.push(new Run(dispatch));
  }
  return runs.flatMap((run) => run.fused(device) ?? run.dispatches);
}

class Run {
  readonly dispatches: Dispatch[] = [];
  private readonly stages: Stage[] = [];
  private memories: Use[] = [];

  constructor(first: Dispatch) {
    if (!this.tryToAdd(first)) this.dispatches.push(first);
  }

  tryToAdd(dispatch: Dispatch): boolean {
    const uses = usesOf(dispatch);
    if (!uses || !this.continuesWith(dispatch)) return false;
    const memories = [...this.memories];
    const numbers: (number | undefined)[] = [];
    for (const use of uses) {
      const number = use && addUse(memories, use);
      if (number === -1) return false;
      numbers.push(number);
    }
    if (memories.length > MAX_MEMORIES) return false;
    this.memories = memories;
    this.dispatches.push(dispatch);
    this.stages.push({ image: dispatch.origin!.image, memories: numbers });
    return true;
  }

  fused(device: Device): Dispatch | undefined {
    const { dispatches, stages } = this;
    if (stages.length < 2) return undefined;
    const { range } = dispatches[0].origin!.kernel;
    const fused = fuse(stages, range);
    if (!fused) return undefined;
    const { image, sources } = fused;
    return {
      program: device.programs.get(image),
      steps: [{ entry: image.entry, geometry: image.geometry(range) }],
      args: sources.map((source) =>
        'stage' in source
          ? dispatches[source.stage].args[source.parameter]
          : valueArgument(source.type, source.value),
      ),
      native: {
        name: image.entry,
        accesses: mergeAccesses(dispatches.map(({ origin }) => origin!.accesses)),
      },
    };
  }

  private continuesWith({ origin }: Dispatch): boolean {
    const { dispatches, stages } = this;
    if (dispatches.length === 0) return true;
    if (stages.length === 0 || stages.length === MAX_STAGES) return false;
    const first = dispatches[0].origin!;
    return (
      String(first.kernel.range) === String(origin!.kernel.range) &&
      compiledAlike(first.image, origin!.image)
    );
  }
}

/** Gives the number of the use's memory, or -1 if one item could come to see another's work. */
function addUse(memories: Use[], use: Use): number {
  const isSame = ({ region, element }: Use): boolean =>
    region.storage === use.region.storage &&
    region.start === use.region.start &&
    region.end === use.region.end &&
    element === use.element;
  const conflicts = (other: Use): boolean =>
    (other.writes || use.writes) &&
    overlap(other.region, use.region) &&
    !(isSame(other) && use.own !== undefined && other.own === use.own);
  if (memories.some(conflicts)) return -1;
  const number = memories.findIndex(isSame);
  if (number < 0) return memories.push(use) - 1;
  const { writes, own } = memories[number];
  memories[number] = {
    ...use,
    writes: writes || use.writes,
    own: own === use.own ? own : undefined,
  };
  return number;
}

function usesOf(dispatch: Dispatch): (Use | undefined)[] | undefined {
  const { origin, args } = dispatch;
  if (origin && !usesOfDispatch.has(dispatch)) {
    const { kernel, image } = origin;
    const elements = ownElements(image, kernel.range, (input) => kernel.valueOf(input));
    const uses = image.parameters.map((parameter, k): Use | undefined => {
      const argument = args[k];
      if (parameter.kind !== 'array' || argument.kind !== 'region') return undefined;
      const { array, written } = parameter;
      const own = elements?.get(array);
      return { region: argument.region, element: array.element, writes: written, own };
    });
    usesOfDispatch.set(dispatch, elements && uses);
  }
  return usesOfDispatch.get(dispatch);
}
