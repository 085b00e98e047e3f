/** CUDA C++ for NVRTC. */
import type { Geometry, Image } from '../image';
import { isFloat, product } from '../ir/build';
import type { ArrayVariable, AtomicOperator, Kernel, Statement } from '../ir/nodes';
import { validate } from '../ir/validate';
import { contains, someStatement } from '../ir/walk';
import { C_TYPES, storageType, type Dialect } from './c-dialect';
import { CPrinter, reportFunction } from './c-printer';
import { BLOCK_THREADS, chooseMapping, type GpuMapping } from './gpu-mapping';
import type { EmitOptions } from './signature';

const ATOMIC_FUNCTIONS: Partial<Record<AtomicOperator, string>> = {
  add: 'atomicAdd',
  sub: 'atomicAdd',
  min: 'atomicMin',
  max: 'atomicMax',
  and: 'atomicAnd',
  or: 'atomicOr',
  xor: 'atomicXor',
  exchange: 'atomicExch',
  compareExchange: 'atomicCAS',
};

const CUDA: Dialect = {
  types: C_TYPES,
  helperQualifiers: 'static __device__ inline',
  restrict: '__restrict__',
  infinity: '__int_as_float(0x7f800000)',
  nan: '__int_as_float(0x7fc00000)',
  countLeadingZeros: '__clz',
  unfusedF64: { add: '__dadd_rn', sub: '__dsub_rn', mul: '__dmul_rn' },
  atomic(operator, type) {
    const name = ATOMIC_FUNCTIONS[operator];
    const floats = isFloat(type);
    if (!name || (floats && operator !== 'add' && operator !== 'sub')) return undefined;
    // Only the orderings have a signed 64-bit form.
    const signless = type === 'bigI64' && operator !== 'min' && operator !== 'max';
    const T = C_TYPES[signless ? 'bigU64' : type];
    const operands = { sub: `-(${T})a`, compareExchange: `(${T})e, (${T})a` }[operator as string];
    return `${name}((${T} *)p, ${operands ?? `(${T})a`})`;
  },
  fences: { group: '__threadfence_block();', device: '__threadfence();' },
};

// The record is in host memory. Asking a word on the device first spares the bus a million atomics.
const REPORT = [
  '__device__ unsigned lastFailedLaunch;',
  reportFunction(
    'static __device__ __noinline__',
    'unsigned launch, ',
    'atomicExch(&lastFailedLaunch, launch) != launch && atomicCAS((int *)record, 0, site) == 0',
  ),
];

const AXES = ['x', 'y', 'z'];
const THREAD = 'threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)';
const BLOCK = 'blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)';

export function emitCuda(kernel: Kernel, options: EmitOptions): Image {
  const emitter = new CudaEmitter(validate(kernel), CUDA, options.aliasing);
  return emitter.image(chooseMapping(kernel, options));
}

class CudaEmitter extends CPrinter {
  private readonly synchronises = someStatement(
    this.kernel.body,
    (statement) => statement.kind === 'barrier' && statement.scope !== 'subGroup',
  );
  /** The items of a group stop together, so that none waits for what a failed one never writes. */
  private readonly failsAsGroup = this.synchronises && this.signature.canFault;
  private inMain = true;

  image(mapping: GpuMapping): Image {
    const { kernel, signature } = this;
    const { entry, parameters, sites, canFault } = signature;
    if (canFault) parameters.push({ kind: 'launchNumber' });
    const reduces = kernel.reductions.length > 0;
    this.entryPoint(entry, mapping.threads, () => this.main(mapping));
    this.inMain = false;
    if (reduces) this.entryPoint(`${entry}_finish`, BLOCK_THREADS, () => this.finish());
    const oneBlock: Geometry = {
      globalSize: [BLOCK_THREADS, 1, 1],
      localSize: [BLOCK_THREADS, 1, 1],
    };
    return {
      source: this.source(canFault ? REPORT : []),
      entry,
      parameters,
      sites,
      geometry: mapping.geometry,
      finish: reduces ? { ...oneBlock, entry: `${entry}_finish` } : undefined,
    };
  }

  /** A thread that has returned counts as arrived at every later barrier. */
  protected fault(report: string): void {
    this.out.line(`report(faultRecord, launchNumber, ${report});`);
    if (this.failsAsGroup && this.inMain) this.out.line('groupFailed = true;');
    this.out.line('return;');
  }

  protected groupStatement(statement: Statement): void {
    if (statement.kind === 'shuffle') {
      const { target, value, index } = statement;
      const operands = [this.warpMask(), this.expression(value), this.expression(index)];
      return this.out.line(`${this.name(target)} = __shfl_sync(${operands.join(', ')});`);
    }
    if (statement.kind === 'barrier' && statement.scope === 'subGroup') {
      return this.out.line(`__syncwarp(${this.warpMask()});`);
    }
    this.out.line('__syncthreads();');
    if (this.failsAsGroup) this.out.line('if (groupFailed) return;');
  }

  /** The lanes of this thread's warp that exist. */
  private warpMask(): string {
    const threads = product(this.kernel.shape.localRange!);
    const spare = threads % this.kernel.subGroupSize;
    return spare === 0 ? '~0u' : `${THREAD} < ${threads - spare} ? ~0u : ${2 ** spare - 1}u`;
  }

  private entryPoint(name: string, threads: number, writeBody: () => void): void {
    const declared = this.signature.parameters.map((each) =>
      this.parameter(each, !contains(this.kernel.body, 'barrier', 'fence')),
    );
    const head = `extern "C" __global__ void __launch_bounds__(${threads}) ${name}`;
    this.out.braces(`${head}(${declared.join(', ')})`, () => {
      this.declareArrays('private');
      writeBody();
    });
  }

  private main(mapping: GpuMapping): void {
    const { kernel } = this;
    if (kernel.shape.dimensions === 0) return this.declaredBody(kernel.body);
    this.startReductions();
    if (kernel.shape.localRange) this.groups(mapping);
    else if (mapping.linear) this.strided(mapping);
    else this.grid();
    if (kernel.reductions.length === 0) return;
    this.reduceBlock(mapping.threads, () => this.storeTo(BLOCK));
  }

  private groups({ linear }: GpuMapping): void {
    const { kernel, out } = this;
    const { local, group } = kernel.ids;
    this.declareArrays('local', '__shared__ __align__(16) ');
    local.forEach((id, d) => this.define(id, `threadIdx.${this.axis(d)}`));
    if (linear) this.defineCoordinates(group, 'blockIdx.x', this.groupCounts());
    else group.forEach((id, d) => this.define(id, `blockIdx.${this.axis(d)}`));
    this.defineGlobalIdsFromLocal();
    if (this.failsAsGroup) {
      out.line('__shared__ volatile bool groupFailed;', 'groupFailed = false;', '__syncthreads();');
    }
    this.routine(kernel.body);
  }

  /** A thread for each item, in blocks that may reach past the range. */
  private grid(): void {
    const { kernel } = this;
    const positions = kernel.range.map((_, d) => {
      const axis = this.axis(d);
      return `blockIdx.${axis} * blockDim.${axis} + threadIdx.${axis}`;
    });
    const outside = positions.map((position, d) => `${position} >= ${this.name(kernel.range[d])}`);
    this.out.line(`if (${outside.join(' || ')}) return;`);
    kernel.ids.global.forEach((id, d) => this.define(id, positions[d]));
    this.declaredBody(kernel.body);
  }

  /** Blocks stride over the flattened range. Each thread has several items' loads in flight. */
  private strided({ itemsPerThread, narrow }: GpuMapping): void {
    const { kernel, out } = this;
    const type = narrow ? 'int' : 'long long';
    const sizes = kernel.range.map((size) => this.name(size));
    const tile = BLOCK_THREADS * itemsPerThread;
    const item = (position: string): void => {
      this.defineCoordinates(kernel.ids.global, position, sizes);
      this.declaredBody(kernel.body);
    };
    out.line(
      `const ${type} total = (${type})${sizes.join(' * ')};`,
      `${type} at = (${type})blockIdx.x * ${tile} + threadIdx.x;`,
      '#pragma unroll 1',
    );
    const whole = `at < total - ${tile - BLOCK_THREADS}; at += (${type})gridDim.x * ${tile}`;
    out.braces(`for (; ${whole})`, () => {
      out.line('#pragma unroll');
      out.braces(`for (int step = 0; step < ${tile}; step += ${BLOCK_THREADS})`, () =>
        item('(at + step)'),
      );
    });
    if (itemsPerThread === 1) return;
    out.line('#pragma unroll 1');
    out.braces(`for (; at < total; at += ${BLOCK_THREADS})`, () => item('at'));
  }

  private finish(): void {
    const { kernel, out } = this;
    for (const id of [...kernel.ids.global, ...kernel.ids.local]) this.define(id, '0');
    this.startReductions();
    out.braces(`for (int part = threadIdx.x; part < partialCount; part += ${BLOCK_THREADS})`, () =>
      this.mergeFrom('part'),
    );
    this.reduceBlock(BLOCK_THREADS, () => {
      for (const { finish } of kernel.reductions) this.routine(finish);
    });
  }

  /** Merges the block's accumulators pairwise, and gives the result to its first thread. */
  private reduceBlock(threads: number, useResult: () => void): void {
    const { kernel, out } = this;
    const shared = (partials: ArrayVariable): string => `${this.name(partials)}_shared`;
    for (const { partials } of kernel.reductions.flatMap(({ state }) => state)) {
      out.line(
        `__shared__ ${storageType(CUDA, partials.element)} ${shared(partials)}[${threads}];`,
      );
    }
    out.line(`const int thread = ${THREAD};`);
    const firstGap = (2 ** Math.ceil(Math.log2(threads))) >> 1;
    out.braces(`for (int gap = ${firstGap}; gap > 0; gap >>= 1)`, () => {
      out.braces('if (thread >= gap && thread < 2 * gap)', () => this.storeTo('thread', shared));
      out.line('__syncthreads();');
      out.braces(`if (thread < gap && thread + gap < ${threads})`, () =>
        this.mergeFrom('thread + gap', shared),
      );
    });
    out.braces('if (thread == 0)', useResult);
  }

  private axis(dimension: number): string {
    return AXES[this.kernel.shape.dimensions - 1 - dimension];
  }
}
