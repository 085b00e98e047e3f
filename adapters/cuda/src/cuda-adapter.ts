import { address, view } from 'koffi';
import {
  ArgumentBlock,
  EventPoller,
  type Adapter,
  type DeviceInfo,
  type EventProfile,
  type EventStatus,
  type Handles,
  type HostVisibleMemory,
  type Params,
  type PlatformInfo,
} from '@tsycl/ur';
import { CudaDevice, driverVersion } from './device';
import { outInt, outWord, type Driver } from './driver';
import type { Nvrtc } from './nvrtc';
import { CudaQueue, type CudaEvent } from './queue';

const HOST_ALLOC_PORTABLE_AND_MAPPED = 3;
const MEM_ATTACH_GLOBAL = 1;
const LAUNCH_PARAM = { end: 0n, bufferPointer: 1n, bufferSize: 2n };

interface CudaHandles extends Handles {
  device: CudaDevice;
  queue: CudaQueue;
  memory: { device: CudaDevice; address: bigint; pinned?: boolean };
  program: { device: CudaDevice; source?: string; binary?: Uint8Array; module?: bigint };
  kernel: { handle: bigint };
  event: CudaEvent;
}

type In<Name extends keyof Adapter> = Params<Name, CudaHandles>;

/** NVIDIA GPUs, through the driver API and NVRTC. */
export class CudaAdapter implements Adapter<CudaHandles> {
  readonly backend = 'cuda';
  private readonly platform = {};
  private readonly devices: CudaDevice[];
  private readonly poller = new EventPoller();
  private readonly block = new ArgumentBlock<CudaHandles>((memory) => memory.address);
  private readonly blockSize = new BigUint64Array(1);
  private readonly launchOptions = BigUint64Array.of(
    LAUNCH_PARAM.bufferPointer,
    0n,
    LAUNCH_PARAM.bufferSize,
    address(this.blockSize),
    LAUNCH_PARAM.end,
  );

  constructor(
    private readonly driver: Driver,
    private readonly nvrtc: Nvrtc,
  ) {
    const length = outInt(driver.cuDeviceGetCount);
    this.devices = Array.from({ length }, (_, ordinal) => new CudaDevice(driver, ordinal));
  }

  platformGet(): object[] {
    return [this.platform];
  }

  platformGetInfo(): PlatformInfo {
    return { name: 'NVIDIA CUDA', vendor: 'NVIDIA', version: driverVersion(this.driver) };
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

  memBufferCreate({ device, size }: In<'memBufferCreate'>): CudaHandles['memory'] {
    return { device, address: outWord((out) => device.activate().cuMemAlloc_v2(out, size)) };
  }

  usmHostAlloc({ device, size }: In<'usmHostAlloc'>): HostVisibleMemory<CudaHandles> {
    const address = outWord((out) =>
      device.activate().cuMemHostAlloc(out, size, HOST_ALLOC_PORTABLE_AND_MAPPED),
    );
    return { memory: { device, address, pinned: true }, bytes: view(address, size) };
  }

  usmSharedAlloc({ device, size }: In<'usmSharedAlloc'>): HostVisibleMemory<CudaHandles> {
    const address = outWord((out) =>
      device.activate().cuMemAllocManaged(out, size, MEM_ATTACH_GLOBAL),
    );
    return { memory: { device, address }, bytes: view(address, size) };
  }

  memRelease({ memory }: In<'memRelease'>): void {
    const driver = memory.device.activate();
    (memory.pinned ? driver.cuMemFreeHost : driver.cuMemFree_v2)(memory.address);
  }

  programCreateWithIL({ device, source }: In<'programCreateWithIL'>): CudaHandles['program'] {
    return { device, source };
  }

  programCreateWithBinary(params: In<'programCreateWithBinary'>): CudaHandles['program'] {
    const program = { device: params.device, binary: params.binary };
    this.programBuild({ program });
    return program;
  }

  programBuild({ program }: In<'programBuild'>): void {
    const { device } = program;
    const binary = (program.binary ??= this.nvrtc.compile(program.source!, device.capability));
    program.module ??= outWord((out) => device.activate().cuModuleLoadData(out, binary));
  }

  programGetInfo({ program }: In<'programGetInfo'>): { binary?: Uint8Array } {
    return { binary: program.binary };
  }

  programRelease({ program }: In<'programRelease'>): void {
    if (program.module) program.device.activate().cuModuleUnload(program.module);
  }

  kernelCreate({ program, name }: In<'kernelCreate'>): CudaHandles['kernel'] {
    const driver = program.device.activate();
    return { handle: outWord((out) => driver.cuModuleGetFunction(out, program.module!, name)) };
  }

  kernelRelease(): void {}

  enqueueKernelLaunch(params: In<'enqueueKernelLaunch'>): CudaEvent {
    const { queue, waitList, kernel, globalSize: global, localSize: local, args } = params;
    this.blockSize[0] = BigInt(this.block.pack(args));
    this.launchOptions[1] = address(this.block.bytes);
    return queue.enqueue(waitList, (stream) =>
      this.driver.cuLaunchKernel(
        kernel.handle,
        global[0] / local[0],
        global[1] / local[1],
        global[2] / local[2],
        local[0],
        local[1],
        local[2],
        0,
        stream,
        null,
        args.length > 0 ? this.launchOptions : null,
      ),
    );
  }

  enqueueMemBufferRead(params: In<'enqueueMemBufferRead'>): CudaEvent {
    const { queue, waitList, memory, offset, target } = params;
    const from = memory.address + BigInt(offset);
    return queue.enqueue(waitList, (stream) =>
      this.driver.cuMemcpyDtoHAsync_v2(target, from, target.length, stream),
    );
  }

  enqueueMemBufferWrite(params: In<'enqueueMemBufferWrite'>): CudaEvent {
    const { queue, waitList, memory, offset, source } = params;
    const to = memory.address + BigInt(offset);
    return queue.enqueue(waitList, (stream) =>
      this.driver.cuMemcpyHtoDAsync_v2(to, source, source.length, stream),
    );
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
    const { driver } = this;
    const to = memory.address + BigInt(offset);
    const bytes = Buffer.from(pattern);
    return queue.enqueue(waitList, (stream) => {
      if (bytes.every((byte) => byte === bytes[0])) {
        driver.cuMemsetD8Async(to, bytes[0], size, stream);
      } else if (bytes.length === 2) {
        driver.cuMemsetD16Async(to, bytes.readUInt16LE(), size / 2, stream);
      } else {
        driver.cuMemsetD32Async(to, bytes.readUInt32LE(), size / 4, stream);
        // The driver has no 64-bit fill: the high words are a column one word wide.
        if (bytes.length === 8) {
          driver.cuMemsetD2D32Async(to + 4n, 8, bytes.readUInt32LE(4), 1, size / 8, stream);
        }
      }
    });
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
}
