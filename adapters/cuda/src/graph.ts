import type { KernelLaunch } from '@tsycl/ur';
import type { CudaDevice } from './device';
import { outWord } from './driver';
import type { CudaHandles } from './handles';
import { LaunchParameters } from './launch-parameters';

/** Offsets in `CUDA_KERNEL_NODE_PARAMS_v2`. */
const NODE = { func: 0, shape: 8, extra: 48, size: 72 };

/** A CUDA graph of kernels. */
export class CudaGraph {
  readonly executable: bigint;
  /** An update names its node by a handle of this graph, which therefore has to stay. */
  private readonly graph: bigint;
  private readonly nodes: bigint[] = [];
  private readonly parameters = new LaunchParameters();
  private readonly node = Buffer.alloc(NODE.size);

  constructor(
    private readonly device: CudaDevice,
    launches: readonly KernelLaunch<CudaHandles>[],
    predecessors: readonly (readonly number[])[],
  ) {
    const driver = device.activate();
    const graph = (this.graph = outWord((out) => driver.cuGraphCreate(out, 0)));
    try {
      for (const [position, launch] of launches.entries()) {
        const after = BigUint64Array.from(predecessors[position], (each) => this.nodes[each]);
        const [list, node] = [after.length > 0 ? after : null, this.describe(launch)];
        this.nodes.push(
          outWord((out) => driver.cuGraphAddKernelNode_v2(out, graph, list, after.length, node)),
        );
      }
      this.executable = outWord((out) => driver.cuGraphInstantiateWithFlags(out, graph, 0));
    } catch (error) {
      driver.cuGraphDestroy(graph);
      throw error;
    }
  }

  update(index: number, launch: KernelLaunch<CudaHandles>): void {
    this.device
      .activate()
      .cuGraphExecKernelNodeSetParams_v2(this.executable, this.nodes[index], this.describe(launch));
  }

  release(): void {
    const driver = this.device.activate();
    driver.cuGraphExecDestroy(this.executable);
    driver.cuGraphDestroy(this.graph);
  }

  private describe(launch: KernelLaunch<CudaHandles>): Buffer {
    const { node } = this;
    const { shape, extra } = this.parameters.pack(launch);
    node.writeBigUInt64LE(launch.kernel.handle, NODE.func);
    node.set(shape, NODE.shape);
    node.writeBigUInt64LE(BigInt(extra), NODE.extra);
    return node;
  }
}
