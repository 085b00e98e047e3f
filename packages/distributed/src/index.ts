export type { Chunk, RangeMapper, Subrange } from '@tsycl/sycl/internal';
export { DistributedQueue, overNetwork, type DistributedQueueOptions } from './distributed-queue';
export { DryRunQueue, type DryRunOptions } from './dry-run-queue';
export * as mappers from './mappers';
export { bytesOf, onHost, type Move } from './moves';
export { SpreadStorage } from './spread';
export type { Counters, Network } from './team';
