import {
  SingleDeviceAdapter,
  UrError,
  UrResult,
  type Adapter,
  type DeviceInfo,
  type EventProfile,
  type EventStatus,
  type Handles,
  type KernelGroupInfo,
  type KernelInfo,
  type Mapping,
  type Params,
  type PlatformInfo,
  type Size3,
} from '@tsycl/ur';
import { WebGpuEvent, type Connection } from './connection';
import { RecentLaunches } from './launches';
import { nanoseconds, type Argument, type Command } from './protocol';
import {
  ForeignModule,
  generatedEntries,
  generatedKernel,
  type KernelDefinition,
} from './reflection';

/** An allocation below this is not worth a round trip. If it fails, so do the commands that use it. */
const CONFIRMED_ALLOCATION_BYTES = 2 ** 20;

interface WebGpuHandles extends Handles {
  queue: { readonly profiling: boolean };
  memory: { readonly id: number; readonly size: number };
  program: { readonly source: string; readonly foreign: boolean; module?: ForeignModule };
  kernel: {
    readonly id: number;
    readonly definition: KernelDefinition;
    readonly recent: RecentLaunches;
  };
  event: WebGpuEvent;
}

type In<Name extends keyof Adapter> = Params<Name, WebGpuHandles>;

/**
 * The system's fastest GPU through Dawn. All queues feed WebGPU's one in-order queue, which
 * satisfies every wait list.
 */
export class WebGpuAdapter extends SingleDeviceAdapter implements Adapter<WebGpuHandles> {
  readonly backend = 'webgpu';

  constructor(private readonly connection: Connection) {
    super();
  }

  platformGetInfo(): PlatformInfo {
    return { name: 'WebGPU', vendor: 'Dawn', version: require('webgpu/package.json').version };
  }

  deviceGetInfo(): DeviceInfo {
    return this.connection.facts.info;
  }

  memBufferCreate({ size }: In<'memBufferCreate'>): WebGpuHandles['memory'] {
    const { connection } = this;
    const { name, maxMemAllocSize } = connection.facts.info;
    if (size > maxMemAllocSize) {
      throw new UrError(
        UrResult.ERROR_UNSUPPORTED_SIZE,
        `${name} binds at most ${maxMemAllocSize} bytes as one array, and this one needs ${size}. Split it into several.`,
      );
    }
    const id = connection.newId();
    const command: Command = { op: 'allocate', memory: id, size };
    if (size < CONFIRMED_ALLOCATION_BYTES) connection.send(command);
    else connection.wait(connection.enqueue(command));
    return { id, size };
  }

  usmHostAlloc(): never {
    throw new UrError(UrResult.ERROR_UNSUPPORTED_FEATURE, 'WebGPU shares no memory with the host.');
  }

  usmSharedAlloc(): never {
    return this.usmHostAlloc();
  }

  memRelease({ memory }: In<'memRelease'>): void {
    this.connection.send({ op: 'free', memory: memory.id });
  }

  programCreateWithIL({ source, foreign }: In<'programCreateWithIL'>): WebGpuHandles['program'] {
    return { source, foreign: foreign ?? false };
  }

  programCreateWithBinary(): never {
    throw new UrError(UrResult.ERROR_INVALID_BINARY, 'WebGPU loads no binaries, only WGSL source.');
  }

  /** Generated source is complete only at a launch, and is built then. */
  programBuild({ program, options = [] }: In<'programBuild'>): void {
    const { connection } = this;
    if (options.length > 0) {
      throw new UrError(
        UrResult.ERROR_PROGRAM_BUILD_FAILURE,
        `WGSL has no build options, and was given ${options.join(' ')}.`,
      );
    }
    if (!program.foreign) return;
    connection.wait(connection.enqueue({ op: 'check', source: program.source }));
    program.module = new ForeignModule(program.source);
  }

  programGetInfo(): { binary?: Uint8Array } {
    return {};
  }

  programGetKernelNames({ program }: In<'programGetKernelNames'>): string[] {
    return program.module?.entries ?? generatedEntries(program.source);
  }

  programRelease(): void {}

  kernelCreate({ program, name }: In<'kernelCreate'>): WebGpuHandles['kernel'] {
    if (!this.programGetKernelNames({ program }).includes(name))
      throw new UrError(UrResult.ERROR_INVALID_KERNEL_NAME, `The program has no kernel ${name}.`);
    const definition = program.module?.kernel(name) ?? generatedKernel(program.source, name);
    const id = this.connection.newId();
    this.connection.send({ op: 'define', kernel: id, definition });
    return { id, definition, recent: new RecentLaunches() };
  }

  kernelGetInfo({ kernel: { definition } }: In<'kernelGetInfo'>): KernelInfo {
    const resources = 'resources' in definition ? definition.resources : undefined;
    const parameters = resources?.flatMap(({ array, values }) => values ?? array!);
    return { name: definition.entry, parameters };
  }

  /** WebGPU tells nothing of a kernel's memory. */
  kernelGetGroupInfo({ kernel: { definition } }: In<'kernelGetGroupInfo'>): KernelGroupInfo {
    return {
      privateMemSize: 0,
      localMemSize: 0,
      maxWorkGroupSize: this.connection.facts.info.maxWorkGroupSize,
      requiredWorkGroupSize: 'resources' in definition ? definition.workGroupSize : undefined,
    };
  }

  kernelRelease({ kernel }: In<'kernelRelease'>): void {
    this.connection.send({ op: 'forget', kernel: kernel.id });
  }

  enqueueKernelLaunch(params: In<'enqueueKernelLaunch'>): WebGpuEvent {
    const { kernel, globalSize, localSize } = params;
    const groups = globalSize.map((size, axis) => size / localSize[axis]) as Size3;
    const args = params.args.map((argument): Argument => {
      if (argument.kind !== 'memory') return argument.value;
      const { memory, offset, size = memory.size - offset } = argument;
      return { memory: memory.id, offset, size };
    });
    const launch = kernel.recent.share({
      kernel: kernel.id,
      groups,
      localSize: [...localSize],
      args,
    });
    return this.enqueue(params, { op: 'launch', launch });
  }

  enqueueMemBufferRead(params: In<'enqueueMemBufferRead'>): WebGpuEvent {
    const { memory, offset, target } = params;
    const source = { memory: memory.id, offset, size: target.length };
    return this.enqueue(params, { op: 'read', source }, target);
  }

  enqueueMemBufferWrite(params: In<'enqueueMemBufferWrite'>): WebGpuEvent {
    const { memory, offset, source } = params;
    const target = { memory: memory.id, offset };
    return this.enqueue(params, { op: 'write', target, bytes: new Uint8Array(source) });
  }

  enqueueMemBufferCopy(params: In<'enqueueMemBufferCopy'>): WebGpuEvent {
    const source = { memory: params.source.id, offset: params.sourceOffset, size: params.size };
    const target = { memory: params.target.id, offset: params.targetOffset };
    return this.enqueue(params, { op: 'copy', source, target });
  }

  enqueueMemBufferFill(params: In<'enqueueMemBufferFill'>): WebGpuEvent {
    const { memory, offset, size, pattern } = params;
    const target = { memory: memory.id, offset, size };
    return this.enqueue(params, { op: 'fill', target, pattern: new Uint8Array(pattern) });
  }

  /** Storage buffers cannot be mapped, so the host gets a copy. */
  enqueueMemBufferMap(params: In<'enqueueMemBufferMap'>): Mapping<WebGpuHandles> {
    const bytes = new Uint8Array(params.size);
    return { event: this.enqueueMemBufferRead({ ...params, target: bytes }), bytes };
  }

  enqueueMemUnmap(): WebGpuEvent {
    const event = new WebGpuEvent();
    event.outcome = { serial: 0 };
    return event;
  }

  eventWait({ event }: In<'eventWait'>): void {
    this.connection.wait(event);
  }

  eventGetInfo({ event }: In<'eventGetInfo'>): { status: EventStatus } {
    return { status: this.connection.poll(event) ? 'complete' : 'submitted' };
  }

  eventSetCallback({ event, callback }: In<'eventSetCallback'>): void {
    this.connection.watch(event, callback);
  }

  eventGetProfilingInfo({ event }: In<'eventGetProfilingInfo'>): EventProfile {
    return event.result()!.profile!;
  }

  eventRelease({ event }: In<'eventRelease'>): void {
    this.connection.unwatch(event);
  }

  private enqueue(
    { queue }: Pick<In<'enqueueMemUnmap'>, 'queue'>,
    command: Command,
    target?: Uint8Array,
  ): WebGpuEvent {
    if (queue.profiling) command.enqueuedAt = nanoseconds();
    return this.connection.enqueue(command, target);
  }
}
