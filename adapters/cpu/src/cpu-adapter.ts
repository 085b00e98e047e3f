import { cpus, totalmem } from 'node:os';
import { address, view, type LibraryHandle } from 'koffi';
import {
  ArgumentBlock,
  fillBytes,
  nativeAddress,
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
import type { CCompiler } from './c-compiler';
import { loadSharedLibrary } from './shared-library';
import type { Job, ThreadPool } from './thread-pool';

/** Copies and fills are split among the threads in pieces of at least this size. */
const BYTES_PER_GROUP = 1 << 20;

interface CpuHandles extends Handles {
  queue: { profiling: boolean };
  /** `borrowed` keeps memory alive that is not the adapter's to free. */
  memory: { address: bigint; borrowed?: Uint8Array | true };
  program: { source?: string; binary?: Uint8Array; library?: LibraryHandle };
  kernel: { entry: bigint; library?: LibraryHandle };
  event: Job;
}

type In<Name extends keyof Adapter> = Params<Name, CpuHandles>;

/** Runs compiled C on every core. All queues share one pool, whose order satisfies every wait list. */
export class CpuAdapter extends SingleDeviceAdapter implements Adapter<CpuHandles> {
  readonly backend = 'cpu';
  private readonly block = new ArgumentBlock<CpuHandles>((memory) => memory.address);

  constructor(
    private readonly compiler: CCompiler,
    private readonly pool: ThreadPool,
  ) {
    super();
  }

  platformGetInfo(): PlatformInfo {
    return { name: 'tsycl native CPU', vendor: 'tsycl', version: this.compiler.version };
  }

  deviceGetInfo(): DeviceInfo {
    return {
      name: cpus()[0]?.model.trim() || `${process.arch} processor`,
      vendor: 'tsycl',
      driverVersion: this.compiler.version,
      type: 'cpu',
      aspects: [
        'cpu',
        'fp64',
        'atomic64',
        'nativeAssert',
        'onlineCompiler',
        'queueProfiling',
        'usmDeviceAllocations',
        'usmHostAllocations',
        'usmSharedAllocations',
      ],
      maxComputeUnits: this.pool.threads,
      maxWorkGroupSize: 1024,
      maxWorkItemSizes: [1024, 1024, 1024],
      globalMemSize: totalmem(),
      localMemSize: 256 * 1024,
      memBaseAddrAlign: 512,
      hostUnifiedMemory: true,
      architecture: `${process.platform}-${process.arch}`,
      instructionSets: this.compiler.instructionSets,
      imageFormat: 'c',
      buildIdentity: this.compiler.identity,
    };
  }

  memBufferCreate({ size, host }: In<'memBufferCreate'>): CpuHandles['memory'] {
    if (host) return { address: address(host), borrowed: host };
    const allocated = this.pool.allocate(size);
    if (!allocated) {
      throw new UrError(UrResult.ERROR_OUT_OF_DEVICE_MEMORY, 'the system refused the allocation');
    }
    return { address: allocated };
  }

  usmHostAlloc(params: In<'usmHostAlloc'>): HostVisibleMemory<CpuHandles> {
    const memory = this.memBufferCreate(params);
    return { memory, bytes: view(memory.address, params.size) };
  }

  usmSharedAlloc(params: In<'usmSharedAlloc'>): HostVisibleMemory<CpuHandles> {
    return this.usmHostAlloc(params);
  }

  memRelease({ memory }: In<'memRelease'>): void {
    if (!memory.borrowed) this.pool.free(memory.address);
  }

  programCreateWithIL({ source }: In<'programCreateWithIL'>): CpuHandles['program'] {
    return { source };
  }

  programCreateWithBinary({ binary }: In<'programCreateWithBinary'>): CpuHandles['program'] {
    return { binary, library: loadSharedLibrary(binary) };
  }

  programBuild({ program }: In<'programBuild'>): void {
    program.binary ??= this.compiler.compile(program.source!);
    program.library ??= loadSharedLibrary(program.binary);
  }

  async programBuildAsync({ program }: In<'programBuildAsync'>): Promise<void> {
    program.binary ??= await this.compiler.compileAsync(program.source!);
    this.programBuild({ program });
  }

  programGetInfo({ program }: In<'programGetInfo'>): { binary?: Uint8Array } {
    return { binary: program.binary };
  }

  programRelease({ program }: In<'programRelease'>): void {
    program.library?.unload();
  }

  kernelCreate({ program, name }: In<'kernelCreate'>): CpuHandles['kernel'] {
    const library = program.library!;
    try {
      return { entry: library.symbol(name), library };
    } catch {
      throw new UrError(UrResult.ERROR_INVALID_KERNEL_NAME, `No kernel is named ${name}.`);
    }
  }

  kernelRelease(): void {}

  enqueueKernelLaunch(params: In<'enqueueKernelLaunch'>): Job {
    const { queue, kernel, globalSize, localSize, args } = params;
    const size = this.block.pack(args);
    const groups = globalSize.reduce((product, items, d) => (product * items) / localSize[d], 1);
    const packed = this.block.bytes.subarray(0, size);
    return this.pool.submit(kernel.entry, groups, packed, queue.profiling, params);
  }

  enqueueMemBufferRead(params: In<'enqueueMemBufferRead'>): Job {
    const { memory, offset, target } = params;
    const from = memory.address + BigInt(offset);
    return this.enqueueBulk(params, this.pool.copyEntry, address(target), from, target.length);
  }

  enqueueMemBufferWrite(params: In<'enqueueMemBufferWrite'>): Job {
    const { memory, offset, source } = params;
    const to = memory.address + BigInt(offset);
    return this.enqueueBulk(params, this.pool.copyEntry, to, address(source), source.length);
  }

  enqueueMemBufferCopy(params: In<'enqueueMemBufferCopy'>): Job {
    const to = params.target.address + BigInt(params.targetOffset);
    const from = params.source.address + BigInt(params.sourceOffset);
    return this.enqueueBulk(params, this.pool.copyEntry, to, from, params.size);
  }

  enqueueMemBufferFill(params: In<'enqueueMemBufferFill'>): Job {
    const word = new BigUint64Array(1);
    fillBytes(new Uint8Array(word.buffer), params.pattern);
    const to = params.memory.address + BigInt(params.offset);
    return this.enqueueBulk(params, this.pool.fillEntry, to, word[0], params.size);
  }

  enqueueMemBufferMap(params: In<'enqueueMemBufferMap'>): Mapping<CpuHandles> {
    const target = new Uint8Array(params.size);
    return { event: this.enqueueMemBufferRead({ ...params, target }), bytes: target };
  }

  enqueueMemUnmap(params: In<'enqueueMemUnmap'>): Job {
    return this.enqueueBulk(params, this.pool.fillEntry, 0n, 0n, 0);
  }

  eventWait({ event }: In<'eventWait'>): void {
    this.pool.wait(event);
  }

  eventGetInfo({ event }: In<'eventGetInfo'>): { status: EventStatus } {
    return { status: this.pool.isComplete(event) ? 'complete' : 'submitted' };
  }

  eventSetCallback({ event, callback }: In<'eventSetCallback'>): void {
    this.pool.notify(event, callback);
  }

  eventGetProfilingInfo({ event }: In<'eventGetProfilingInfo'>): EventProfile {
    const [start, end, submit] = event.times!;
    return { submit, start, end };
  }

  eventRelease({ event }: In<'eventRelease'>): void {
    this.pool.release(event);
  }

  deviceGetNativeHandle(): object {
    return this.device;
  }

  contextGetNativeHandle({ context }: In<'contextGetNativeHandle'>): object {
    return context;
  }

  queueGetNativeHandle({ queue }: In<'queueGetNativeHandle'>): object {
    return queue;
  }

  memGetNativeHandle({ memory }: In<'memGetNativeHandle'>): bigint {
    return memory.address;
  }

  kernelGetNativeHandle({ kernel }: In<'kernelGetNativeHandle'>): bigint {
    return kernel.entry;
  }

  memBufferCreateWithNativeHandle({
    native,
  }: In<'memBufferCreateWithNativeHandle'>): CpuHandles['memory'] {
    return { address: nativeAddress(native), borrowed: true };
  }

  kernelCreateWithNativeHandle({
    native,
  }: In<'kernelCreateWithNativeHandle'>): CpuHandles['kernel'] {
    return { entry: nativeAddress(native) };
  }

  /** Runs `pool_copy` or `pool_fill`, whose operand is the source address or the pattern. */
  private enqueueBulk(
    params: { queue: CpuHandles['queue'] },
    entry: bigint,
    target: bigint,
    operand: bigint,
    size: number,
  ): Job {
    const args = new Uint8Array(BigUint64Array.of(target, operand, BigInt(size)).buffer);
    const groups = Math.min(Math.ceil(size / BYTES_PER_GROUP) || 1, this.pool.threads);
    return this.pool.submit(entry, groups, args, params.queue.profiling, params);
  }
}
