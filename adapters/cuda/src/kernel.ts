import {
  UrResult,
  type KernelGroupInfo,
  type KernelInfo,
  type ParameterInfo,
  type UrError,
} from '@tsycl/ur';
import type { CudaDevice } from './device';
import { outInt, outWord } from './driver';
import { demangle } from './mangling';

const ATTRIBUTES = { maxThreadsPerBlock: 0, sharedBytes: 1, localBytes: 3 };

export class CudaKernel {
  /** `declaredParameters` asks the compiler, for a kernel whose symbol does not spell them. */
  constructor(
    private readonly device: CudaDevice,
    readonly handle: bigint,
    private readonly declaredParameters?: (name: string) => ParameterInfo[] | undefined,
  ) {}

  get symbol(): string {
    const name = [''];
    this.device.activate().cuFuncGetName(name, this.handle);
    return name[0];
  }

  info(): KernelInfo {
    const { symbol } = this;
    const { name, parameters } = demangle(symbol);
    const declared = name === symbol ? this.declaredParameters?.(name) : parameters;
    const sizes = this.parameterSizes();
    return {
      name,
      parameters: sizes.map((size, k) => ({ ...declared?.[k], size })),
      dynamicLocalMemory: true,
    };
  }

  groupInfo(): KernelGroupInfo {
    const driver = this.device.activate();
    const attribute = (name: keyof typeof ATTRIBUTES): number =>
      outInt((out) => driver.cuFuncGetAttribute(out, ATTRIBUTES[name], this.handle));
    // CUDA's local memory is SYCL's private memory.
    return {
      privateMemSize: attribute('localBytes'),
      localMemSize: attribute('sharedBytes'),
      maxWorkGroupSize: attribute('maxThreadsPerBlock'),
    };
  }

  /** The driver has no count of parameters, only an error past the last. */
  private parameterSizes(): number[] {
    const driver = this.device.activate();
    const offset = new BigUint64Array(1);
    const sizes: number[] = [];
    try {
      for (;;) {
        sizes.push(
          Number(
            outWord((out) => driver.cuFuncGetParamInfo(this.handle, sizes.length, offset, out)),
          ),
        );
      }
    } catch (error) {
      if ((error as UrError).result !== UrResult.ERROR_INVALID_VALUE) throw error;
      return sizes;
    }
  }
}
