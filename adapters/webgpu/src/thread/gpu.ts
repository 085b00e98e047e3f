import { availableParallelism, totalmem } from 'node:os';
import { UrError, UrResult, type Aspect } from '@tsycl/ur';
import type { Activity } from '../activity';
import type { DeviceFacts, Failure } from '../protocol';
import { withoutStderr } from './stderr';

const DAWN_FLAGS = [
  // For chromium_disable_uniformity_analysis.
  'enable-dawn-features=allow_unsafe_apis',
  'disable-dawn-features=timestamp_quantization',
];

/** The last two are for users' own WGSL. */
const FEATURES: GPUFeatureName[] = ['timestamp-query', 'subgroups', 'shader-f16'];

/** A device gets only the minimum of each unless it asks for more. */
const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
  'maxComputeWorkgroupSizeZ',
] as const;

/** WebGPU does not tell. This sizes reductions, where too many groups cost less than too few. */
const ASSUMED_COMPUTE_UNITS = 64;
/** Generated code counts bytes in a u32. */
const MAX_ADDRESSABLE_BYTES = 2 ** 32 - 2 ** 21;

const MAX_REASON_LENGTH = 400;

/** WebGPU's flags, which Dawn leaves out of the globals. */
export const Usage = {
  MAP_READ: 1,
  COPY_SRC: 4,
  COPY_DST: 8,
  UNIFORM: 64,
  STORAGE: 128,
  QUERY_RESOLVE: 512,
};
export const COMPUTE_STAGE = 4;

export class Gpu {
  readonly facts: DeviceFacts;
  readonly maxBindings: number;
  loss?: Failure;

  /** Dawn crashes if `instance` is collected before the device. */
  constructor(
    readonly instance: GPU,
    info: GPUAdapterInfo,
    readonly device: GPUDevice,
    readonly activity: Activity,
  ) {
    this.facts = factsOf(info, device);
    this.maxBindings = device.limits.maxStorageBuffersPerShaderStage;
    void device.lost.then(({ message }) => {
      this.loss = { result: UrResult.ERROR_DEVICE_LOST, message: `Dawn reports: ${message}` };
    });
  }

  /** Dawn would only print an error of the calls from here to the matching `stopCatching`. */
  startCatching(): void {
    this.device.pushErrorScope('internal');
    this.device.pushErrorScope('validation');
    this.device.pushErrorScope('out-of-memory');
  }

  /** `result` is for an error other than a lack of memory. */
  async stopCatching(result: UrResult): Promise<Failure | undefined> {
    const scopes = [UrResult.ERROR_OUT_OF_DEVICE_MEMORY, result, result].map(async (result) => {
      const error = await this.device.popErrorScope();
      return error ? { result, message: `Dawn reports: ${error.message.trim()}` } : undefined;
    });
    const failures = await this.activity.during(
      Promise.all(scopes.map((scope) => scope.catch(failureOf))),
    );
    return this.loss ?? failures.find(Boolean);
  }

  /** Gives what `create` makes, which is unusable if the verdict turns out to be a failure. */
  checked<T>(result: UrResult, create: () => T): [T, verdict: Promise<Failure | undefined>] {
    this.startCatching();
    let made: T, verdict;
    try {
      made = create();
    } finally {
      verdict = this.stopCatching(result);
    }
    return [made, verdict];
  }
}

export async function openGpu(addonPath: string, activity: Activity): Promise<Gpu> {
  const { create } = require(addonPath) as { create(flags: string[]): GPU };
  const [[instance, request], printed] = withoutStderr(() => {
    const instance = create(DAWN_FLAGS);
    return [instance, instance.requestAdapter({ powerPreference: 'high-performance' })] as const;
  });
  const adapter = await request;
  if (!adapter) {
    const reason = printed.replace(/\s+/g, ' ').trim().slice(0, MAX_REASON_LENGTH);
    throw new UrError(
      UrResult.ERROR_DEVICE_NOT_FOUND,
      `Dawn found no Vulkan, Metal or Direct3D 12 device that it can use${reason && ` (${reason})`}`,
    );
  }
  const device = await adapter.requestDevice({
    requiredFeatures: FEATURES.filter((feature) => adapter.features.has(feature)),
    requiredLimits: Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]])),
  });
  return new Gpu(instance, adapter.info, device, activity);
}

export function failureOf(error: unknown): Failure {
  const { result = UrResult.ERROR_ADAPTER_SPECIFIC, message = String(error) } = error as Failure;
  return { result, message };
}

function factsOf(info: GPUAdapterInfo, { limits, features }: GPUDevice): DeviceFacts {
  const software = info.isFallbackAdapter;
  const aspects: Aspect[] = software ? ['cpu', 'emulated'] : ['gpu'];
  aspects.push('onlineCompiler', 'usmDeviceAllocations');
  if (features.has('timestamp-query')) aspects.push('queueProfiling');
  const { maxBufferSize, maxStorageBufferBindingSize } = limits;
  return {
    maxGroupsPerAxis: limits.maxComputeWorkgroupsPerDimension,
    info: {
      name: info.device || info.description,
      vendor: info.vendor,
      driverVersion: info.description,
      type: software ? 'cpu' : 'gpu',
      aspects,
      maxComputeUnits: software ? availableParallelism() : ASSUMED_COMPUTE_UNITS,
      maxWorkGroupSize: limits.maxComputeInvocationsPerWorkgroup,
      maxWorkItemSizes: [
        limits.maxComputeWorkgroupSizeX,
        limits.maxComputeWorkgroupSizeY,
        limits.maxComputeWorkgroupSizeZ,
      ],
      // WebGPU does not tell this either.
      globalMemSize: totalmem(),
      maxMemAllocSize: Math.min(maxBufferSize, maxStorageBufferBindingSize, MAX_ADDRESSABLE_BYTES),
      localMemSize: limits.maxComputeWorkgroupStorageSize,
      memBaseAddrAlign: 8 * limits.minStorageBufferOffsetAlignment,
      hostUnifiedMemory: false,
      imageFormat: 'wgsl',
      buildIdentity: 'wgsl',
      architecture: 'wgsl',
    },
  };
}
