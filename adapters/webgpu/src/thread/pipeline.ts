import { UrResult } from '@tsycl/ur';
import type { Failure } from '../protocol';
import { COMPUTE_STAGE, type Gpu } from './gpu';

export type BindingLayouts = readonly (readonly (GPUBufferBindingLayout & { binding: number })[])[];

/** A kernel that is built, or that will turn out not to be. */
export class Pipeline {
  readonly handle: GPUComputePipeline;
  readonly layouts: readonly GPUBindGroupLayout[];
  readonly verdict: Promise<Failure | undefined>;
  /** Dawn has said that it is built. Until then it could take a whole submission down. */
  sound = false;

  constructor(gpu: Gpu, code: string, entryPoint: string, groups: BindingLayouts) {
    const { device } = gpu;
    [[this.handle, this.layouts], this.verdict] = gpu.checked(
      UrResult.ERROR_PROGRAM_BUILD_FAILURE,
      () => {
        const bindGroupLayouts = groups.map((buffers) =>
          device.createBindGroupLayout({
            entries: buffers.map(({ binding, ...buffer }) => ({
              binding,
              buffer,
              visibility: COMPUTE_STAGE,
            })),
          }),
        );
        const compute = { module: device.createShaderModule({ code }), entryPoint };
        const layout = device.createPipelineLayout({ bindGroupLayouts });
        return [device.createComputePipeline({ layout, compute }), bindGroupLayouts] as const;
      },
    );
    void this.verdict.then((failure) => (this.sound = !failure));
  }
}

/** A launch that is ready to be recorded, once or several times. */
export interface Prepared {
  /** The most that it takes from the recorder. */
  readonly uniformBytes: number;
  /** Dawn may yet reject it, and would then reject the commands around it too. */
  readonly doubtful: boolean;
  encode(): void;
}
