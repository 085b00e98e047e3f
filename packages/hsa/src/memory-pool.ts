import type { TypedArray, TypedArrayConstructor } from '@tsycl/compiler';
import * as sycl from '@tsycl/sycl';
import { elementOfType, runtimeDeviceOf, show } from '@tsycl/sycl/internal';
import { allocationOf, register, type Memory } from './address-space';
import type { Agent } from './agent';
import { checkArgument } from './arguments';
import { check, Status, withStatus } from './status';

/** AMD's global flags of a pool. */
export enum PoolFlag {
  KERNARG_INIT = 1,
  FINE_GRAINED = 2,
  COARSE_GRAINED = 4,
}

/** Whether an agent can use a pool's memory, and whether it needs `allowAccess`. */
export enum PoolAccess {
  NEVER_ALLOWED = 0,
  ALLOWED_BY_DEFAULT = 1,
  /** An allocation needs `allowAccess`. */
  DISALLOWED_BY_DEFAULT = 2,
}

/** `system` and `kernarg` are the host agent's. `fine` is host memory that a device uses in place. */
export type PoolKind = 'system' | 'kernarg' | 'device' | 'fine';

const FLAGS: Record<PoolKind, number> = {
  system: PoolFlag.COARSE_GRAINED,
  kernarg: PoolFlag.KERNARG_INIT | PoolFlag.FINE_GRAINED,
  device: PoolFlag.COARSE_GRAINED,
  fine: PoolFlag.FINE_GRAINED,
};

const poolOf = new WeakMap<object, MemoryPool>();

/** Global memory of one agent. */
export class MemoryPool<Kind extends PoolKind = PoolKind> {
  /** `PoolFlag`s, combined. */
  readonly flags: number;
  #queue?: sycl.Queue;

  /** @internal */
  constructor(
    readonly agent: Agent,
    readonly kind: Kind,
    readonly size: number,
  ) {
    this.flags = FLAGS[kind];
  }

  /** Zeros, which last until `free`. Those of the host agent's pools are in a SharedArrayBuffer. */
  allocate<T extends TypedArray>(
    type: TypedArrayConstructor<T>,
    length: number,
  ): Kind extends 'device' ? sycl.DeviceMemory<T> : T {
    const { bytes } = withStatus(Status.INVALID_ARGUMENT, () => elementOfType(type));
    checkArgument(
      Number.isSafeInteger(length) && length > 0,
      () => `The length of an allocation must be a whole number above 0, not ${show(length)}.`,
    );
    check(
      length * bytes <= this.size,
      Status.INVALID_ALLOCATION,
      `The pool has ${this.size} bytes, and ${length * bytes} were asked for.`,
    );
    const memory = withStatus(Status.OUT_OF_RESOURCES, () => this.#take(type, length));
    const { device } = this.agent;
    register(memory, this.kind === 'kernarg' ? 'all' : device ? [runtimeDeviceOf(device)] : []);
    poolOf.set(memory, this);
    return memory as never;
  }

  /** Whether the agent can use what the pool allocates. */
  accessBy(agent: Agent): PoolAccess {
    checkAgents([agent]);
    const [owner, user] = [this.agent.device, agent.device];
    if (agent === this.agent || this.kind === 'kernarg' || (this.kind === 'fine' && !user))
      return PoolAccess.ALLOWED_BY_DEFAULT;
    return !owner || owner.platform === user?.platform
      ? PoolAccess.DISALLOWED_BY_DEFAULT
      : PoolAccess.NEVER_ALLOWED;
  }

  #take(type: TypedArrayConstructor, length: number): Memory {
    const { device } = this.agent;
    if (!device) return new type(new SharedArrayBuffer(length * type.BYTES_PER_ELEMENT), 0, length);
    this.#queue ??= new sycl.Queue({ device });
    return (this.kind === 'device' ? sycl.mallocDevice : sycl.mallocHost)(
      type,
      length,
      this.#queue,
    );
  }
}

/** Lets these agents and the owner use the whole allocation, in place of those that could before. */
export function allowAccess(agents: readonly Agent[], memory: Memory): void {
  checkAgents(agents);
  const allocation = allocationOf(memory);
  const pool = poolOf.get(allocation.memory);
  const { home } = allocation.storage.options;
  for (const agent of agents) {
    const never = pool
      ? pool.accessBy(agent) === PoolAccess.NEVER_ALLOWED
      : home && (!agent.device || runtimeDeviceOf(agent.device).platform !== home.platform);
    checkArgument(!never, `The agent ${agent.name} can never use this memory.`);
  }
  if (allocation.grants === 'all') return;
  allocation.grants = [...agents, pool?.agent].flatMap((agent) =>
    agent?.device ? [runtimeDeviceOf(agent.device)] : [],
  );
}

/** Ends an allocation from a pool. Dispatches that have been launched still finish. */
export function free(memory: Memory): void {
  const pool = poolOf.get(memory);
  check(
    pool,
    Status.INVALID_ALLOCATION,
    () => `free() takes what a pool's allocate() returned, not ${show(memory)}.`,
  );
  const { storage } = allocationOf(memory);
  if (pool.agent.device) sycl.free(memory);
  else void storage.retire('Memory that was freed');
}

function checkAgents(agents: readonly Agent[]): void {
  check(
    Array.isArray(agents) && agents.every((agent) => agent?.pools?.[0] instanceof MemoryPool),
    Status.INVALID_AGENT,
    () => `Expected agents of getAgents(), not ${show(agents)}.`,
  );
}
