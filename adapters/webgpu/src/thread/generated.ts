import { UrError, UrResult, writeValue, type Size3, type ValueType } from '@tsycl/ur';
import { ACCESSES, type Access, type GeneratedKernel } from '../reflection';
import { dispatchesFor, isAccess, launchLayout, link } from './linking';
import { roundUp, type Allocation, type Operand, type Region } from './memory';
import { Pipeline, type Prepared } from './pipeline';
import { BINDING_ALIGNMENT, type Recorder } from './recorder';

const MAX_BIND_GROUPS = 256;

/** A buffer of one launch. Those past the device's count of bindings are packed into the last. */
interface Use {
  readonly allocation: Allocation;
  access: Access;
  slot: number;
  packedAt?: number;
}

/** Launches the compiler's WGSL, with a pipeline for each way in which its arrays share buffers. */
export class GeneratedLauncher {
  private readonly layout: ReturnType<typeof launchLayout>;
  private readonly pipelines = new Map<string, Pipeline>();
  private readonly bindGroups = new Map<string, GPUBindGroup>();

  constructor(
    private readonly recorder: Recorder,
    private readonly kernel: GeneratedKernel,
  ) {
    this.layout = launchLayout(kernel);
  }

  prepare(groups: Size3, localSize: Size3, args: readonly Operand[]): Prepared {
    const { recorder, layout } = this;
    const uses = this.usesOf(args);
    const useOf = args.map((each) =>
      typeof each === 'object' ? uses.get(each.allocation) : undefined,
    );
    const slots = useOf.map((use) => use?.slot);
    const key = `${slots} ${localSize}`;
    const pipeline = this.pipelines.get(key) ?? this.build(key, slots, uses.values(), localSize);
    const dispatches = dispatchesFor(groups, recorder.gpu.facts.maxGroupsPerAxis);
    const encode = (): void => {
      const ready = recorder.passLeftBy(encode);
      if (ready) return void ready.dispatchWorkgroups(...dispatches[0].counts);
      if (!pipeline.sound) recorder.blame(pipeline.verdict);
      const bound: Allocation[] = [];
      const packed: Use[] = [];
      for (const use of uses.values()) {
        if (use.packedAt === undefined) bound[use.slot] = use.allocation;
        else packed.push(use);
      }
      if (packed.length > 0) bound.push(this.pack(packed));
      const bindGroup = this.bindGroup(key, pipeline, bound);
      const { pass } = recorder;
      pass.setPipeline(pipeline.handle);
      for (const { first, rowLength, counts } of dispatches) {
        const at = recorder.takeUniforms(layout.size);
        const data = recorder.uniformData;
        [...first, rowLength, ...groups, 0].forEach((word, k) =>
          data.setUint32(at + 4 * k, word, true),
        );
        args.forEach((each, k) => {
          const type = useOf[k] ? 'u32' : (this.kernel.parameters[k] as ValueType);
          const value = typeof each === 'object' ? each.offset + (useOf[k]!.packedAt ?? 0) : each;
          writeValue(data, at + layout.offsets[k], type, value);
        });
        pass.setBindGroup(0, bindGroup, [at]);
        if (counts[0] > 0) pass.dispatchWorkgroups(...counts);
      }
      if (dispatches.length === 1 && packed.length === 0) recorder.leavePass(encode);
      for (const { allocation, access, packedAt } of packed) {
        if (access === 'read') continue;
        const { buffer, size } = allocation;
        recorder.encoder.copyBufferToBuffer(bound.at(-1)!.buffer, packedAt!, buffer, 0, size);
      }
    };
    const uniformBytes = dispatches.length * roundUp(layout.size, BINDING_ALIGNMENT);
    if (uniformBytes > recorder.uniformData.byteLength) {
      throw new UrError(
        UrResult.ERROR_INVALID_WORK_DIMENSION,
        `A grid of [${groups}] work-groups is too large for one launch. Use several.`,
      );
    }
    return { uniformBytes, doubtful: !pipeline.sound, encode };
  }

  private usesOf(args: readonly Operand[]): Map<Allocation, Use> {
    const uses = new Map<Allocation, Use>();
    this.kernel.parameters.forEach((access, k) => {
      if (!isAccess(access)) return;
      const { allocation } = args[k] as Region;
      const use = uses.get(allocation);
      if (use) use.access = widest(use.access, access);
      else uses.set(allocation, { allocation, access, slot: uses.size });
    });
    const last = this.recorder.gpu.maxBindings - 1;
    if (uses.size <= last + 1) return uses;
    let end = 0;
    [...uses.values()]
      .sort((a, b) => b.allocation.size - a.allocation.size)
      .forEach((use, rank) => {
        use.slot = Math.min(rank, last);
        if (rank < last) return;
        use.packedAt = end;
        end += use.allocation.size;
      });
    return uses;
  }

  private pack(packed: readonly Use[]): Allocation {
    const { recorder } = this;
    const scratch = recorder.scratch(packed.reduce((sum, use) => sum + use.allocation.size, 0));
    for (const { allocation, packedAt } of packed)
      recorder.encoder.copyBufferToBuffer(
        allocation.buffer,
        0,
        scratch.buffer,
        packedAt!,
        allocation.size,
      );
    return scratch;
  }

  private build(
    key: string,
    slots: readonly (number | undefined)[],
    uses: Iterable<Use>,
    localSize: Size3,
  ): Pipeline {
    const accesses: Access[] = [];
    for (const { slot, access } of uses) accesses[slot] = widest(accesses[slot] ?? access, access);
    const code = link(this.kernel, slots, accesses, localSize);
    const pipeline = new Pipeline(this.recorder.gpu, code, this.kernel.entry, [
      [
        { binding: 0, type: 'uniform', hasDynamicOffset: true, minBindingSize: this.layout.size },
        ...accesses.map((access, slot) => ({
          binding: slot + 1,
          type: access === 'read' ? ('read-only-storage' as const) : ('storage' as const),
          minBindingSize: 4,
        })),
      ],
    ]);
    this.pipelines.set(key, pipeline);
    return pipeline;
  }

  private bindGroup(variant: string, { layouts }: Pipeline, bound: Allocation[]): GPUBindGroup {
    const { bindGroups, recorder } = this;
    const key = `${variant} ${bound.map(({ id }) => id)}`;
    if (!bindGroups.has(key)) {
      if (bindGroups.size === MAX_BIND_GROUPS) bindGroups.clear();
      const resources = [
        { buffer: recorder.uniforms, size: this.layout.size },
        ...bound.map(({ buffer }) => ({ buffer })),
      ];
      const entries = resources.map((resource, binding) => ({ binding, resource }));
      bindGroups.set(key, recorder.gpu.device.createBindGroup({ layout: layouts[0], entries }));
    }
    return bindGroups.get(key)!;
  }
}

function widest(a: Access, b: Access): Access {
  return ACCESSES.indexOf(a) > ACCESSES.indexOf(b) ? a : b;
}
