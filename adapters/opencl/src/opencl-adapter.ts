import { view } from 'koffi';
import {
  EventPoller,
  type Adapter,
  type DeviceInfo,
  type EventProfile,
  type EventStatus,
  type Handles,
  type HostVisibleMemory,
  type KernelGroupInfo,
  type KernelInfo,
  type Mapping,
  type Params,
  type PlatformInfo,
} from '@tsycl/ur';
import { OpenClContext } from './context';
import type { OpenClDevice } from './device';
import { wordsOf, type Driver } from './driver';
import { enqueueFill } from './fill';
import { OpenClKernel } from './kernel';
import { OpenClMemory } from './memory';
import type { OpenClPlatform } from './platform';
import { OpenClProgram } from './program';
import { OpenClQueue, type OpenClEvent } from './queue';

const NON_BLOCKING = 0;
const MAP_READ = 1;

interface OpenClHandles extends Handles {
  platform: OpenClPlatform;
  device: OpenClDevice;
  context: OpenClContext;
  queue: OpenClQueue;
  memory: OpenClMemory;
  program: OpenClProgram;
  kernel: OpenClKernel;
  event: OpenClEvent;
}

type In<Name extends keyof Adapter> = Params<Name, OpenClHandles>;

/** Any device of OpenCL 1.2 or later, through the system's ICD loader. */
export class OpenClAdapter implements Adapter<OpenClHandles> {
  readonly backend = 'opencl';
  private readonly poller = new EventPoller();

  constructor(
    private readonly driver: Driver,
    private readonly platforms: OpenClPlatform[],
  ) {}

  platformGet(): OpenClPlatform[] {
    return this.platforms;
  }

  platformGetInfo({ platform }: In<'platformGetInfo'>): PlatformInfo {
    return platform.info;
  }

  platformUnloadCompiler({ platform }: In<'platformUnloadCompiler'>): void {
    if (platform.devices.length > 0) this.driver.clUnloadPlatformCompiler(platform.handle);
  }

  deviceGet({ platform }: In<'deviceGet'>): OpenClDevice[] {
    return platform.devices;
  }

  deviceGetInfo({ device }: In<'deviceGetInfo'>): DeviceInfo {
    return device.describe();
  }

  deviceGetNativeHandle({ device }: In<'deviceGetNativeHandle'>): bigint {
    return device.handle;
  }

  contextCreate({ devices }: In<'contextCreate'>): OpenClContext {
    return OpenClContext.create(this.driver, devices);
  }

  contextCreateWithNativeHandle({ platform, native }: In<'contextCreateWithNativeHandle'>): {
    context: OpenClContext;
    devices: OpenClDevice[];
  } {
    const context = OpenClContext.borrow(this.driver, platform, native);
    return { context, devices: context.devices };
  }

  contextGetNativeHandle({ context }: In<'contextGetNativeHandle'>): bigint {
    return context.handle;
  }

  contextRelease({ context }: In<'contextRelease'>): void {
    context.release();
  }

  queueCreate({ context, device, inOrder, profiling }: In<'queueCreate'>): OpenClQueue {
    return OpenClQueue.create(context, device, inOrder, profiling);
  }

  queueCreateWithNativeHandle(params: In<'queueCreateWithNativeHandle'>): OpenClQueue {
    return OpenClQueue.borrow(params.context, params.device, params.native);
  }

  queueGetNativeHandle({ queue }: In<'queueGetNativeHandle'>): bigint {
    return queue.handle;
  }

  queueRelease({ queue }: In<'queueRelease'>): void {
    queue.release();
  }

  memBufferCreate({ context, device, size }: In<'memBufferCreate'>): OpenClMemory {
    return OpenClMemory.onDevice(context, device, size);
  }

  memBufferCreateWithNativeHandle(params: In<'memBufferCreateWithNativeHandle'>): OpenClMemory {
    return OpenClMemory.borrow(params.context, params.native, params.size);
  }

  usmHostAlloc({ context, device, size }: In<'usmHostAlloc'>): HostVisibleMemory<OpenClHandles> {
    return OpenClMemory.shared(context, device, size);
  }

  usmSharedAlloc(params: In<'usmSharedAlloc'>): HostVisibleMemory<OpenClHandles> {
    return this.usmHostAlloc(params);
  }

  memGetNativeHandle({ memory }: In<'memGetNativeHandle'>): bigint {
    return memory.handle;
  }

  memRelease({ memory }: In<'memRelease'>): void {
    memory.release();
  }

  programCreateWithIL(params: In<'programCreateWithIL'>): OpenClProgram {
    return OpenClProgram.fromSource(params.context, params.device, params.source, params.foreign);
  }

  programCreateWithBinary(params: In<'programCreateWithBinary'>): OpenClProgram {
    return OpenClProgram.fromBinary(params.context, params.device, params.binary);
  }

  programBuild({ program, options }: In<'programBuild'>): void {
    program.build(options);
  }

  programCompile({ program, options }: In<'programCompile'>): void {
    program.compile(options);
  }

  programLink({ context, device, programs, options }: In<'programLink'>): OpenClProgram {
    return OpenClProgram.link(context, device, programs, options);
  }

  programGetInfo({ program }: In<'programGetInfo'>): { binary?: Uint8Array } {
    return { binary: program.binary() };
  }

  programGetKernelNames({ program }: In<'programGetKernelNames'>): string[] {
    return program.kernelNames();
  }

  programRelease({ program }: In<'programRelease'>): void {
    program.release();
  }

  kernelCreate({ program, name }: In<'kernelCreate'>): OpenClKernel {
    return OpenClKernel.create(program, name);
  }

  kernelCreateWithNativeHandle(params: In<'kernelCreateWithNativeHandle'>): OpenClKernel {
    return OpenClKernel.borrow(params.context, params.device, params.native);
  }

  kernelGetInfo({ kernel }: In<'kernelGetInfo'>): KernelInfo {
    return kernel.info();
  }

  kernelGetGroupInfo({ kernel, device }: In<'kernelGetGroupInfo'>): KernelGroupInfo {
    return kernel.groupInfo(device);
  }

  kernelGetNativeHandle({ kernel }: In<'kernelGetNativeHandle'>): bigint {
    return kernel.handle;
  }

  kernelRelease({ kernel }: In<'kernelRelease'>): void {
    kernel.release();
  }

  enqueueKernelLaunch(params: In<'enqueueKernelLaunch'>): OpenClEvent {
    const { queue, waitList, kernel, globalSize, localSize, args, workDim = 3 } = params;
    const sizes = [wordsOf(globalSize), wordsOf(localSize)];
    const subBuffers: bigint[] = [];
    try {
      kernel.setArguments(args, queue.device, subBuffers);
      return queue.enqueue(waitList, (...events) =>
        this.driver.clEnqueueNDRangeKernel(
          queue.handle,
          kernel.handle,
          workDim,
          null,
          ...sizes,
          ...events,
        ),
      );
    } finally {
      // The driver keeps them until the command is complete.
      for (const subBuffer of subBuffers) this.driver.clReleaseMemObject(subBuffer);
    }
  }

  enqueueMemBufferRead(params: In<'enqueueMemBufferRead'>): OpenClEvent {
    return this.transfer('clEnqueueReadBuffer', params, params.target);
  }

  enqueueMemBufferWrite(params: In<'enqueueMemBufferWrite'>): OpenClEvent {
    return this.transfer('clEnqueueWriteBuffer', params, params.source);
  }

  enqueueMemBufferCopy(params: In<'enqueueMemBufferCopy'>): OpenClEvent {
    const { queue, waitList, source, sourceOffset, target, targetOffset, size } = params;
    const operands = [source.handle, target.handle, sourceOffset, targetOffset, size];
    return queue.enqueue(waitList, (...events) =>
      this.driver.clEnqueueCopyBuffer(queue.handle, ...operands, ...events),
    );
  }

  enqueueMemBufferFill(params: In<'enqueueMemBufferFill'>): OpenClEvent {
    return enqueueFill(params);
  }

  enqueueMemBufferMap(params: In<'enqueueMemBufferMap'>): Mapping<OpenClHandles> {
    const { queue, waitList, memory, offset, size } = params;
    const operands = [memory.handle, NON_BLOCKING, MAP_READ, offset, size];
    let address = 0n;
    const event = queue.enqueue(waitList, (...events) => {
      address = this.driver.clEnqueueMapBuffer(queue.handle, ...operands, ...events);
    });
    return { event, bytes: new Uint8Array(view(address, size)) };
  }

  enqueueMemUnmap({ queue, waitList, memory, bytes }: In<'enqueueMemUnmap'>): OpenClEvent {
    return queue.enqueue(waitList, (...events) =>
      this.driver.clEnqueueUnmapMemObject(queue.handle, memory.handle, bytes, ...events),
    );
  }

  eventWait({ event }: In<'eventWait'>): void {
    event.wait();
  }

  eventGetInfo({ event }: In<'eventGetInfo'>): { status: EventStatus } {
    return { status: event.isComplete() ? 'complete' : 'submitted' };
  }

  eventSetCallback({ event, callback }: In<'eventSetCallback'>): void {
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
    call: 'clEnqueueReadBuffer' | 'clEnqueueWriteBuffer',
    { queue, waitList, memory, offset }: Omit<In<'enqueueMemBufferRead'>, 'target'>,
    bytes: Uint8Array,
  ): OpenClEvent {
    const operands = [memory.handle, NON_BLOCKING, offset, bytes.length, bytes];
    const event = queue.enqueue(waitList, (...events) =>
      this.driver[call](queue.handle, ...operands, ...events),
    );
    event.hostBytes = bytes;
    return event;
  }
}
