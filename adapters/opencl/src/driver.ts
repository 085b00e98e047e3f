import { load, type LibraryHandle } from 'koffi';
import { UrError, UrResult } from '@tsycl/ur';
import { failure } from './errors';

const LIBRARIES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/System/Library/Frameworks/OpenCL.framework/OpenCL',
  win32: 'OpenCL.dll',
};
const ICD_LOADER = LIBRARIES[process.platform] ?? 'libOpenCL.so.1';

const INFO = 'uint, size_t, void *, void *';
/** The wait list and the new event. */
const EVENTS = 'uint, void *, void *';

/** Functions that return a status. Handles and addresses are passed as 64-bit integers. */
const CALLS = {
  clGetPlatformIDs: 'uint, void *, void *',
  clGetPlatformInfo: `uint64, ${INFO}`,
  clUnloadPlatformCompiler: 'uint64',
  clGetDeviceIDs: 'uint64, uint64, uint, void *, void *',
  clGetDeviceInfo: `uint64, ${INFO}`,
  clGetContextInfo: `uint64, ${INFO}`,
  clRetainContext: 'uint64',
  clReleaseContext: 'uint64',
  clGetCommandQueueInfo: `uint64, ${INFO}`,
  clRetainCommandQueue: 'uint64',
  clReleaseCommandQueue: 'uint64',
  clFlush: 'uint64',
  clFinish: 'uint64',
  clGetMemObjectInfo: `uint64, ${INFO}`,
  clRetainMemObject: 'uint64',
  clReleaseMemObject: 'uint64',
  clBuildProgram: 'uint64, uint, void *, str, void *, void *',
  clCompileProgram: 'uint64, uint, void *, str, uint, void *, void *, void *, void *',
  clGetProgramInfo: `uint64, ${INFO}`,
  clGetProgramBuildInfo: `uint64, uint64, ${INFO}`,
  clReleaseProgram: 'uint64',
  clGetKernelInfo: `uint64, ${INFO}`,
  clGetKernelArgInfo: `uint64, uint, ${INFO}`,
  clGetKernelWorkGroupInfo: `uint64, uint64, ${INFO}`,
  clSetKernelArg: 'uint64, uint, size_t, void *',
  clRetainKernel: 'uint64',
  clReleaseKernel: 'uint64',
  clEnqueueNDRangeKernel: `uint64, uint64, uint, void *, void *, void *, ${EVENTS}`,
  clEnqueueReadBuffer: `uint64, uint64, uint, size_t, size_t, void *, ${EVENTS}`,
  clEnqueueWriteBuffer: `uint64, uint64, uint, size_t, size_t, void *, ${EVENTS}`,
  clEnqueueCopyBuffer: `uint64, uint64, uint64, size_t, size_t, size_t, ${EVENTS}`,
  clEnqueueFillBuffer: `uint64, uint64, void *, size_t, size_t, size_t, ${EVENTS}`,
  clEnqueueUnmapMemObject: `uint64, uint64, void *, ${EVENTS}`,
  clEnqueueMigrateMemObjects: `uint64, uint, void *, uint64, ${EVENTS}`,
  clWaitForEvents: 'uint, void *',
  clGetEventInfo: `uint64, ${INFO}`,
  clGetEventProfilingInfo: `uint64, ${INFO}`,
  clReleaseEvent: 'uint64',
};

/** Functions that return a handle or an address, and their status through one more parameter. */
const CREATORS = {
  clCreateContext: 'void *, uint, void *, void *, void *',
  clCreateCommandQueue: 'uint64, uint64, uint64',
  clCreateBuffer: 'uint64, uint64, size_t, uint64',
  clCreateSubBuffer: 'uint64, uint64, uint, void *',
  clCreateProgramWithSource: 'uint64, uint, const char **, void *',
  clCreateProgramWithBinary: 'uint64, uint, void *, void *, void *, void *',
  clCreateKernel: 'uint64, str',
  clEnqueueMapBuffer: `uint64, uint64, uint, uint64, size_t, size_t, ${EVENTS}`,
};

/** Functions that fit neither pattern, and go unchecked. */
const OTHERS = {
  clSVMAlloc: ['uint64', 'uint64, uint64, size_t, uint'],
  clSVMFree: ['void', 'uint64, uint64'],
  // A failed link can still return a program, which has the log.
  clLinkProgram: ['uint64', 'uint64, uint, void *, str, uint, void *, void *, void *, void *'],
};

export type DriverArgument = number | bigint | string | string[] | ArrayBufferView | null;
type Call<Result> = (...args: DriverArgument[]) => Result;

/** The ICD loader's functions. Those with a status throw a UrError on failure. */
export type Driver = Record<keyof typeof CALLS, Call<void>> &
  Record<keyof typeof CREATORS, Call<bigint>> &
  Record<keyof typeof OTHERS, Call<number | bigint>>;

export function loadDriver(): Driver {
  const library = loadLibrary();
  const driver: Record<string, Call<unknown>> = {};
  // Each is bound at its first use, because a loader for OpenCL 1.2 lacks the later ones.
  const define = (name: string, bind: () => Call<unknown>): void => {
    driver[name] = (...args) => (driver[name] = bind())(...args);
  };
  for (const [name, parameters] of Object.entries(CALLS)) {
    define(name, () => {
      const call = library.func(`int ${name}(${parameters})`);
      return (...args) => {
        const status = call(...args) as number;
        if (status !== 0) throw failure(name, status);
      };
    });
  }
  const status = new Int32Array(1);
  for (const [name, parameters] of Object.entries(CREATORS)) {
    define(name, () => {
      const call = library.func(`uint64 ${name}(${parameters}, void *)`);
      return (...args) => {
        const handle = BigInt(call(...args, status));
        if (status[0] !== 0) throw failure(name, status[0]);
        return handle;
      };
    });
  }
  for (const [name, [result, parameters]] of Object.entries(OTHERS)) {
    define(name, () => library.func(`${result} ${name}(${parameters})`));
  }
  return driver as Driver;
}

function loadLibrary(): LibraryHandle {
  try {
    return load(ICD_LOADER);
  } catch {
    throw new UrError(
      UrResult.ERROR_UNINITIALIZED,
      `the OpenCL loader (${ICD_LOADER}) was not found; install your device's OpenCL driver`,
    );
  }
}

/** An array of handles or sizes, as the driver takes one. */
export function wordsOf(values: readonly (bigint | number)[]): BigUint64Array {
  const array = new BigUint64Array(values.length);
  values.forEach((value, k) => (array[k] = BigInt(value)));
  return array;
}
