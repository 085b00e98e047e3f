import {
  arrayViewOf,
  readFault,
  type Aliasing,
  type ArrayAccess,
  type BoundKernel,
  type Geometry,
  type Image,
  type KernelRequest,
  type MachineType,
  type Parameter,
} from '@tsycl/compiler';
import type { EventHandle, KernelArgument, ValueType } from '@tsycl/ur';
import type { Program } from '../cache/programs';
import type { Device } from '../devices/device';
import { KernelFault, SyclError } from '../errors';
import type { Work } from '../graph/command';
import type { Access } from '../memory/coherence';
import type { FaultRecord } from '../memory/fault-records';
import type { Block } from '../memory/pool';
import { overlap, regionOf } from '../memory/regions';
import type { Region } from '../memory/storage';
import type { Placement, Plan, Requirement } from './plan';
import { NO_WORK } from './transfers';

const VALUE_TYPES: Record<MachineType, ValueType> = {
  bool: 'i32',
  i32: 'i32',
  u32: 'u32',
  i64: 'i64',
  f32: 'f32',
  f64: 'f64',
  bigI64: 'i64',
  bigU64: 'u64',
};

interface ArrayUse {
  readonly access: ArrayAccess;
  readonly region: Region | Requirement;
}

let launches = 0;

/** `requirements` are the command group's accessors. Other arrays get the access that the kernel makes. */
export function planLaunch(
  request: KernelRequest,
  requirements: readonly Requirement[],
  queue: Placement,
): Plan {
  const { device } = queue;
  const kernel = device.compiler.bind(request);
  const uses = kernel.accesses.map((access) => ({
    access,
    region: regionOf(kernel.values[access.array.slot!] as object),
  }));
  for (const use of uses) checkUse(use, requirements, device);
  const aliasing = aliasingOf(uses);
  const { image, geometry } = kernel.compile(aliasing);
  const empty = request.range.includes(0);

  const accesses: Access[] = [];
  const add = ({ storage, start, end }: Region, writes: boolean, discards: boolean): void => {
    accesses.push({
      storage,
      start,
      end,
      location: storage.locationFor(device),
      needsContents: !discards,
      writes,
    });
  };
  for (const { access, region } of uses) {
    // After a fault, a plain array must still have the elements that the kernel never reached.
    const completes = image.sites.length === 0 || !region.storage.borrowed;
    const overwrites = completes && aliasing === 'none' && fillsArray(access, kernel);
    const declared = requirements.find((requirement) => requirement === region);
    const discards = access.writes && !empty && (overwrites || declared?.discards === true);
    add(region, declared?.writes ?? access.writes, discards);
  }
  for (const requirement of requirements) {
    if (!uses.some(({ region }) => region === requirement))
      add(requirement, requirement.writes, false);
  }
  if (empty && !image.finish) return { work: NO_WORK, accesses };
  const program = device.programs.get(image);
  const work = new Launch(queue, kernel, uses, image, program, empty ? undefined : geometry);
  return { work, accesses, prerequisites: [program.build] };
}

function checkUse(
  { access, region }: ArrayUse,
  requirements: readonly Requirement[],
  device: Device,
): void {
  const { name } = access.array;
  const { retiredAs, options } = region.storage;
  if (retiredAs)
    throw new SyclError('invalid', `The kernel uses ${name}. ${retiredAs} can no longer be used.`);
  if ('discards' in region && !requirements.includes(region)) {
    throw new SyclError('accessor', `The accessor ${name} belongs to another command group.`);
  }
  if (options.home && options.home.platform !== device.platform) {
    const owner = options.home.info.name;
    throw new SyclError(
      'invalid',
      `${name} is device memory of ${owner}, which ${device.info.name} cannot use.`,
    );
  }
}

function aliasingOf(uses: readonly ArrayUse[]): Aliasing {
  let aliasing: Aliasing = 'none';
  for (const writer of uses) {
    if (!writer.access.writes) continue;
    for (const other of uses) {
      if (other === writer || !overlap(writer.region, other.region)) continue;
      if (other.access.array.element !== writer.access.array.element) return 'mixedTypes';
      aliasing = 'sameType';
    }
  }
  return aliasing;
}

/** Whether the launch writes every byte of the array, and reads none. */
function fillsArray({ array, reads, storesOwnElement }: ArrayAccess, kernel: BoundKernel): boolean {
  if (reads || !storesOwnElement) return false;
  const { extents, strides } = arrayViewOf(kernel.values[array.slot!])!;
  return extents.every(
    (extent, d) =>
      extent === kernel.range[d] && (d === 0 || strides[d - 1] === extent * strides[d]),
  );
}

class Launch implements Work {
  readonly device: Device;
  /** Scalars and sizes are read at submission. */
  private readonly scalars: (number | bigint | undefined)[];
  private readonly scratch: Block[] = [];
  private record?: FaultRecord;

  /** Without a geometry the range is empty, and only the reductions are finished. */
  constructor(
    private readonly queue: Placement,
    private readonly kernel: BoundKernel,
    private readonly uses: readonly ArrayUse[],
    private readonly image: Image,
    private readonly program: Program,
    private readonly geometry?: ReturnType<Image['geometry']>,
  ) {
    this.device = queue.device;
    this.scalars = image.parameters.map((parameter) => {
      const value =
        parameter.kind === 'input' ? kernel.valueOf(parameter.variable.input!) : undefined;
      return typeof value === 'boolean' ? Number(value) : value;
    });
  }

  start(waitList: EventHandle[], events: EventHandle[]): void {
    const { image, geometry } = this;
    const args = image.parameters.map((parameter, k) => this.argument(parameter, k));
    const enqueue = (entry: string, { globalSize, localSize }: Geometry): void => {
      const event = this.device.adapter.enqueueKernelLaunch({
        queue: this.queue.handle,
        waitList: events.length > 0 ? [events[0]] : waitList,
        kernel: this.program.kernels.get(entry)!,
        globalSize,
        localSize,
        args,
      });
      events.push(event);
    };
    if (geometry) enqueue(image.entry, geometry);
    if (image.finish) enqueue(image.finish.entry, image.finish);
  }

  conclude(): void {
    const { device, record, image, kernel } = this;
    for (const block of this.scratch) device.pool.giveBack(block);
    if (!record) return;
    device.faultRecords.giveBack(record);
    const fault = readFault(record.fields, image, kernel.values, kernel.range.length);
    if (fault) throw new KernelFault(fault);
  }

  private argument(parameter: Parameter, position: number): KernelArgument {
    const { device } = this;
    const partialCount = this.geometry?.partialCount ?? 0;
    switch (parameter.kind) {
      case 'array': {
        const { array } = parameter;
        if (array.space === 'partials') {
          this.scratch.push(device.pool.take(partialCount * array.element.bytes));
          return { kind: 'memory', memory: this.scratch.at(-1)!.memory, offset: 0 };
        }
        const { storage, start } = this.uses.find(({ access }) => access.array === array)!.region;
        return { kind: 'memory', memory: storage.memoryOn(device), offset: start };
      }
      case 'input':
        return {
          kind: 'value',
          type: VALUE_TYPES[parameter.variable.type as MachineType],
          value: this.scalars[position]!,
        };
      case 'faultRecord':
        this.record = device.faultRecords.take();
        return { kind: 'memory', memory: this.record.memory, offset: this.record.offset };
      case 'launchNumber':
        return { kind: 'value', type: 'u32', value: (launches++ % 0xffffffff) + 1 };
      case 'partialCount':
        return { kind: 'value', type: 'i32', value: partialCount };
    }
  }
}
