import { arrayViewOf } from '@tsycl/compiler';
import {
  regionOf,
  withUserErrors,
  type CommandQueue,
  type Device as RuntimeDevice,
  type Region,
} from '@tsycl/runtime';
import type { NativeHandle } from '@tsycl/ur';
import { ensure, show } from './checks';
import type { Memory } from './memory-operands';

/** A place in a driver's memory. */
export interface NativeMemory {
  readonly handle: NativeHandle;
  /** In bytes. */
  readonly offset: number;
}

/** What a host task with `{ interop: true }` is given. It works only until the task ends. */
export class InteropHandle {
  readonly backend: string;
  readonly #queue: CommandQueue;
  #regions?: readonly Region[];

  /** @internal */
  constructor(queue: CommandQueue, regions: readonly Region[]) {
    this.backend = queue.device.backend;
    this.#queue = queue;
    this.#regions = regions;
  }

  getNativeDevice(): NativeHandle {
    return this.#whileOpen(() => nativeDevice(this.#queue.device));
  }

  getNativeContext(): NativeHandle {
    return this.#whileOpen(() => nativeContext(this.#queue.device));
  }

  /** The task waits for whatever it enqueues there before it ends. */
  getNativeQueue(): NativeHandle {
    return this.#whileOpen(() => nativeQueue(this.#queue));
  }

  /** Of an accessor of the command group, or of a buffer or device memory that the task names. */
  getNativeMemory(memory: Memory): NativeMemory {
    return this.#whileOpen(() => {
      const region = arrayViewOf(memory)?.space === 'global' ? regionOf(memory) : undefined;
      ensure(
        region && this.#regions!.includes(region),
        () =>
          `getNativeMemory() takes an accessor of this command group, or a buffer or device memory that the task names, not ${show(memory)}.`,
        'accessor',
      );
      return nativeMemory(region, this.#queue.device);
    });
  }

  /** @internal */
  close(): void {
    this.#regions = undefined;
  }

  #whileOpen<T>(action: () => T): T {
    ensure(this.#regions, 'An interop handle can be used only while its host task runs.');
    return withUserErrors(action);
  }
}

const PURPOSE = 'give native handles';

/** @internal */
export function nativeDevice(device: RuntimeDevice): NativeHandle {
  return device.require('deviceGetNativeHandle', PURPOSE)({ device: device.handle });
}

/** @internal */
export function nativeContext(device: RuntimeDevice): NativeHandle {
  const get = device.require('contextGetNativeHandle', PURPOSE);
  return get({ context: device.context, device: device.handle });
}

/** @internal */
export function nativeQueue({ device, handle }: CommandQueue): NativeHandle {
  return device.require('queueGetNativeHandle', PURPOSE)({ queue: handle });
}

/** @internal */
export function nativeMemory({ storage, start }: Region, device: RuntimeDevice): NativeMemory {
  const get = device.require('memGetNativeHandle', PURPOSE);
  return { handle: get({ memory: storage.memoryOn(device) }), offset: start };
}
