/** CUDA C++ for NVRTC. */
import { fitsRegisters } from '../analysis/counted-loops';
import type { Image } from '../image';
import { isFloat, product } from '../ir/build';
import type { AtomicOperator, Kernel, Operation, Statement } from '../ir/nodes';
import { validate, type ValidatedKernel } from '../ir/validate';
import { contains } from '../ir/walk';
import { C_TYPES } from './c-dialect';
import { reportFunction } from './c-printer';
import { cudaMath } from './cuda-math';
import { WideAccessPrinter } from './cuda-wide-accesses';
import { chooseMapping, type GpuMapping } from './gpu-mapping';
import type { GpuDialect } from './gpu-printer';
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

const REGISTERS_PER_UNIT = 65_536;
/** What a thread needs besides its arrays. */
const WORKING_REGISTERS = 32;

const CUDA: GpuDialect = {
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
  threadId: (axis) => `threadIdx.${'xyz'[axis]}`,
  blockId: (axis) => `blockIdx.${'xyz'[axis]}`,
  blockSize: (axis) => `blockDim.${'xyz'[axis]}`,
  blockCount: (axis) => `gridDim.${'xyz'[axis]}`,
  localArray: '__shared__ __align__(16) ',
  barrier: '__syncthreads();',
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

export function emitCuda(kernel: Kernel, options: EmitOptions): Image {
  const emitter = new CudaEmitter(validate(kernel), options);
  const abilities = { wideAccesses: true, severalRows: true, anyBlockSize: true };
  return emitter.image(chooseMapping(kernel, options, abilities));
}

class CudaEmitter extends WideAccessPrinter {
  /** The items of a group stop together, so that none waits for what a failed one never writes. */
  private readonly failsAsGroup = this.synchronises && this.signature.canFault;

  constructor(
    kernel: ValidatedKernel,
    private readonly options: EmitOptions,
  ) {
    super(kernel, CUDA, options.aliasing);
  }

  override image(mapping: GpuMapping): Image {
    if (this.signature.canFault) this.signature.parameters.push({ kind: 'launchNumber' });
    return super.image(mapping);
  }

  protected prelude(): string[] {
    return this.signature.canFault ? REPORT : [];
  }

  protected override startGroup(): void {
    if (!this.failsAsGroup) return;
    this.out.line('__shared__ volatile bool groupFailed;', 'groupFailed = false;', CUDA.barrier);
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
    this.out.line(CUDA.barrier);
    if (this.failsAsGroup) this.out.line('if (groupFailed) return;');
  }

  protected override shiftDown(value: string, gap: string): string {
    return `__shfl_down_sync(~0u, ${value}, ${gap})`;
  }

  protected override operation(expression: Operation, texts?: string[]): string {
    const special = cudaMath(expression, this.options.fastMath === true);
    if (!special) return super.operation(expression, texts);
    const { name, definition, operands } = special;
    this.helpers.set(name, `${CUDA.helperQualifiers} ${definition}`);
    return `${name}(${(texts ?? operands.map((each) => this.expression(each))).join(', ')})`;
  }

  /** The lanes of this thread's warp that exist. */
  private warpMask(): string {
    const threads = product(this.kernel.shape.localRange!);
    const spare = threads % this.kernel.subGroupSize;
    return spare === 0
      ? '~0u'
      : `${this.threadInBlock} < ${threads - spare} ? ~0u : ${2 ** spare - 1}u`;
  }

  /**
   * Left alone, NVRTC spends so many registers around large private arrays that a multiprocessor
   * holds one block, and idles at each of its barriers.
   */
  private launchBounds(threads: number): string {
    const held = this.kernel.arrays
      .filter(fitsRegisters)
      .reduce((words, { length, element }) => words + length! * Math.ceil(element.bytes / 4), 0);
    const share = REGISTERS_PER_UNIT / 2 / threads;
    const fitsTwice = held > share / 2 && held + WORKING_REGISTERS <= share;
    return this.synchronises && fitsTwice ? `${threads}, 2` : `${threads}`;
  }

  protected entryPoint(name: string, threads: number, writeBody: () => void): void {
    const declared = this.signature.parameters.map((each) =>
      this.parameter(each, !contains(this.kernel.body, 'barrier', 'fence')),
    );
    const head = `extern "C" __global__ void __launch_bounds__(${this.launchBounds(threads)}) ${name}`;
    this.out.braces(`${head}(${declared.join(', ')})`, writeBody);
  }
}
