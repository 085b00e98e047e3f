import { UrError, UrResult, writeValue, type Size3 } from '@tsycl/ur';
import type { ForeignKernel, Resource } from '../reflection';
import { Usage } from './gpu';
import { inWords, roundUp, type Operand, type Region } from './memory';
import { Pipeline, type Prepared } from './pipeline';
import { BINDING_ALIGNMENT, type Recorder } from './recorder';
import { Transfers } from './transfers';

interface Binding {
  readonly resource: Resource;
  readonly region?: Region;
  readonly values: readonly Operand[];
}

/** Launches a user's WGSL. An array that WebGPU cannot bind where it lies is bound as a copy. */
export class ForeignLauncher {
  private pipeline?: Pipeline;
  /** Dawn checks the sizes of arrays against the source. It has accepted these. */
  private acceptedSizes?: string;

  constructor(
    private readonly recorder: Recorder,
    private readonly transfers: Transfers,
    private readonly kernel: ForeignKernel,
  ) {}

  prepare(groups: Size3, _localSize: Size3, args: readonly Operand[]): Prepared {
    const { recorder, kernel } = this;
    const { maxGroupsPerAxis } = recorder.gpu.facts;
    if (groups.some((count) => count > maxGroupsPerAxis)) {
      throw new UrError(
        UrResult.ERROR_INVALID_WORK_DIMENSION,
        `${kernel.entry} is launched in [${groups}] work-groups, and WGSL source may have ${maxGroupsPerAxis} on each axis.`,
      );
    }
    const left = [...args];
    const bindings = kernel.resources.map((resource): Binding => {
      const values = left.splice(0, resource.values?.length ?? 1);
      return { resource, values, region: resource.array && (values[0] as Region) };
    });
    const copied = bindings.filter((binding) => this.needsCopy(binding, bindings));
    const pipeline = (this.pipeline ??= this.build());
    const sizes = String(bindings.map(({ region }) => region?.size));
    const doubtful = sizes !== this.acceptedSizes;
    const encode = (): void => {
      recorder.blame(pipeline.verdict);
      if (doubtful) recorder.whenAccepted(() => (this.acceptedSizes = sizes));
      this.encode(pipeline, groups, bindings, copied);
    };
    const uniformBytes = args.length * (BINDING_ALIGNMENT + 2 * Transfers.UNIFORM_BYTES);
    return { uniformBytes, doubtful, encode };
  }

  private needsCopy({ resource, region }: Binding, all: readonly Binding[]): boolean {
    if (!region) return false;
    const rivals = all.filter(
      (other) =>
        other.resource !== resource &&
        other.region?.allocation === region.allocation &&
        [resource, other.resource].some(({ type }) => type === 'storage'),
    );
    const overlapping = rivals.find(
      (other) =>
        other.region!.offset < region.offset + region.size &&
        region.offset < other.region!.offset + other.region!.size,
    );
    if (overlapping) {
      throw new UrError(
        UrResult.ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
        `${resource.array!.name} and ${overlapping.resource.array!.name} of ${this.kernel.entry} overlap, which WGSL forbids if one is writable.`,
      );
    }
    const alignment = this.recorder.gpu.facts.info.memBaseAddrAlign / 8;
    const fits = region.offset % alignment === 0 && region.size > 0 && inWords(region);
    return !fits || rivals.length > 0 || resource.type === 'uniform';
  }

  private encode(
    pipeline: Pipeline,
    groups: Size3,
    bindings: readonly Binding[],
    copied: readonly Binding[],
  ): void {
    const { recorder, transfers } = this;
    const copies = new Map<Binding, Region>();
    for (const binding of copied) {
      const { size } = binding.region!;
      if (size === 0) {
        throw new UrError(
          UrResult.ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
          `${binding.resource.array!.name} of ${this.kernel.entry} is empty, and WGSL has no empty arrays.`,
        );
      }
      copies.set(binding, { allocation: recorder.temporary(size, Usage.UNIFORM), offset: 0, size });
      transfers.copy(binding.region!, copies.get(binding)!);
    }
    const bindGroups = pipeline.layouts.map((layout, group) => {
      const entries = bindings
        .filter(({ resource }) => resource.group === group)
        .map((each) => ({
          binding: each.resource.binding,
          resource: this.bufferFor(each, copies.get(each) ?? each.region),
        }));
      return recorder.gpu.device.createBindGroup({ layout, entries });
    });
    const { pass } = recorder;
    pass.setPipeline(pipeline.handle);
    bindGroups.forEach((bindGroup, group) => pass.setBindGroup(group, bindGroup));
    pass.dispatchWorkgroups(...groups);
    for (const [{ resource, region }, copy] of copies)
      if (resource.type === 'storage') transfers.copy(copy, region!);
  }

  private bufferFor({ resource, values }: Binding, region?: Region): GPUBufferBinding {
    if (region)
      return {
        buffer: region.allocation.buffer,
        offset: region.offset,
        size: roundUp(region.size, 4),
      };
    const { recorder } = this;
    const size = 4 * values.length;
    const offset = recorder.takeUniforms(size);
    resource.values!.forEach(({ type }, k) =>
      writeValue(recorder.uniformData, offset + 4 * k, type!, values[k] as number),
    );
    return { buffer: recorder.uniforms, offset, size };
  }

  private build(): Pipeline {
    const { source, entry, resources } = this.kernel;
    const count = (resources.at(-1)?.group ?? -1) + 1;
    // One group too many is enough for Dawn to name its limit.
    const length = Math.min(count, this.recorder.gpu.device.limits.maxBindGroups + 1);
    const groups = Array.from({ length }, (_, group) =>
      resources
        .filter((each) => each.group === group)
        .map(({ binding, type }) => ({ binding, type })),
    );
    return new Pipeline(this.recorder.gpu, source, entry, groups);
  }
}
