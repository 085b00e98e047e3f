import { DistributedQueue, overNetwork, type DistributedQueueOptions } from '@tsycl/distributed';
import { currentRuntime } from '@tsycl/runtime';
import { getDevices, type Device } from '@tsycl/sycl';
import { runtimeDeviceOf } from '@tsycl/sycl/internal';
import { MpiJob, startAlone } from './job';
import { findLauncher } from './launcher';
import { World } from './world';

export type { Data, World } from './world';

// MPI starts on import, since mpirun notices the death only of a rank that has joined the job.
const launcher = findLauncher();
const job = launcher ? new MpiJob(launcher) : startAlone();

/** This process's place in the job, and its messages. Without `mpirun` it is one rank. */
export const world = new World(job);

/** Which devices each rank brings, and how the job's devices share a range. */
export interface QueueOptions extends Omit<DistributedQueueOptions, 'devices'> {
  /** This rank's, as many on every rank. By default one, picked by the local rank. */
  devices?: readonly Device[];
  /** The share of each device of the job, rank by rank. By default they are equal. */
  weights?: readonly number[];
}

/** A distributed queue over all ranks. Each makes it, and submits the same commands to it. */
export class Queue extends DistributedQueue {
  constructor(options: QueueOptions = {}) {
    const full = { ...options, devices: options.devices ?? [deviceOfLocalRank()] };
    super(job.network ? overNetwork(full, job.network) : full);
  }
}

/** The ranks of a machine take turns among the devices that are like the default one. */
function deviceOfLocalRank(): Device {
  const best = currentRuntime().chooser.choose();
  const alike = getDevices().filter(
    (device) =>
      runtimeDeviceOf(device).platform === best.platform && device.info.type === best.info.type,
  );
  return alike[job.localRank % alike.length];
}
