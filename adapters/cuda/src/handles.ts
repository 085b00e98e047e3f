import type { Adapter, Handles, Params } from '@tsycl/ur';
import type { CudaDevice } from './device';
import type { CudaEvent } from './event';
import type { CudaGraph } from './graph';
import type { CudaKernel } from './kernel';
import type { CudaMemory } from './memory';
import type { CudaProgram } from './program';
import type { CudaQueue } from './queue';

export interface CudaHandles extends Handles {
  device: CudaDevice;
  queue: CudaQueue;
  memory: CudaMemory;
  program: CudaProgram;
  kernel: CudaKernel;
  event: CudaEvent;
  commandBuffer: CudaGraph;
}

export type In<Name extends keyof Adapter> = Params<Name, CudaHandles>;
