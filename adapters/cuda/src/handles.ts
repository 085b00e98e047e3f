import type { Adapter, Handles, Params } from '@tsycl/ur';
import type { CudaDevice } from './device';
import type { CudaKernel } from './kernel';
import type { CudaMemory } from './memory';
import type { CudaProgram } from './program';
import type { CudaEvent, CudaQueue } from './queue';

export interface CudaHandles extends Handles {
  device: CudaDevice;
  queue: CudaQueue;
  memory: CudaMemory;
  program: CudaProgram;
  kernel: CudaKernel;
  event: CudaEvent;
}

export type In<Name extends keyof Adapter> = Params<Name, CudaHandles>;
