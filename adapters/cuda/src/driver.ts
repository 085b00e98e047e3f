import { load, type LibraryHandle } from 'koffi';
import { UrError, UrResult } from '@tsycl/ur';

const DRIVER_LIBRARY = process.platform === 'win32' ? 'nvcuda.dll' : 'libcuda.so.1';

/** Handles and device addresses are passed as 64-bit integers, and results through `void *`. */
const SIGNATURES = {
  cuInit: 'uint',
  cuDriverGetVersion: 'void *',
  cuDeviceGetCount: 'void *',
  cuDeviceGet: 'void *, int',
  cuDeviceGetName: 'void *, int, int',
  cuDeviceGetAttribute: 'void *, int, int',
  cuDeviceTotalMem_v2: 'void *, int',
  cuDevicePrimaryCtxRetain: 'void *, int',
  cuCtxSetCurrent: 'uint64',
  cuCtxGetDevice: 'void *',
  cuStreamCreate: 'void *, uint',
  cuStreamDestroy_v2: 'uint64',
  cuStreamWaitEvent: 'uint64, uint64, uint',
  cuStreamWaitValue32_v2: 'uint64, uint64, uint32, uint',
  cuStreamWriteValue32_v2: 'uint64, uint64, uint32, uint',
  cuEventCreate: 'void *, uint',
  cuEventRecord: 'uint64, uint64',
  cuEventQuery: 'uint64',
  cuEventSynchronize: 'uint64',
  cuEventElapsedTime: 'void *, uint64, uint64',
  cuMemAlloc_v2: 'void *, size_t',
  cuMemAllocManaged: 'void *, size_t, uint',
  cuMemHostAlloc: 'void *, size_t, uint',
  cuMemGetAddressRange_v2: 'void *, void *, uint64',
  cuMemFree_v2: 'uint64',
  cuMemFreeHost: 'uint64',
  cuMemcpyAsync: 'uint64, uint64, size_t, uint64',
  cuMemcpyHtoDAsync_v2: 'uint64, void *, size_t, uint64',
  cuMemcpyDtoHAsync_v2: 'void *, uint64, size_t, uint64',
  cuMemsetD8Async: 'uint64, uint8, size_t, uint64',
  cuMemsetD16Async: 'uint64, uint16, size_t, uint64',
  cuMemsetD32Async: 'uint64, uint32, size_t, uint64',
  cuMemsetD2D32Async: 'uint64, size_t, uint32, size_t, size_t, uint64',
  cuModuleLoadData: 'void *, void *',
  cuModuleUnload: 'uint64',
  cuModuleGetFunction: 'void *, uint64, str',
  cuModuleGetFunctionCount: 'void *, uint64',
  cuModuleEnumerateFunctions: 'void *, uint, uint64',
  cuFuncGetName: '_Out_ const char **, uint64',
  cuFuncGetAttribute: 'void *, int, uint64',
  cuFuncGetParamInfo: 'uint64, size_t, void *, void *',
  cuLinkCreate_v2: 'uint, void *, void *, void *',
  cuLinkAddData_v2: 'uint64, int, void *, size_t, str, uint, void *, void *',
  cuLinkComplete: 'uint64, void *, void *',
  cuLinkDestroy: 'uint64',
  cuLaunchKernelEx: 'uint64, uint64, uint64, uint64',
  cuGraphCreate: 'void *, uint',
  cuGraphAddKernelNode_v2: 'void *, uint64, void *, size_t, void *',
  cuGraphInstantiateWithFlags: 'void *, uint64, uint64',
  cuGraphExecKernelNodeSetParams_v2: 'uint64, uint64, void *',
  cuGraphLaunch: 'uint64, uint64',
  cuGraphExecDestroy: 'uint64',
  cuGraphDestroy: 'uint64',
};

const SUCCESS = 0;
const NOT_READY = 600;

const RESULTS = new Map([
  [1, UrResult.ERROR_INVALID_VALUE],
  [2, UrResult.ERROR_OUT_OF_DEVICE_MEMORY],
  [100, UrResult.ERROR_DEVICE_NOT_FOUND],
  [200, UrResult.ERROR_INVALID_BINARY],
  [209, UrResult.ERROR_INVALID_BINARY],
  [218, UrResult.ERROR_INVALID_BINARY],
  [222, UrResult.ERROR_INVALID_BINARY],
  [300, UrResult.ERROR_INVALID_BINARY],
  [500, UrResult.ERROR_INVALID_KERNEL_NAME],
  [701, UrResult.ERROR_OUT_OF_RESOURCES],
  [801, UrResult.ERROR_UNSUPPORTED_FEATURE],
  // After these the context is unusable for the rest of the process.
  ...[700, 702, 710, 714, 715, 716, 717, 718, 719].map(
    (status) => [status, UrResult.ERROR_DEVICE_LOST] as const,
  ),
]);

type DriverArgument = number | bigint | string | string[] | ArrayBufferView | null;

/** The driver's functions. Each throws on an error, and returns false only for "not ready". */
export type Driver = Record<keyof typeof SIGNATURES, (...args: DriverArgument[]) => boolean>;

export class DriverError extends UrError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(RESULTS.get(status) ?? UrResult.ERROR_ADAPTER_SPECIFIC, message);
  }
}

export function loadDriver(): Driver {
  let library: LibraryHandle;
  try {
    library = load(DRIVER_LIBRARY);
  } catch {
    throw new UrError(
      UrResult.ERROR_UNINITIALIZED,
      `the NVIDIA driver (${DRIVER_LIBRARY}) was not found; it needs an NVIDIA GPU and its driver`,
    );
  }
  const getErrorString = library.func('int cuGetErrorString(int, _Out_ const char **)');
  const functions = Object.entries(SIGNATURES).map(([name, parameters]) => {
    const call = bind(library, name, parameters);
    const checked = (...args: DriverArgument[]): boolean => {
      const status = call(...args);
      if (status === SUCCESS || status === NOT_READY) return status === SUCCESS;
      const text = [''];
      getErrorString(status, text);
      throw new DriverError(status, `${name} failed: ${text[0]} (CUDA error ${status})`);
    };
    return [name, checked];
  });
  const driver = Object.fromEntries(functions) as Driver;
  driver.cuInit(0);
  return driver;
}

/** Some functions came with CUDA 12.4. An older driver fails only where they are needed. */
function bind(
  library: LibraryHandle,
  name: string,
  parameters: string,
): (...args: DriverArgument[]) => number {
  try {
    return library.func(`int ${name}(${parameters})`);
  } catch {
    return () => {
      throw new UrError(
        UrResult.ERROR_UNSUPPORTED_FEATURE,
        `This needs a newer NVIDIA driver, with ${name}.`,
      );
    };
  }
}

const word = new BigUint64Array(1);
const integer = new Int32Array(1);

/** The 64-bit value that `call` writes through its pointer. */
export function outWord(call: (out: BigUint64Array) => unknown): bigint {
  call(word);
  return word[0];
}

export function outInt(call: (out: Int32Array) => unknown): number {
  call(integer);
  return integer[0];
}
