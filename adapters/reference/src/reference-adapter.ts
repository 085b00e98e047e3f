import { totalmem } from 'node:os';
import { runInThisContext } from 'node:vm';
import {
  fillBytes,
  SingleDeviceAdapter,
  UrError,
  UrResult,
  type Adapter,
  type DeviceInfo,
  type EventProfile,
  type EventStatus,
  type Handles,
  type HostVisibleMemory,
  type Mapping,
  type Params,
  type PlatformInfo,
} from '@tsycl/ur';
import { CommandList, type SteppedCommand } from './command-list';

/** Takes memory as byte views and values as themselves, and yields between batches of work-items. */
type JavaScriptKernel = (
  args: (Uint8Array | number | bigint)[],
  observer?: object,
) => Iterator<unknown>;

/** A binary is this line and then the source. */
const BINARY_HEADER = '// tsycl reference program 1\n';

interface ReferenceHandles extends Handles {
  memory: Uint8Array;
  program: { source: string; kernels?: Map<string, JavaScriptKernel> };
  kernel: { run: JavaScriptKernel };
  event: SteppedCommand;
}

type In<Name extends keyof Adapter> = Params<Name, ReferenceHandles>;

/** Runs generated JavaScript on the calling thread. It needs nothing installed. */
export class ReferenceAdapter extends SingleDeviceAdapter implements Adapter<ReferenceHandles> {
  readonly backend = 'reference';
  private readonly commands = new CommandList();

  platformGetInfo(): PlatformInfo {
    return { name: 'tsycl reference', vendor: 'tsycl', version: process.version };
  }

  deviceGetInfo(): DeviceInfo {
    return {
      name: 'JavaScript reference device',
      vendor: 'tsycl',
      driverVersion: process.version,
      type: 'cpu',
      aspects: [
        'cpu',
        'emulated',
        'hostDebuggable',
        'fp64',
        'atomic64',
        'nativeAssert',
        'kernelChecks',
        'onlineCompiler',
        'queueProfiling',
        'usmDeviceAllocations',
        'usmHostAllocations',
        'usmSharedAllocations',
      ],
      maxComputeUnits: 1,
      subGroupSize: 8,
      maxWorkGroupSize: 1024,
      maxWorkItemSizes: [1024, 1024, 1024],
      globalMemSize: totalmem(),
      localMemSize: 256 * 1024,
      memBaseAddrAlign: 512,
      hostUnifiedMemory: true,
      imageFormat: 'javascript',
      architecture: 'javascript',
      buildIdentity: process.versions.v8,
    };
  }

  memBufferCreate({ size, host }: In<'memBufferCreate'>): Uint8Array {
    return host?.subarray() ?? new Uint8Array(allocate(size));
  }

  usmHostAlloc({ size }: In<'usmHostAlloc'>): HostVisibleMemory<ReferenceHandles> {
    const bytes = allocate(size);
    return { memory: new Uint8Array(bytes), bytes };
  }

  usmSharedAlloc(params: In<'usmSharedAlloc'>): HostVisibleMemory<ReferenceHandles> {
    return this.usmHostAlloc(params);
  }

  memRelease(): void {}

  programCreateWithIL({ source }: In<'programCreateWithIL'>): ReferenceHandles['program'] {
    return { source };
  }

  programCreateWithBinary({ binary }: In<'programCreateWithBinary'>): ReferenceHandles['program'] {
    const text = Buffer.from(binary).toString();
    if (!text.startsWith(BINARY_HEADER)) {
      throw new UrError(UrResult.ERROR_INVALID_BINARY, 'It was not built by the reference device.');
    }
    const source = text.slice(BINARY_HEADER.length);
    return { source, kernels: evaluate(source, UrResult.ERROR_INVALID_BINARY) };
  }

  programBuild({ program }: In<'programBuild'>): void {
    program.kernels = evaluate(program.source, UrResult.ERROR_PROGRAM_BUILD_FAILURE);
  }

  programGetInfo({ program }: In<'programGetInfo'>): { binary: Uint8Array } {
    return { binary: Buffer.from(BINARY_HEADER + program.source) };
  }

  programGetKernelNames({ program }: In<'programGetKernelNames'>): string[] {
    return [...(program.kernels?.keys() ?? [])];
  }

  programRelease(): void {}

  kernelCreate({ program, name }: In<'kernelCreate'>): ReferenceHandles['kernel'] {
    const run = program.kernels?.get(name);
    if (!run) throw new UrError(UrResult.ERROR_INVALID_KERNEL_NAME, `No kernel is named ${name}.`);
    return { run };
  }

  kernelRelease(): void {}

  enqueueKernelLaunch({ kernel, args, observer }: In<'enqueueKernelLaunch'>): SteppedCommand {
    const values = args.map((argument) =>
      argument.kind === 'memory' ? argument.memory.subarray(argument.offset) : argument.value,
    );
    return this.commands.add(kernel.run(values, observer));
  }

  enqueueMemBufferRead({ memory, offset, target }: In<'enqueueMemBufferRead'>): SteppedCommand {
    return this.enqueue(() => target.set(memory.subarray(offset, offset + target.length)));
  }

  enqueueMemBufferWrite({ memory, offset, source }: In<'enqueueMemBufferWrite'>): SteppedCommand {
    return this.enqueue(() => memory.set(source, offset));
  }

  enqueueMemBufferCopy(params: In<'enqueueMemBufferCopy'>): SteppedCommand {
    const { source, sourceOffset, target, targetOffset, size } = params;
    return this.enqueue(() =>
      target.set(source.subarray(sourceOffset, sourceOffset + size), targetOffset),
    );
  }

  enqueueMemBufferFill(params: In<'enqueueMemBufferFill'>): SteppedCommand {
    const { memory, offset, size, pattern } = params;
    return this.enqueue(() => fillBytes(memory.subarray(offset, offset + size), pattern));
  }

  enqueueMemBufferMap({
    memory,
    offset,
    size,
  }: In<'enqueueMemBufferMap'>): Mapping<ReferenceHandles> {
    return { event: this.enqueue(() => {}), bytes: memory.subarray(offset, offset + size) };
  }

  enqueueMemUnmap(): SteppedCommand {
    return this.enqueue(() => {});
  }

  eventWait({ event }: In<'eventWait'>): void {
    this.commands.finish(event);
    if (event.error) throw event.error;
  }

  eventMakeProgress({ event }: In<'eventMakeProgress'>): void {
    this.commands.workTowards(event);
  }

  eventGetInfo({ event }: In<'eventGetInfo'>): { status: EventStatus } {
    if (event.error) throw event.error;
    return { status: event.complete ? 'complete' : 'submitted' };
  }

  eventSetCallback({ event, callback }: In<'eventSetCallback'>): void {
    this.commands.notify(event, callback);
  }

  eventGetProfilingInfo({ event }: In<'eventGetProfilingInfo'>): EventProfile {
    return event.profile;
  }

  eventRelease({ event }: In<'eventRelease'>): void {
    event.callback = undefined;
  }

  private enqueue(work: () => void): SteppedCommand {
    return this.commands.add({ next: () => ({ done: true, value: work() }) });
  }
}

/** As a script, because debuggers pause before a script runs to bind its source map's breakpoints. */
function evaluate(source: string, failure: UrResult): Map<string, JavaScriptKernel> {
  try {
    const script = `(function () { ${source}\n})()`;
    return new Map(Object.entries(runInThisContext(script, { filename: 'tsycl-kernel' })));
  } catch (error) {
    throw new UrError(failure, String(error));
  }
}

function allocate(size: number): ArrayBuffer {
  try {
    return new Uint8Array(size).buffer;
  } catch (error) {
    throw new UrError(UrResult.ERROR_OUT_OF_DEVICE_MEMORY, (error as Error).message);
  }
}
