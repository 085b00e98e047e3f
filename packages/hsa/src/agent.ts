import { totalmem } from 'node:os';
import type { Device as RuntimeDevice } from '@tsycl/runtime';
import { Device, getDevices, Queue as SyclQueue } from '@tsycl/sycl';
import { runtimeDeviceOf, show } from '@tsycl/sycl/internal';
import { reserveAddresses } from './address-space';
import { checkArgument } from './arguments';
import { MemoryPool, type PoolKind } from './memory-pool';
import { MAX_QUEUE_SIZE, MIN_QUEUE_SIZE } from './ring';
import { check, Status } from './status';

/** The limits of dispatches and queues are 0 for the host agent, which has neither. */
export interface AgentInfo {
  readonly name: string;
  readonly vendor: string;
  /** 0 for the host agent. */
  readonly node: number;
  readonly type: 'cpu' | 'gpu' | 'accelerator';
  readonly kernelDispatch: boolean;
  readonly computeUnits: number;
  readonly wavefrontSize: number;
  readonly workgroupMaxSize: number;
  /** Of x, y and z. */
  readonly workgroupMaxDim: readonly number[];
  readonly groupSegmentMaxSize: number;
  readonly queueMinSize: number;
  readonly queueMaxSize: number;
}

const HOST_INFO: AgentInfo = {
  name: 'host',
  vendor: 'tsycl',
  node: 0,
  type: 'cpu',
  kernelDispatch: false,
  computeUnits: 0,
  wavefrontSize: 0,
  workgroupMaxSize: 0,
  workgroupMaxDim: [0, 0, 0],
  groupSegmentMaxSize: 0,
  queueMinSize: 0,
  queueMaxSize: 0,
};

/** A device, or the host as the owner of system memory. */
export class Agent {
  readonly handle = reserveAddresses(0);
  readonly name: string;
  readonly pools: readonly MemoryPool[];

  private constructor(
    readonly info: AgentInfo,
    /** Undefined for the host agent. */
    readonly device?: Device,
  ) {
    this.name = info.name;
    this.pools = device
      ? [
          new MemoryPool(this, 'device', device.info.globalMemSize),
          ...(device.has('usmHostAllocations') ? [new MemoryPool(this, 'fine', totalmem())] : []),
        ]
      : [new MemoryPool(this, 'system', totalmem()), new MemoryPool(this, 'kernarg', totalmem())];
  }

  /**
   * Of the host, if there is no device.
   * @internal
   */
  static create(device?: Device): Agent {
    return new Agent(device ? infoOf(device) : HOST_INFO, device);
  }

  /** Its pool of that kind. */
  pool<Kind extends PoolKind>(kind: Kind): MemoryPool<Kind> {
    const pool = this.pools.find((each) => each.kind === kind);
    checkArgument(
      pool,
      () =>
        `The pools of ${this.name} are ${this.pools.map((each) => each.kind).join(' and ')}, not ${show(kind)}.`,
    );
    return pool as MemoryPool<Kind>;
  }
}

/** Owns `systemPool` and `kernargPool`, and runs no kernels. */
export const hostAgent = Agent.create();

/** Memory that every thread can be given. An agent needs `allowAccess` to use it. */
export const systemPool = hostAgent.pool('system');

/** Memory that every thread can be given, and that every agent may use. */
export const kernargPool = hostAgent.pool('kernarg');

const agents = new WeakMap<Device, Agent>();
let nodes = 0;

/** The agent of a device: by default, of the one that `new sycl.Queue()` gets. */
export function getAgent(device: Device = new SyclQueue().device): Agent {
  check(
    device instanceof Device,
    Status.INVALID_AGENT,
    () => `getAgent() takes a device of sycl.getDevices(), not ${show(device)}.`,
  );
  if (!agents.has(device)) agents.set(device, Agent.create(device));
  return agents.get(device)!;
}

/** The host agent, and then one for each device that the configuration selects. */
export function getAgents(): Agent[] {
  return [hostAgent, ...getDevices().map((device) => getAgent(device))];
}

/**
 * Throws unless it is an agent that runs kernels.
 * @internal
 */
export function deviceOf(agent: Agent): RuntimeDevice {
  check(
    agent instanceof Agent && agent.device,
    Status.INVALID_AGENT,
    () =>
      `Expected an agent that runs kernels, as getAgent() gives, not ${agent === hostAgent ? 'the host agent' : show(agent)}.`,
  );
  return runtimeDeviceOf(agent.device);
}

function infoOf({ info }: Device): AgentInfo {
  return {
    name: info.name,
    vendor: info.vendor,
    node: ++nodes,
    type: info.type,
    kernelDispatch: true,
    computeUnits: info.maxComputeUnits,
    wavefrontSize: info.subGroupSize ?? 1,
    workgroupMaxSize: info.maxWorkGroupSize,
    workgroupMaxDim: info.maxWorkItemSizes,
    groupSegmentMaxSize: info.localMemSize,
    queueMinSize: MIN_QUEUE_SIZE,
    queueMaxSize: MAX_QUEUE_SIZE,
  };
}
