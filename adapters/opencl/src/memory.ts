import { view } from 'koffi';
import { nativeAddress, UrError, UrResult, type NativeHandle } from '@tsycl/ur';
import type { OpenClContext } from './context';
import type { OpenClDevice } from './device';
import { wordsOf, type Driver } from './driver';
import { Properties } from './properties';

const MEMORY = { size: 0x1102, context: 0x1106, parent: 0x1107, offset: 0x1108 };
const FLAGS = { inherited: 0, readWrite: 1, useHostPointer: 8, svmFineGrainBuffer: 1024 };
const CREATE_REGION = 0x1220;

/** A `cl_mem`. Host-visible memory is one too, laid over fine-grained shared virtual memory. */
export class OpenClMemory {
  private constructor(
    private readonly context: OpenClContext,
    readonly handle: bigint,
    private readonly size: number,
    private readonly sharedAddress?: bigint,
  ) {}

  static onDevice(context: OpenClContext, device: OpenClDevice, size: number): OpenClMemory {
    checkSize(device, size);
    const handle = context.driver.clCreateBuffer(context.handle, FLAGS.readWrite, size, 0);
    try {
      // A CPU has nowhere to place it, and its threads may be busy with other commands.
      if (!device.isCpu) context.place(handle, device);
    } catch (error) {
      context.driver.clReleaseMemObject(handle);
      throw error;
    }
    return new OpenClMemory(context, handle, size);
  }

  static shared(
    context: OpenClContext,
    device: OpenClDevice,
    size: number,
  ): { memory: OpenClMemory; bytes: ArrayBuffer } {
    checkSize(device, size);
    const { driver } = context;
    const address = BigInt(
      driver.clSVMAlloc(context.handle, FLAGS.readWrite | FLAGS.svmFineGrainBuffer, size, 0),
    );
    if (!address)
      throw new UrError(
        UrResult.ERROR_OUT_OF_DEVICE_MEMORY,
        `clSVMAlloc could not allocate ${size} bytes`,
      );
    try {
      const handle = driver.clCreateBuffer(
        context.handle,
        FLAGS.readWrite | FLAGS.useHostPointer,
        size,
        address,
      );
      return {
        memory: new OpenClMemory(context, handle, size, address),
        bytes: view(address, size),
      };
    } catch (error) {
      driver.clSVMFree(context.handle, address);
      throw error;
    }
  }

  static borrow(context: OpenClContext, native: NativeHandle, size: number): OpenClMemory {
    const handle = nativeAddress(native);
    const properties = propertiesOf(context.driver, handle);
    context.checkOwns('cl_mem', properties.word('context'));
    const actual = properties.number('size');
    if (actual < size) {
      throw new UrError(
        UrResult.ERROR_INVALID_BUFFER_SIZE,
        `The cl_mem has ${actual} bytes, and ${size} are needed.`,
      );
    }
    context.driver.clRetainMemObject(handle);
    return new OpenClMemory(context, handle, size);
  }

  /** A new `cl_mem` of the bytes from `offset` on, which the caller releases. */
  from(offset: number): bigint {
    const { driver } = this.context;
    // Borrowed memory may be a sub-buffer already, and those do not nest.
    const properties = propertiesOf(driver, this.handle);
    const region = wordsOf([properties.number('offset') + offset, this.size - offset]);
    return driver.clCreateSubBuffer(
      properties.word('parent') || this.handle,
      FLAGS.inherited,
      CREATE_REGION,
      region,
    );
  }

  release(): void {
    const { driver, handle } = this.context;
    driver.clReleaseMemObject(this.handle);
    if (this.sharedAddress) driver.clSVMFree(handle, this.sharedAddress);
  }
}

function propertiesOf(driver: Driver, memory: bigint): Properties<keyof typeof MEMORY> {
  return new Properties(MEMORY, (...args) => driver.clGetMemObjectInfo(memory, ...args));
}

function checkSize(device: OpenClDevice, size: number): void {
  const limit = device.properties.number('maxMemAllocSize');
  if (size <= limit) return;
  throw new UrError(
    UrResult.ERROR_UNSUPPORTED_SIZE,
    `One allocation on this device may have at most ${limit} bytes, and this needs ${size}.`,
  );
}
