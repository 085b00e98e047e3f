import { view } from 'koffi';
import {
  EventPoller,
  type Adapter,
  type DeviceInfo,
  type EventProfile,
  type EventStatus,
  type HostVisibleMemory,
  type KernelGroupInfo,
  type KernelInfo,
  type Mapping,
  type PlatformInfo,
} from '@tsycl/ur';
import { CudaDevice, driverVersion } from './device';
import { outInt, type Driver } from './driver';
import type { CudaEvent } from './event';
import { CudaGraph } from './graph';
import type { CudaHandles, In } from './handles';
import { CudaInterop } from './interop';
import type { CudaKernel } from './kernel';
import { LaunchParameters } from './launch-parameters';
import { allocate, fill, release, PinnedBlocks, type CudaMemory } from './memory';
import type { Nvrtc } from './nvrtc';
import { CudaProgram } from './program';
import { CudaQueue } from './queue';
import { Stager } from './staging';

/** The timer then adds at most 1% to a wait. The driver's own waits spin throughout. */
const BUSY_POLL_MS = 100;

/** NVIDIA GPUs, through the driver API and NVRTC. */
export class CudaAdapter extends CudaInterop implements Adapter<CudaHandles> {
  readonly backend = 'cuda';
  private readonly platform = {};
  private readonly poller = new EventPoller(BUSY_POLL_MS);
  private readonly mappings = new PinnedBlocks();
  private readonly stagers = new Map(this.devices.map((device) => [device, new Stager(device)]));
  private readonly parameters = new LaunchParameters();

  constructor(
    private readonly driver: Driver,
    private readonly nvrtc: Nvrtc,
  ) {
    const length = outInt(driver.cuDeviceGetCount);
    super(Array.from({ length }, (_, ordinal) => new CudaDevice(driver, ordinal)));
  }

  platformGet(): object[] {
    return [this.platform];
  }

  platformGetInfo(): PlatformInfo {
    const version = driverVersion(this.driver);
    return { name: 'NVIDIA CUDA', vendor: 'NVIDIA', version, native: { api: 'cuda_driver' } };
  }

  deviceGet(): CudaDevice[] {
    return this.devices;
  }

  deviceGetInfo({ device }: In<'deviceGetInfo'>): DeviceInfo {
    return device.describe(this.nvrtc.identity);
  }

  /** Every context stands for the devices' primary contexts, which CUDA libraries share. */
  contextCreate(): object {
    return {};
  }

  contextRelease(): void {}

  queueCreate({ device, inOrder, profiling }: In<'queueCreate'>): CudaQueue {
    device.activate();
    return new CudaQueue(device, inOrder, profiling);
  }

  queueRelease({ queue }: In<'queueRelease'>): void {
    queue.release();
  }

  memBufferCreate({ device, size }: In<'memBufferCreate'>): CudaMemory {
    return allocate(device, 'device', size);
  }

  usmHostAlloc({ device, size }: In<'usmHostAlloc'>): HostVisibleMemory<CudaHandles> {
    const memory = allocate(device, 'pinned', size);
    return { memory, bytes: view(memory.address, size) };
  }

  usmSharedAlloc({ device, size }: In<'usmSharedAlloc'>): HostVisibleMemory<CudaHandles> {
    const memory = allocate(device, 'managed', size);
    return { memory, bytes: view(memory.address, size) };
  }

  memRelease({ memory }: In<'memRelease'>): void {
    release(memory);
  }

  platformUnloadCompiler(): void {
    this.nvrtc.unload();
  }

  programCreateWithIL({ device, source, foreign }: In<'programCreateWithIL'>): CudaProgram {
    return new CudaProgram(device, this.nvrtc, { text: source, foreign });
  }

  programCreateWithBinary({ device, binary }: In<'programCreateWithBinary'>): CudaProgram {
    return new CudaProgram(device, this.nvrtc).load(binary);
  }

  programBuild({ program, options }: In<'programBuild'>): void {
    program.build(options);
  }

  programCompile({ program, options }: In<'programCompile'>): void {
    program.compile(options);
  }

  programLink({ device, programs, options }: In<'programLink'>): CudaProgram {
    return new CudaProgram(device, this.nvrtc).link(programs, options);
  }

  programGetInfo({ program }: In<'programGetInfo'>): { binary?: Uint8Array } {
    return { binary: program.binary };
  }

  programGetKernelNames({ program }: In<'programGetKernelNames'>): string[] {
    return [...program.kernelSymbols().keys()];
  }

  programRelease({ program }: In<'programRelease'>): void {
    program.release();
  }

  kernelCreate({ program, name }: In<'kernelCreate'>): CudaKernel {
    return program.kernel(name);
  }

  kernelGetInfo({ kernel }: In<'kernelGetInfo'>): KernelInfo {
    return kernel.info();
  }

  kernelGetGroupInfo({ kernel }: In<'kernelGetGroupInfo'>): KernelGroupInfo {
    return kernel.groupInfo();
  }

  kernelRelease(): void {}

  enqueueKernelLaunch(params: In<'enqueueKernelLaunch'>): CudaEvent {
    const { queue, waitList, kernel } = params;
    const packed = this.parameters.pack(params);
    return queue.enqueueLaunch(waitList, (stream) =>
      this.driver.cuLaunchKernelEx(packed.configOn(stream), kernel.handle, 0, packed.extra),
    );
  }

  commandBufferCreate({ device, launches, predecessors }: In<'commandBufferCreate'>): CudaGraph {
    return new CudaGraph(device, launches, predecessors);
  }

  commandBufferUpdate({ commandBuffer, index, launch }: In<'commandBufferUpdate'>): void {
    commandBuffer.update(index, launch);
  }

  commandBufferRelease({ commandBuffer }: In<'commandBufferRelease'>): void {
    commandBuffer.release();
  }

  enqueueCommandBuffer({ queue, waitList, commandBuffer }: In<'enqueueCommandBuffer'>): CudaEvent {
    return queue.enqueue(waitList, (stream) =>
      this.driver.cuGraphLaunch(commandBuffer.executable, stream),
    );
  }

  enqueueMemBufferRead(params: In<'enqueueMemBufferRead'>): CudaEvent {
    return this.transfer(params, params.target, false);
  }

  enqueueMemBufferWrite(params: In<'enqueueMemBufferWrite'>): CudaEvent {
    return this.transfer(params, params.source, true);
  }

  enqueueMemBufferCopy(params: In<'enqueueMemBufferCopy'>): CudaEvent {
    const to = params.target.address + BigInt(params.targetOffset);
    const from = params.source.address + BigInt(params.sourceOffset);
    return params.queue.enqueue(params.waitList, (stream) =>
      this.driver.cuMemcpyAsync(to, from, params.size, stream),
    );
  }

  enqueueMemBufferFill(params: In<'enqueueMemBufferFill'>): CudaEvent {
    const { queue, waitList, memory, offset, size, pattern } = params;
    return queue.enqueue(waitList, (stream) => fill(memory, offset, size, pattern, stream));
  }

  enqueueMemBufferMap(params: In<'enqueueMemBufferMap'>): Mapping<CudaHandles> {
    const { queue, waitList, memory, offset, size } = params;
    const target = this.mappings.take(queue.device, size);
    const copy = (stream: bigint): unknown =>
      this.driver.cuMemcpyDtoHAsync_v2(target, memory.address + BigInt(offset), size, stream);
    try {
      return { event: queue.enqueue(waitList, copy), bytes: target };
    } catch (error) {
      this.mappings.giveBack(target);
      throw error;
    }
  }

  enqueueMemUnmap({ queue, waitList, bytes }: In<'enqueueMemUnmap'>): CudaEvent {
    return queue.enqueue(waitList, () => this.mappings.giveBack(bytes));
  }

  eventWait({ event }: In<'eventWait'>): void {
    event.marker.wait();
  }

  eventGetInfo({ event }: In<'eventGetInfo'>): { status: EventStatus } {
    return { status: event.isComplete() ? 'complete' : 'submitted' };
  }

  eventSetCallback({ event, callback }: In<'eventSetCallback'>): void {
    event.marker.record();
    this.poller.watch(event, callback);
  }

  eventGetProfilingInfo({ event }: In<'eventGetProfilingInfo'>): EventProfile {
    return event.profile();
  }

  eventRelease({ event }: In<'eventRelease'>): void {
    event.release();
    this.poller.forget(event);
  }

  private transfer(
    { queue, waitList, memory, offset }: Omit<In<'enqueueMemBufferRead'>, 'target'>,
    host: Uint8Array,
    toDevice: boolean,
  ): CudaEvent {
    const onDevice = memory.address + BigInt(offset);
    const stager = this.stagers.get(queue.device)!;
    const issue = (stream: bigint): unknown => {
      if (stager.takes(host.length)) return stager.enqueue(host, onDevice, toDevice, stream);
      return toDevice
        ? this.driver.cuMemcpyHtoDAsync_v2(onDevice, host, host.length, stream)
        : this.driver.cuMemcpyDtoHAsync_v2(host, onDevice, host.length, stream);
    };
    return queue.enqueue(waitList, issue, true);
  }
}
