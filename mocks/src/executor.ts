import { createAdapter } from '@tsycl/adapter-reference';
import type { KernelArgument, Params } from '@tsycl/ur';
import type { MockHandles, MockKernel, MockMemory, MockProgram } from './handles';

/** Builds and runs the mock's kernels on the reference adapter. */
export class Executor {
  private readonly adapter = createAdapter();
  private readonly device = this.adapter.deviceGet({
    platform: this.adapter.platformGet({})[0],
  })[0];
  private readonly context = this.adapter.contextCreate({ devices: [this.device] });
  private readonly place = { context: this.context, device: this.device };
  private readonly queue = this.adapter.queueCreate({
    ...this.place,
    inOrder: true,
    profiling: false,
  });
  /** The reference adapter's handles hold only JavaScript objects, so they need no release. */
  private readonly twins = new WeakMap<MockProgram | MockKernel | MockMemory, object>();

  constructor(private readonly bytesOf: (memory: MockMemory) => Uint8Array) {}

  build(program: MockProgram): void {
    const twin = this.adapter.programCreateWithIL({ ...this.place, source: program.source });
    this.adapter.programBuild({ program: twin });
    this.twins.set(program, twin);
  }

  /** Throws if the program was built here and lacks the entry. */
  createKernel(program: MockProgram, name: string, create: () => MockKernel): MockKernel {
    const built = this.twins.get(program);
    const twin = built && this.adapter.kernelCreate({ program: built, name });
    const kernel = create();
    if (twin) this.twins.set(kernel, twin);
    return kernel;
  }

  /** Runs it to its end. A kernel with no code, such as a mock image's, does nothing. */
  launch(params: Params<'enqueueKernelLaunch', MockHandles>): void {
    const { adapter, queue } = this;
    const kernel = this.twins.get(params.kernel);
    if (!kernel) return;
    const args = params.args.map((each): KernelArgument =>
      each.kind === 'memory' ? { ...each, memory: this.memoryFor(each.memory) } : each,
    );
    const event = adapter.enqueueKernelLaunch({ ...params, queue, waitList: [], kernel, args });
    try {
      adapter.eventWait({ event });
    } finally {
      adapter.eventRelease({ event });
    }
  }

  private memoryFor(memory: MockMemory): object {
    if (!this.twins.has(memory)) {
      const params = { ...this.place, size: memory.size, host: this.bytesOf(memory) };
      this.twins.set(memory, this.adapter.memBufferCreate(params));
    }
    return this.twins.get(memory)!;
  }
}
