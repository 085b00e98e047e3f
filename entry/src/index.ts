/// <reference lib="esnext.disposable" preserve="true" />
export * from '@tsycl/sycl';
export { DistributedQueue, DryRunQueue, mappers } from '@tsycl/distributed';
export type {
  Chunk,
  Counters,
  DistributedQueueOptions,
  DryRunOptions,
  RangeMapper,
  Subrange,
} from '@tsycl/distributed';
