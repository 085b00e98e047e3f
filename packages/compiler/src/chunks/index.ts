/** Runs part of a launch on parts of its arrays. The kernel sees the whole launch's ids and indices. */
import { ARRAY_VIEW, arrayViewOf, type ArrayView } from '../capture/array-view';
import { failedSiteOf, type Fault } from '../fault-record';
import type { FaultSite, Slot } from '../ir/nodes';
import { BoundKernel } from '../kernel-compiler';
import type { Scalar, Template } from '../template';
import { reachFinder, type Box, type SlabReach } from './reach';
import { confineToWindows, shiftIds, type WindowSite } from './rewrite';

export { boxAround, type Box, type Reach, type SlabReach } from './reach';

/** The ids from `start` up to `end` in a range's first dimension, with all of its others. */
export interface Slab {
  readonly start: number;
  readonly end: number;
}

export interface Window extends Box {
  /** Takes the array's place. It has the array's view, and memory from the box's first element on. */
  readonly standIn: object;
}

const MAX_REMEMBERED_SPLITS = 16;

/** What is made of a template once it is first split. */
interface Derived {
  readonly shifted: Template;
  readonly confined: Template;
  readonly findReaches: ReturnType<typeof reachFinder>;
  readonly reaches: Map<string, SlabReach[]>;
}

const derivedFrom = new WeakMap<Template, Derived>();

/** For each slab, what its work-items can touch of each array. */
export function reachOfSlabs(whole: BoundKernel, slabs: readonly Slab[]): SlabReach[] {
  const { shifted, findReaches, reaches } = derive(whole);
  const bounds = slabs.map(({ start, end }) => `${start}-${end}`).join();
  const inputsOf = (slab: Slab): Scalar[] => new ChunkKernel(shifted, whole, slab).inputs();
  const key = `${shifted.keyFor(inputsOf(slabs[0]))} ${bounds}`;
  if (!reaches.has(key)) {
    if (reaches.size >= MAX_REMEMBERED_SPLITS) reaches.clear();
    const viewOf = (slot: Slot): ArrayView => arrayViewOf(whole.values[slot])!;
    const reachOf = (slab: Slab): SlabReach =>
      findReaches(shifted.rangesFor(inputsOf(slab)), viewOf);
    reaches.set(key, slabs.map(reachOf));
  }
  return reaches.get(key)!;
}

/** The kernel of one slab. An access outside an array's window is a fault. */
export function kernelOfSlab(
  whole: BoundKernel,
  slab: Slab,
  windowOf: (array: object) => Window,
): BoundKernel {
  const slots = new Set(whole.accesses.map(({ array }) => array.slot!));
  const windows = new Map([...slots].map((slot) => [slot, windowOf(whole.values[slot] as object)]));
  return new ChunkKernel(derive(whole).confined, whole, slab, windows);
}

class ChunkKernel extends BoundKernel {
  constructor(
    template: Template,
    whole: BoundKernel,
    private readonly slab: Slab,
    private readonly windows: ReadonlyMap<Slot, Window> = new Map(),
  ) {
    const withExtents = (extents: number[]): object => ({ [ARRAY_VIEW]: { extents } });
    const values = [...whole.values, withExtents([slab.start, whole.range[0]])];
    for (const [slot, { standIn, offset, range }] of windows) {
      values[slot] = standIn;
      values[windowSlot(whole, slot)] = withExtents(
        offset.flatMap((first, d) => [first, range[d]]),
      );
    }
    const range = whole.range.map((size, d) => (d === 0 ? slab.end - slab.start : size));
    const request = { ...whole.request, range, signature: undefined };
    super({ template, argumentSlots: whole.argumentSlots }, values, request);
  }

  override readFault(record: Float64Array, sites: readonly FaultSite[]): Fault | undefined {
    const position = failedSiteOf(record);
    if (position === undefined) return undefined;
    const inWholeRange = record.slice();
    inWholeRange[3] += this.slab.start;
    const site: WindowSite = sites[position];
    if (!site.window) return super.readFault(inWholeRange, sites);
    const { slot, dimension, scale } = site.window;
    const { offset, range, standIn } = this.windows.get(slot)!;
    const [first, count] = [offset[dimension], range[dimension]];
    const index = first + Math.floor(record[1] / scale);
    const region = count > 0 ? `${first} to ${first + count - 1}` : 'empty';
    const subject = `index ${index} of ${site.subject} is outside the region that its range mapper gave this chunk (${region})`;
    const fault = super.readFault(
      inWholeRange,
      sites.with(position, { ...site, reason: 'arithmetic', subject }),
    )!;
    const length = arrayViewOf(standIn)!.extents[dimension];
    return { ...fault, access: { array: site.subject, index, length } };
  }
}

function derive(whole: BoundKernel): Derived {
  const { template, values } = whole;
  if (!derivedFrom.has(template)) {
    const shifted = shiftIds(template.kernel, values.length);
    const confined = confineToWindows(
      shifted,
      (slot) => windowSlot(whole, slot),
      (slot) => arrayViewOf(values[slot])!.element.bytes,
    );
    derivedFrom.set(template, {
      shifted: template.withKernel(shifted),
      confined: template.withKernel(confined),
      findReaches: reachFinder(shifted),
      reaches: new Map(),
    });
  }
  return derivedFrom.get(template)!;
}

function windowSlot({ values }: BoundKernel, slot: Slot): Slot {
  return values.length + 1 + slot;
}
