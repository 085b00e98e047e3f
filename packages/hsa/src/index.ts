export { addressOf, type Memory } from './address-space';
export {
  Agent,
  getAgent,
  getAgents,
  hostAgent,
  kernargPool,
  systemPool,
  type AgentInfo,
} from './agent';
export { compileKernel, type CompileOptions } from './compile-kernel';
export { CodeObjectReader, Executable } from './executable';
export { writeKernargs, type KernargField, type KernargValue, type KernelSymbol } from './kernargs';
export { MemoryFault, onMemoryFault, type MemoryFaultHandler } from './memory-fault';
export {
  allowAccess,
  free,
  PoolAccess,
  PoolFlag,
  type MemoryPool,
  type PoolKind,
} from './memory-pool';
export {
  barrierAndPacket,
  barrierOrPacket,
  kernelDispatchPacket,
  PACKET_BYTES,
  packetHeader,
  PacketType,
  type BarrierFields,
  type Extent,
  type FenceScope,
  type HeaderOptions,
  type KernelDispatchFields,
  type PacketOptions,
  type SignalOrHandle,
} from './packet';
export { Queue, type QueueOptions } from './queue';
export {
  QueueProducer,
  type Completion,
  type LaunchParameters,
  type QueueType,
  type SharedQueue,
} from './queue-producer';
export { Signal, type Condition, type SignalValue } from './signal';
export { HsaError, Status } from './status';
export type { WaitOptions } from './waiting';
