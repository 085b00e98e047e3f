import { Device, Queue, type QueueOptions } from '@tsycl/sycl';
import { checkOptions, commandsOf, distributeWith, ensure, show } from '@tsycl/sycl/internal';
import { Splitter } from './splitter';
import { Team, type Counters, type Network } from './team';

/** The devices that share each range, and how large a share each takes. */
export interface DistributedQueueOptions extends Pick<
  QueueOptions,
  'inOrder' | 'asyncHandler' | 'precision'
> {
  /** From any mix of adapters. */
  devices: readonly Device[];
  /** Each device's share of every range. By default they are equal. */
  weights?: readonly number[];
}

/** A queue that splits each kernel along its first dimension, and runs a chunk on each device. */
export class DistributedQueue extends Queue {
  /** Those of this process. `device` is the first. */
  readonly devices: readonly Device[];
  readonly #queues: readonly Queue[];
  readonly #team: Team;

  constructor(options: DistributedQueueOptions) {
    const shapes = {
      devices: 'any',
      weights: 'any',
      inOrder: 'any',
      asyncHandler: 'any',
      precision: 'any',
    } as const;
    checkOptions(options, shapes, 'a distributed queue');
    const { devices, weights, ...common } = options;
    ensure(
      Array.isArray(devices) &&
        devices.length > 0 &&
        devices.every((each) => each instanceof Device),
      () =>
        `The option devices must list one or more devices from getDevices(), not be ${show(devices)}.`,
    );
    super({ ...common, device: devices[0] });
    this.devices = [...devices];
    this.#queues = devices.map((device) => new Queue({ device }));
    const network = networks.get(options);
    this.#team = new Team(network?.size ?? 1, this.#queues.map(commandsOf), weights, network);
    distributeWith(this, new Splitter(this.#team, commandsOf(this)));
  }

  /** For each of `devices`, as of the commands submitted so far. */
  counters(): Counters[] {
    return this.#team.own.map(({ counters }) => ({ ...counters }));
  }

  override async dispose(): Promise<void> {
    try {
      await super.dispose();
    } finally {
      await Promise.all(this.#queues.map((queue) => queue.dispose()));
    }
  }
}

const networks = new WeakMap<object, Network>();

/** Options for a queue that also spans the network's ranks, each with as many devices. */
export function overNetwork(
  options: DistributedQueueOptions,
  network: Network,
): DistributedQueueOptions {
  const own = { ...options };
  networks.set(own, network);
  return own;
}
