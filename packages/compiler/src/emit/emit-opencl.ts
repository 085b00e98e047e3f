/**
 * OpenCL C 1.2. A kernel takes each array as two parameters, the buffer and a `ulong` offset in
 * bytes, because a sub-buffer cannot start at just any address.
 */
import type { Image, Parameter } from '../image';
import { isFloat, product } from '../ir/build';
import type { AtomicOperator, Kernel, MachineType, Type } from '../ir/nodes';
import { validate } from '../ir/validate';
import { contains } from '../ir/walk';
import { convergeAtBarriers } from '../passes/converge-at-barriers';
import { C_TYPES, type AtomicSpace } from './c-dialect';
import { chooseMapping, fastestFirst } from './gpu-mapping';
import { GpuPrinter, type GpuDialect } from './gpu-printer';
import { DEVICE_FENCE, F64_BITS, REPORT } from './opencl-support';
import type { EmitOptions } from './signature';

const ALL_MEMORY = 'CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE';

const OPENCL: GpuDialect = {
  types: { ...C_TYPES, u32: 'uint', i64: 'long', bigI64: 'long', bigU64: 'ulong' },
  helperQualifiers: 'static inline',
  restrict: 'restrict',
  overloadsMath: true,
  infinity: 'INFINITY',
  nan: 'NAN',
  countLeadingZeros: 'clz',
  unfusedF64: {},
  addressSpaces: { global: '__global ', local: '__local ' },
  atomic,
  fences: { group: `mem_fence(${ALL_MEMORY});`, device: 'fenceDevice();' },
  threadId: (axis) => `(uint)get_local_id(${axis})`,
  blockId: (axis) => `(uint)get_group_id(${axis})`,
  blockSize: (axis) => `(uint)get_local_size(${axis})`,
  blockCount: (axis) => `(uint)get_num_groups(${axis})`,
  localArray: '__local ',
  barrier: `barrier(${ALL_MEMORY});`,
};

/** Each goes before the code whose text matches, so a kernel asks for no more than it needs. */
const PRELUDES: readonly [RegExp, string][] = [
  [/\bdouble\b/, '#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF'],
  [/\batom_[a-z]+\(/, '#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable'],
  [/\bfenceDevice\(/, DEVICE_FENCE],
  [/\bbitsOfLong\(/, F64_BITS.ofLong],
  [/\bbitsOfFloat\(/, F64_BITS.ofFloat],
  [/\breport\(/, REPORT],
];

export function emitOpenCl(kernel: Kernel, options: EmitOptions): Image {
  const alone = product(kernel.shape.localRange ?? []) === 1;
  const converged = convergeAtBarriers(kernel, options.target.mishandlesSkippedBarriers && !alone);
  const emitter = new OpenClEmitter(validate(converged), OPENCL, options.aliasing);
  return emitter.image(chooseMapping(kernel, options, { severalRows: true }));
}

/** OpenCL C 1.2 has no atomic load or store, and nothing for floats but to move their bits. */
function atomic(
  operator: AtomicOperator,
  type: MachineType,
  space: AtomicSpace,
): string | undefined {
  const wide = type !== 'i32' && type !== 'u32' && type !== 'f32';
  const [prefix, W] = wide ? ['atom', 'ulong'] : ['atomic', 'uint'];
  const onBits = (name: string, operands: string): string =>
    `as_${OPENCL.types[type]}(${prefix}_${name}((volatile __${space} ${W} *)p, ${operands}))`;
  switch (operator) {
    case 'load':
      return onBits('add', `(${W})0`);
    case 'store':
    case 'exchange':
      return onBits('xchg', `as_${W}(a)`);
    case 'compareExchange':
      return onBits('cmpxchg', `as_${W}(e), as_${W}(a)`);
    case 'add':
    case 'sub':
      return isFloat(type) ? undefined : onBits(operator, `as_${W}(a)`);
    default:
      return isFloat(type) || wide ? undefined : `atomic_${operator}(p, a)`;
  }
}

class OpenClEmitter extends GpuPrinter {
  protected prelude(): string[] {
    const code = this.source([]);
    return PRELUDES.filter(([use]) => use.test(code)).map(([, text]) => text);
  }

  protected fault(report: string): void {
    this.out.line(`report(faultRecord, ${report});`);
  }

  protected override recordField(text: string, type: Type): string {
    if (type === 'f64') return `as_ulong(${text})`;
    return `${type === 'f32' ? 'bitsOfFloat' : 'bitsOfLong'}(${text})`;
  }

  /** Sub-groups have one item, so only work-group barriers get here. */
  protected groupStatement(): void {
    // An item that is alone needs none, and PoCL aborts on some loops with barriers in such a group.
    const alone = this.inMain && this.kernel.shape.localRange?.every((size) => size === 1);
    if (!alone) this.out.line(OPENCL.barrier);
  }

  protected entryPoint(name: string, _threads: number, writeBody: () => void): void {
    const { kernel, signature, out } = this;
    const exclusive = !contains(kernel.body, 'barrier', 'fence');
    const offsets: string[] = [];
    const declared = signature.parameters.map((parameter) => {
      const plain =
        parameter.kind === 'faultRecord'
          ? 'ulong *faultRecord'
          : this.parameter(parameter, exclusive);
      if (!isMemory(parameter)) return plain;
      const pointer = signature.nameOfParameter(parameter);
      const type = `__global ${plain.slice(0, plain.indexOf('*'))}*`;
      offsets.push(`${pointer} = (${type})((__global char *)${pointer} + ${pointer}_offset);`);
      return `__global ${plain}, ulong ${pointer}_offset`;
    });
    // Knowing the size, a compiler keeps to the registers that so many items can have.
    const size =
      this.inMain && kernel.shape.localRange
        ? `__attribute__((reqd_work_group_size(${fastestFirst(kernel.shape.localRange).join(', ')}))) `
        : '';
    out.braces(`__kernel ${size}void ${name}(${declared.join(', ')})`, () => {
      out.line(...offsets);
      writeBody();
    });
  }
}

function isMemory({ kind }: Parameter): boolean {
  return kind === 'array' || kind === 'faultRecord';
}
