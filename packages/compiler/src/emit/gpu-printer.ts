import { loopsToUnroll } from '../analysis/counted-loops';
import type { Aliasing, Geometry, Image } from '../image';
import type { ArrayVariable, Statement } from '../ir/nodes';
import type { ValidatedKernel } from '../ir/validate';
import { allState, someStatement } from '../ir/walk';
import { storageType, type Dialect } from './c-dialect';
import { CPrinter } from './c-printer';
import type { GpuMapping } from './gpu-mapping';

/** An unsigned 32-bit expression for one axis of the grid. Axis 0 is the fastest. */
type GridQuery = (axis: number) => string;

export interface GpuDialect extends Dialect {
  readonly threadId: GridQuery;
  readonly blockId: GridQuery;
  readonly blockSize: GridQuery;
  readonly blockCount: GridQuery;
  /** What precedes the type in the declaration of an array in local memory. */
  readonly localArray: string;
  /** A statement. */
  readonly barrier: string;
}

/** Prints the launch shapes that `chooseMapping` picks from, and the merging of reductions. */
export abstract class GpuPrinter extends CPrinter {
  protected readonly synchronises = someStatement(
    this.kernel.body,
    (statement) => statement.kind === 'barrier' && statement.scope !== 'subGroup',
  );
  protected inMain = true;
  protected readonly unrolled = loopsToUnroll(this.kernel.body);

  constructor(
    kernel: ValidatedKernel,
    private readonly gpu: GpuDialect,
    aliasing: Aliasing,
  ) {
    super(kernel, gpu, aliasing);
  }

  /** What goes before the helper functions. Asked for once the entry points are printed. */
  protected abstract prelude(): string[];
  /** Prints a kernel function around `writeBody`. Its blocks have at most `threads` threads. */
  protected abstract entryPoint(name: string, threads: number, writeBody: () => void): void;
  /** Runs in each item of an ND-range, before the body. */
  protected startGroup?(): void;
  /** Takes the whole tiles of a mapping that is `wide`, if it can, and moves `at` past them. */
  protected wideTiles?(mapping: GpuMapping, advance: string): void;
  /** An expression for `value` in the thread `gap` further on, where a sub-group can trade values. */
  protected shiftDown?(value: string, gap: string): string;

  /** The body for one work-item, whose ids are defined. */
  protected item(): void {
    this.declaredBody(this.kernel.body);
  }

  protected override statement(statement: Statement): void {
    const unrolling = this.unrolled.get(statement);
    if (unrolling) this.out.line(`#pragma unroll ${unrolling.factor ?? ''}`.trim());
    super.statement(statement);
  }

  image(mapping: GpuMapping): Image {
    const { entry, parameters, sites } = this.signature;
    const define = (name: string, threads: number, writeBody: () => void): void =>
      this.entryPoint(name, threads, () => {
        this.declareArrays('private');
        writeBody();
      });
    const reduces = this.kernel.reductions.length > 0;
    const { finishThreads } = mapping;
    define(entry, mapping.threads, () => this.main(mapping));
    this.inMain = false;
    if (reduces) define(`${entry}_finish`, finishThreads, () => this.finish(finishThreads));
    const oneBlock: Geometry = {
      globalSize: [finishThreads, 1, 1],
      localSize: [finishThreads, 1, 1],
    };
    return {
      source: this.source(this.prelude()),
      entry,
      parameters,
      sites,
      geometry: mapping.geometry,
      layout: mapping.layout,
      finish: reduces ? { ...oneBlock, entry: `${entry}_finish` } : undefined,
    };
  }

  protected get threadInBlock(): string {
    return flatten(this.gpu.threadId, this.gpu.blockSize);
  }

  private main(mapping: GpuMapping): void {
    const { kernel, gpu } = this;
    if (kernel.shape.dimensions === 0) return this.declaredBody(kernel.body);
    this.startReductions();
    if (kernel.shape.localRange) this.groups(mapping);
    else if (mapping.linear) this.strided(mapping);
    else this.grid(mapping);
    if (kernel.reductions.length === 0) return;
    // A combiner's fault names a work-item, and past the loop over items there is none.
    if (!kernel.shape.localRange) for (const id of kernel.ids.global) this.define(id, '0');
    this.reduceBlock(mapping.threads, () => this.storeTo(flatten(gpu.blockId, gpu.blockCount)));
  }

  private groups({ linear }: GpuMapping): void {
    const { kernel, gpu } = this;
    const { local, group } = kernel.ids;
    this.declareArrays('local', gpu.localArray);
    local.forEach((id, d) => this.define(id, gpu.threadId(this.axis(d))));
    if (linear) this.defineCoordinates(group, gpu.blockId(0), this.groupCounts());
    else group.forEach((id, d) => this.define(id, gpu.blockId(this.axis(d))));
    this.defineGlobalIdsFromLocal();
    this.startGroup?.();
    this.out.braces('', () => this.item());
  }

  /** A thread for each item, or for a few in a column, in blocks that may reach past the range. */
  private grid({ itemsPerThread }: GpuMapping): void {
    const { kernel, gpu, out } = this;
    const rowDimension = kernel.shape.dimensions - 2;
    const positions = kernel.range.map((_, d) => {
      const axis = this.axis(d);
      const thread = `${gpu.blockId(axis)} * ${gpu.blockSize(axis)} + ${gpu.threadId(axis)}`;
      return d === rowDimension && itemsPerThread > 1 ? `(${thread}) * ${itemsPerThread}` : thread;
    });
    const sizes = kernel.range.map((size) => this.name(size));
    const outside = positions.map((position, d) => `${position} >= ${sizes[d]}`);
    out.line(`if (${outside.join(' || ')}) return;`);
    const item = (step?: string): void => {
      kernel.ids.global.forEach((id, d) =>
        this.define(id, step && d === rowDimension ? `top + ${step}` : positions[d]),
      );
      this.item();
    };
    if (itemsPerThread === 1) return item();
    const rows = sizes[rowDimension];
    out.line(`const int top = ${positions[rowDimension]};`);
    out.braces(`if (top + ${itemsPerThread} <= ${rows})`, () => {
      out.line('#pragma unroll');
      out.braces(`for (int step = 0; step < ${itemsPerThread}; step++)`, () => item('step'));
      out.line('return;');
    });
    out.line('#pragma unroll 1');
    out.braces(`for (int step = 0; top + step < ${rows}; step++)`, () => item('step'));
  }

  /** Blocks stride over the flattened range. Each thread has several items' loads in flight. */
  private strided(mapping: GpuMapping): void {
    const { threads, shrinks, itemsPerThread, narrow } = mapping;
    const { kernel, gpu, out } = this;
    const type = gpu.types[narrow ? 'i32' : 'i64'];
    const sizes = kernel.range.map((size) => this.name(size));
    const tile = threads * itemsPerThread;
    const perBlock = shrinks ? `(${type})${gpu.blockSize(0)}` : tile;
    const item = (position: string): void => {
      this.defineCoordinates(kernel.ids.global, position, sizes);
      this.item();
    };
    out.line(
      `const ${type} total = (${type})${sizes.join(' * ')};`,
      `${type} at = (${type})${gpu.blockId(0)} * ${perBlock} + ${gpu.threadId(0)};`,
    );
    const advance = `at += (${type})${gpu.blockCount(0)} * ${perBlock}`;
    if (mapping.wide) this.wideTiles!(mapping, advance);
    out.line('#pragma unroll 1');
    out.braces(`for (; at < total - ${tile - threads}; ${advance})`, () => {
      out.line('#pragma unroll');
      out.braces(`for (int step = 0; step < ${tile}; step += ${threads})`, () =>
        item('(at + step)'),
      );
    });
    if (itemsPerThread === 1) return;
    out.line('#pragma unroll 1');
    out.braces(`for (; at < total; at += ${threads})`, () => item('at'));
  }

  private finish(threads: number): void {
    const { kernel, gpu, out } = this;
    for (const id of [...kernel.ids.global, ...kernel.ids.local]) this.define(id, '0');
    this.startReductions();
    out.braces(`for (int part = ${gpu.threadId(0)}; part < partialCount; part += ${threads})`, () =>
      this.mergeFrom('part'),
    );
    this.reduceBlock(threads, () => {
      for (const { finish } of kernel.reductions) this.routine(finish);
    });
  }

  /** Merges the block's accumulators pairwise, and gives the result to its first thread. */
  private reduceBlock(threads: number, useResult: () => void): void {
    const { kernel, gpu, out } = this;
    const shared = (partials: ArrayVariable): string => `${this.name(partials)}_shared`;
    for (const { partials } of allState(kernel)) {
      out.line(
        `${gpu.localArray}${storageType(gpu, partials.element)} ${shared(partials)}[${threads}];`,
      );
    }
    out.line(`const int thread = ${this.threadInBlock};`);
    const firstGap = (2 ** Math.ceil(Math.log2(threads))) >> 1;
    const lanes = this.shiftDown && threads >= kernel.subGroupSize ? kernel.subGroupSize : 1;
    out.braces(`for (int gap = ${firstGap}; gap >= ${lanes}; gap >>= 1)`, () => {
      out.braces('if (thread >= gap && thread < 2 * gap)', () => this.storeTo('thread', shared));
      out.line(gpu.barrier);
      out.braces(`if (thread < gap && thread + gap < ${threads})`, () =>
        this.mergeFrom('thread + gap', shared),
      );
    });
    if (lanes > 1) out.braces(`if (thread < ${lanes})`, () => this.reduceSubGroup(lanes));
    out.braces('if (thread == 0)', useResult);
  }

  private reduceSubGroup(lanes: number): void {
    const { kernel, out } = this;
    out.braces(`for (int gap = ${lanes / 2}; gap > 0; gap >>= 1)`, () => {
      for (const { accumulator, other } of allState(kernel)) {
        out.line(`${this.name(other)} = ${this.shiftDown!(this.name(accumulator), 'gap')};`);
      }
      out.braces('if (thread < gap)', () => {
        for (const { merge } of kernel.reductions) this.routine(merge);
      });
    });
  }

  private axis(dimension: number): number {
    return this.kernel.shape.dimensions - 1 - dimension;
  }
}

function flatten(id: GridQuery, size: GridQuery): string {
  return `${id(0)} + ${size(0)} * (${id(1)} + ${size(1)} * ${id(2)})`;
}
