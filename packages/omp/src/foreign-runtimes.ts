/** The handles that each foreign runtime has for a device. */
import * as hsa from '@tsycl/hsa';
import { getNative, mallocDevice, free, Queue, type Device, type NativeHandle } from '@tsycl/sycl';
import { runtimeDeviceOf } from '@tsycl/sycl/internal';
import type { ForeignRuntime } from './interop-constants';

/** A queue of the foreign runtime. */
export interface Targetsync {
  readonly handle: NativeHandle;
  /** Resolves once all that was put on it has run. */
  drain(): Promise<void>;
  release(): Promise<void> | void;
}

export interface Foreign {
  readonly name: ForeignRuntime;
  readonly platform?: NativeHandle;
  /** A number where the runtime's own type is an integer. */
  readonly device: NativeHandle | number;
  readonly context?: NativeHandle;
  createTargetsync(): Targetsync;
}

const HSA_QUEUE_SIZE = 64;

/** The first preference that the device has. Otherwise its driver, or hsa if it has no driver. */
export function foreignRuntimeFor(queue: Queue, preferences: readonly ForeignRuntime[]): Foreign {
  const { api, handle } = runtimeDeviceOf(queue.device).platform.info.native ?? {};
  const name = preferences.find((each) => each === 'hsa' || each === api) ?? api ?? 'hsa';
  if (name === 'hsa') {
    const agent = hsa.getAgent(queue.device);
    return { name, device: agent, createTargetsync: () => packetQueue(agent) };
  }
  const device = getNative(queue.device);
  return {
    name,
    platform: handle,
    device: name === 'cuda_driver' ? Number(device) : device,
    context: getNative(queue.context, queue.device),
    createTargetsync: () => driverQueue(queue.device),
  };
}

function packetQueue(agent: hsa.Agent): Targetsync {
  const queue = new hsa.Queue(agent, { size: HSA_QUEUE_SIZE });
  return {
    handle: queue,
    drain: async () => queue.completionOf(),
    release: () => queue.destroy(),
  };
}

function driverQueue(device: Device): Targetsync {
  const queue = new Queue({ device, inOrder: true });
  const marker = mallocDevice(Uint8Array, 4, queue);
  return {
    handle: getNative(queue),
    // The driver runs its queue in order, so a command of ours ends after all native work before it.
    drain: () => queue.fill(marker, 0).wait(),
    release() {
      free(marker);
      return queue.dispose();
    },
  };
}
