import type { Aspect, DeviceInfo } from '@tsycl/ur';
import { GENERATED_MARK } from './binary';
import type { Driver } from './driver';
import type { OpenClPlatform } from './platform';
import { Properties } from './properties';

const DEVICE = {
  type: 0x1000,
  maxComputeUnits: 0x1002,
  maxWorkGroupSize: 0x1004,
  maxWorkItemSizes: 0x1005,
  maxMemAllocSize: 0x1010,
  memBaseAddrAlign: 0x1019,
  singleFpConfig: 0x101b,
  globalMemSize: 0x101f,
  localMemSize: 0x1023,
  endianLittle: 0x1026,
  available: 0x1027,
  compilerAvailable: 0x1028,
  queueProperties: 0x102a,
  name: 0x102b,
  vendor: 0x102c,
  driverVersion: 0x102d,
  profile: 0x102e,
  version: 0x102f,
  extensions: 0x1030,
  languageVersion: 0x103d,
  linkerAvailable: 0x103e,
  svmCapabilities: 0x1053,
};

const TYPE = { cpu: 2, gpu: 4, custom: 16 };
const CORRECTLY_ROUNDED_DIVIDE_SQRT = 128;
const SVM_FINE_GRAIN_BUFFER = 2;
export const QUEUE = { outOfOrder: 1, profiling: 2 };

/** How long before the first command that is asked about another may have been enqueued. */
const CLOCK_MARGIN_NS = 2n ** 48n;

export class OpenClDevice {
  readonly properties: Properties<keyof typeof DEVICE>;
  private clockOrigin?: bigint;

  constructor(
    driver: Driver,
    readonly platform: OpenClPlatform,
    readonly handle: bigint,
  ) {
    this.properties = new Properties(DEVICE, (...args) => driver.clGetDeviceInfo(handle, ...args));
  }

  get isCpu(): boolean {
    return (this.properties.number('type') & TYPE.cpu) !== 0;
  }

  /** For generated source. */
  get buildOptions(): string[] {
    const exact = this.properties.number('singleFpConfig') & CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return ['-w', ...(exact ? ['-cl-fp32-correctly-rounded-divide-sqrt'] : [])];
  }

  /** Without it a driver compiles OpenCL C 1.2. */
  get newestLanguageOption(): string {
    if (this.version >= 3) return '-cl-std=CL3.0';
    return this.properties.text('languageVersion').startsWith('OpenCL C 2') ? '-cl-std=CL2.0' : '';
  }

  /** In bytes. */
  get subBufferAlignment(): number {
    return this.properties.number('memBaseAddrAlign') / 8;
  }

  isUsable(): boolean {
    const { properties } = this;
    return (
      this.version >= 1.2 &&
      !(properties.number('type') & TYPE.custom) &&
      (['available', 'compilerAvailable', 'endianLittle'] as const).every((flag) =>
        properties.number(flag),
      ) &&
      (properties.text('profile') === 'FULL_PROFILE' || this.hasExtension('cles_khr_int64'))
    );
  }

  describe(): DeviceInfo {
    const { properties, platform } = this;
    const isGpu = (properties.number('type') & TYPE.gpu) !== 0;
    // A simulator claims every type at once.
    const emulated = this.isCpu && isGpu;
    const type = this.isCpu ? 'cpu' : isGpu ? 'gpu' : 'accelerator';
    // Shared virtual memory belongs to a context, which holds all the platform's devices.
    const sharesMemory = platform.devices.every((device) => device.hasFineGrainedSvm());
    const optional: Partial<Record<Aspect, boolean>> = {
      emulated,
      fp64: this.hasExtension('cl_khr_fp64'),
      atomic64: this.hasExtension('cl_khr_int64_base_atomics'),
      onlineLinker: properties.number('linkerAvailable') !== 0,
      usmHostAllocations: sharesMemory,
      usmSharedAllocations: sharesMemory,
      nativeAssert: sharesMemory,
    };
    const [name, driverVersion] = [properties.text('name'), properties.text('driverVersion')];
    const [x, y = 1, z = 1] = properties.words('maxWorkItemSizes').map(Number);
    return {
      name,
      vendor: properties.text('vendor'),
      driverVersion,
      type,
      aspects: [
        type,
        'onlineCompiler',
        'queueProfiling',
        'usmDeviceAllocations',
        ...(Object.keys(optional) as Aspect[]).filter((aspect) => optional[aspect]),
      ],
      maxComputeUnits: properties.number('maxComputeUnits'),
      maxWorkGroupSize: properties.number('maxWorkGroupSize'),
      maxWorkItemSizes: [x, y, z],
      globalMemSize: properties.number('globalMemSize'),
      maxMemAllocSize: properties.number('maxMemAllocSize'),
      localMemSize: properties.number('localMemSize'),
      memBaseAddrAlign: properties.number('memBaseAddrAlign'),
      hostUnifiedMemory: false,
      imageFormat: 'opencl',
      // After such a barrier, PoCL may send all items down the branch that the first one takes.
      mishandlesSkippedBarriers: platform.info.name === 'Portable Computing Language',
      buildIdentity: [
        GENERATED_MARK.trim(),
        platform.info.version,
        name,
        driverVersion,
        ...this.buildOptions,
      ].join(' '),
    };
  }

  /** Some drivers count from 1970, which is too long ago for a number to keep nanoseconds. */
  nanoseconds(ticks: bigint): number {
    this.clockOrigin ??= ticks > CLOCK_MARGIN_NS ? ticks - CLOCK_MARGIN_NS : 0n;
    return Number(ticks - this.clockOrigin);
  }

  private get version(): number {
    return Number(/^OpenCL (\d+\.\d)/.exec(this.properties.text('version'))?.[1]);
  }

  private hasExtension(name: string): boolean {
    return this.properties.text('extensions').split(/\s+/).includes(name);
  }

  private hasFineGrainedSvm(): boolean {
    return (
      this.version >= 2 && (this.properties.number('svmCapabilities') & SVM_FINE_GRAIN_BUFFER) !== 0
    );
  }
}
