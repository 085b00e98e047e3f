import {
  ArgumentBlock,
  nativeAddress,
  UrError,
  UrResult,
  type Handles,
  type KernelArgument,
  type KernelGroupInfo,
  type KernelInfo,
  type NativeHandle,
  type ParameterInfo,
  type Size3,
  type ValueType,
} from '@tsycl/ur';
import type { OpenClContext } from './context';
import type { OpenClDevice } from './device';
import type { Driver } from './driver';
import { unless } from './errors';
import type { OpenClMemory } from './memory';
import type { OpenClProgram } from './program';
import { Properties } from './properties';

const KERNEL = { name: 0x1190, parameterCount: 0x1191, context: 0x1193, program: 0x1194 };
const BUILD = { status: 0x1181 };
const BUILD_SUCCESS = 0;
const PARAMETER = { space: 0x1196, typeName: 0x1198, qualifiers: 0x1199, name: 0x119a };
const GROUP = {
  maxSize: 0x11b0,
  requiredSize: 0x11b1,
  localMemSize: 0x11b2,
  privateMemSize: 0x11b4,
};
const SPACE = { global: 0x119b, local: 0x119c, constant: 0x119d };
const CONST_QUALIFIER = 1;

const VALUE_TYPES = new Map<string, ValueType>([
  ['char', 'i8'],
  ['uchar', 'u8'],
  ['short', 'i16'],
  ['ushort', 'u16'],
  ['int', 'i32'],
  ['uint', 'u32'],
  ['long', 'i64'],
  ['ulong', 'u64'],
  ['float', 'f32'],
  ['double', 'f64'],
]);

const OPAQUE_TYPE = /\b(image\w+_t|sampler_t|queue_t|pipe)\b/;
/** Drivers copy a parameter's whole size from a scalar, or take any scalar of that size. */
const AGGREGATE_TYPE = /^(struct|union) |^(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)$/;

type WithMemory = Handles & { memory: OpenClMemory };

const block = new ArgumentBlock<WithMemory>(() => 0n);
const word = new BigUint64Array(1);

/** The kernels made here, each for one device. PoCL says that they are built for all, and then aborts. */
const created = new Map<bigint, OpenClKernel>();

export class OpenClKernel {
  private readonly groupInfos = new Map<OpenClDevice, KernelGroupInfo>();

  /** A generated kernel takes each memory argument as two: the buffer, and a `ulong` byte offset. */
  private constructor(
    private readonly driver: Driver,
    readonly handle: bigint,
    private readonly takesOffsets: boolean,
    private readonly device: OpenClDevice,
  ) {
    // Asked later, a driver would count the last launch's local arguments too.
    this.groupInfo(device);
  }

  static create(
    { context: { driver }, device, handle, generated }: OpenClProgram,
    name: string,
  ): OpenClKernel {
    const kernel = new OpenClKernel(driver, driver.clCreateKernel(handle, name), generated, device);
    created.set(kernel.handle, kernel);
    return kernel;
  }

  static borrow(context: OpenClContext, device: OpenClDevice, native: NativeHandle): OpenClKernel {
    const { driver } = context;
    const handle = nativeAddress(native);
    const properties = propertiesOf(driver, handle);
    context.checkOwns('cl_kernel', properties.word('context'));
    const build = new Properties(BUILD, (...args) =>
      driver.clGetProgramBuildInfo(properties.word('program'), device.handle, ...args),
    );
    const owner = created.get(handle)?.device ?? device;
    if (owner !== device || build.number('status') !== BUILD_SUCCESS) {
      throw new UrError(
        UrResult.ERROR_INVALID_DEVICE,
        'The cl_kernel is built for another device.',
      );
    }
    const kernel = new OpenClKernel(driver, handle, false, device);
    driver.clRetainKernel(handle);
    return kernel;
  }

  info(): KernelInfo {
    const properties = propertiesOf(this.driver, this.handle);
    const name = properties.text('name');
    if (this.takesOffsets) return { name };
    const parameters = Array.from(
      { length: properties.number('parameterCount') },
      (_, index) => unless(UrResult.ERROR_UNSUPPORTED_FEATURE, () => this.parameter(index)) ?? {},
    );
    return { name, parameters, offsetAlignment: this.device.subBufferAlignment };
  }

  groupInfo(device: OpenClDevice): KernelGroupInfo {
    let info = this.groupInfos.get(device);
    if (info) return info;
    const properties = new Properties(GROUP, (...args) =>
      this.driver.clGetKernelWorkGroupInfo(this.handle, device.handle, ...args),
    );
    const required = properties.words('requiredSize').map(Number) as Size3;
    info = {
      privateMemSize: properties.number('privateMemSize'),
      localMemSize: properties.number('localMemSize'),
      maxWorkGroupSize: properties.number('maxSize'),
      requiredWorkGroupSize: required[0] > 0 ? required : undefined,
    };
    this.groupInfos.set(device, info);
    return info;
  }

  /** Adds the sub-buffers that it makes to `subBuffers`, for the caller to release after the launch. */
  setArguments(
    args: readonly KernelArgument<WithMemory>[],
    device: OpenClDevice,
    subBuffers: bigint[],
  ): void {
    const { driver, handle } = this;
    let index = 0;
    const setWord = (value: bigint): void => {
      word[0] = value;
      driver.clSetKernelArg(handle, index++, word.byteLength, word);
    };
    for (const argument of args) {
      if (argument.kind === 'local') {
        driver.clSetKernelArg(handle, index++, argument.value, null);
      } else if (argument.kind === 'value') {
        const size = block.pack([argument]);
        driver.clSetKernelArg(handle, index++, size, block.bytes);
      } else if (this.takesOffsets) {
        setWord(argument.memory.handle);
        setWord(BigInt(argument.offset));
      } else if (argument.offset === 0) {
        setWord(argument.memory.handle);
      } else {
        checkAlignment(index, argument.offset, device);
        subBuffers.push(argument.memory.from(argument.offset));
        setWord(subBuffers.at(-1)!);
      }
    }
  }

  release(): void {
    if (created.get(this.handle) === this) created.delete(this.handle);
    this.driver.clReleaseKernel(this.handle);
  }

  private parameter(index: number): ParameterInfo {
    const properties = new Properties(PARAMETER, (...args) =>
      this.driver.clGetKernelArgInfo(this.handle, index, ...args),
    );
    const [name, space] = [properties.text('name'), properties.number('space')];
    const typeName = properties.text('typeName');
    if (OPAQUE_TYPE.test(typeName)) return { name, kind: 'opaque' };
    // A pointer to vectors points at their components too.
    const type = VALUE_TYPES.get(typeName.replace(/^unsigned /, 'u').replace(/\d*\s*\*$/, ''));
    if (space === SPACE.local) return { name, kind: 'local', type };
    if (space !== SPACE.global && space !== SPACE.constant)
      return { name, kind: AGGREGATE_TYPE.test(typeName) ? 'opaque' : 'value', type };
    const readOnly =
      space === SPACE.constant || (properties.number('qualifiers') & CONST_QUALIFIER) !== 0;
    return { name, kind: 'memory', type, readOnly };
  }
}

function propertiesOf(driver: Driver, kernel: bigint): Properties<keyof typeof KERNEL> {
  return new Properties(KERNEL, (...args) => driver.clGetKernelInfo(kernel, ...args));
}

function checkAlignment(index: number, offset: number, { subBufferAlignment }: OpenClDevice): void {
  if (offset % subBufferAlignment === 0) return;
  throw new UrError(
    UrResult.ERROR_MISALIGNED_SUB_BUFFER_OFFSET,
    `Argument ${index} starts ${offset} bytes into its memory, and an OpenCL C kernel on this device ` +
      `needs a multiple of ${subBufferAlignment}. Pass the whole array, and the offset as a number.`,
  );
}
