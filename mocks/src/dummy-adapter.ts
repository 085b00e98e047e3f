import {
  fillBytes,
  UrError,
  UrResult,
  type Adapter,
  type DeviceImage,
  type NativeHandle,
  type Params,
} from '@tsycl/ur';
import { Executor } from './executor';
import { HandleTable } from './handle-table';
import type { MockHandle, MockHandles, MockMemory, MockProgram } from './handles';
import { isMockImage, kernelNamesIn } from './images';
import { createPlatforms, type MockOptions } from './options';
import { Timeline } from './timeline';

/**
 * Builds are synchronous, so that a launch arrives before `submit` returns, and there are no
 * command buffers, so that a test sees each launch of a graph.
 */
export type MockAdapter = Required<
  Omit<
    Adapter<MockHandles>,
    'programBuildAsync' | 'eventMakeProgress' | `commandBuffer${string}` | 'enqueueCommandBuffer'
  >
>;

export interface Dummy {
  readonly adapter: MockAdapter;
  readonly handles: HandleTable;
  readonly timeline: Timeline;
  /** By kernel name. */
  readonly images: Map<string, DeviceImage>;
}

/** New memory on an executing device holds this, so that a missing transfer shows. */
const GARBAGE = 0xcd;
const BINARY_PREFIX = 'tsycl mock binary\n';

/** What the mock does where no callback says otherwise. */
export function createDummy(options: MockOptions): Dummy {
  const handles = new HandleTable();
  const platforms = createPlatforms(options, handles);
  const timeline = new Timeline(handles, options.events !== 'manual');
  const images = new Map<string, DeviceImage>();
  const bytesOf = (memory: MockMemory): Uint8Array =>
    (memory.bytes ??= new Uint8Array(memory.size).fill(options.execute ? GARBAGE : 0));
  const executor = options.execute ? new Executor(bytesOf) : undefined;

  const build = (program: MockProgram): MockProgram => {
    if (!isMockImage(program.source)) executor?.build(program);
    return program;
  };
  const allocateVisible = ({ device, size }: Params<'usmHostAlloc', MockHandles>) => {
    const bytes = new Uint8Array(size);
    return { memory: handles.create('memory', { device, size, bytes }), bytes: bytes.buffer };
  };
  /** With no kernel to wait for, bytes move at once, and an after-callback can replace them. */
  const transfer = (...[name, params, move]: Required<Parameters<Timeline['enqueue']>>) => {
    if (executor) return timeline.enqueue(name, params, move);
    move();
    return timeline.enqueue(name, params);
  };
  const nativeOf = (handle: MockHandle): NativeHandle => handle.native ?? handle;

  const adapter: MockAdapter = {
    backend: 'mock',

    platformGet: () => [...platforms],
    platformGetInfo: ({ platform }) => ({ ...platform.info }),
    platformUnloadCompiler() {},
    deviceGet: ({ platform }) => [...platform.devices],
    deviceGetInfo: ({ device }) => ({ ...device.info }),
    deviceSelectBinary: ({ kernelName }) => images.get(kernelName),

    contextCreate: ({ devices }) => handles.create('context', { devices }),
    contextRelease: ({ context }) => void handles.release(context),
    queueCreate: ({ device, inOrder }) => handles.create('queue', { device, inOrder }),
    queueRelease: ({ queue }) => void handles.release(queue),

    memBufferCreate({ device, size, host }) {
      const { name, globalMemSize, maxMemAllocSize = Infinity } = device.info;
      if (size > maxMemAllocSize) {
        const problem = `${name} allocates at most ${maxMemAllocSize} bytes at once, not ${size}.`;
        throw new UrError(UrResult.ERROR_UNSUPPORTED_SIZE, problem);
      }
      const used = host ? 0 : size + bytesInUse(handles, device);
      if (used > globalMemSize) {
        throw new UrError(UrResult.ERROR_OUT_OF_DEVICE_MEMORY, `${name} is full.`);
      }
      return handles.create('memory', { device, size, bytes: host });
    },
    usmHostAlloc: allocateVisible,
    usmSharedAlloc: allocateVisible,
    memRelease({ memory }) {
      if (handles.release(memory)) memory.bytes = undefined;
    },

    programCreateWithIL: ({ source }) => handles.create('program', { source }),
    programCreateWithBinary({ binary }) {
      const text = Buffer.from(binary).toString();
      if (!text.startsWith(BINARY_PREFIX)) {
        throw new UrError(UrResult.ERROR_INVALID_BINARY, 'The binary was not built by the mock.');
      }
      return build(handles.create('program', { source: text.slice(BINARY_PREFIX.length) }));
    },
    programBuild: ({ program }) => void build(program),
    programCompile() {},
    programLink: ({ programs }) =>
      handles.create('program', { source: programs.map(({ source }) => source).join('\n') }),
    programGetInfo: ({ program }) => ({ binary: Buffer.from(BINARY_PREFIX + program.source) }),
    programGetKernelNames: ({ program }) => kernelNamesIn(program.source),
    programRelease: ({ program }) => void handles.release(program),

    kernelCreate({ program, name }) {
      const create = () => handles.create('kernel', { name });
      return executor ? executor.createKernel(program, name, create) : create();
    },
    kernelGetInfo: ({ kernel }) => ({ name: kernel.name }),
    kernelGetGroupInfo: ({ device }) => ({
      privateMemSize: 0,
      localMemSize: 0,
      maxWorkGroupSize: device.info.maxWorkGroupSize,
    }),
    kernelRelease: ({ kernel }) => void handles.release(kernel),

    enqueueKernelLaunch(params) {
      const launch = { ...params, args: params.args.map((argument) => ({ ...argument })) };
      return timeline.enqueue('enqueueKernelLaunch', params, () => executor?.launch(launch));
    },
    enqueueMemBufferRead(params) {
      const { memory, offset, target } = params;
      return transfer('enqueueMemBufferRead', params, () => {
        if (!executor && !memory.bytes) return;
        target.set(bytesOf(memory).subarray(offset, offset + target.length));
      });
    },
    enqueueMemBufferWrite(params) {
      const { memory, offset, source } = params;
      return transfer('enqueueMemBufferWrite', params, () => bytesOf(memory).set(source, offset));
    },
    enqueueMemBufferCopy(params) {
      const { source, sourceOffset, target, targetOffset, size } = params;
      return transfer('enqueueMemBufferCopy', params, () => {
        const bytes = bytesOf(source).subarray(sourceOffset, sourceOffset + size);
        bytesOf(target).set(bytes, targetOffset);
      });
    },
    enqueueMemBufferFill(params) {
      const { memory, offset, size } = params;
      const pattern = params.pattern.slice();
      return transfer('enqueueMemBufferFill', params, () =>
        fillBytes(bytesOf(memory).subarray(offset, offset + size), pattern),
      );
    },
    enqueueMemBufferMap(params) {
      const { memory, offset, size } = params;
      const bytes = new Uint8Array(size);
      const event = timeline.enqueue('enqueueMemBufferMap', params, () => {
        // What a callback has put there stays.
        if (!executor || bytes.some((byte) => byte !== 0)) return;
        bytes.set(bytesOf(memory).subarray(offset, offset + size));
      });
      return { event, bytes };
    },
    enqueueMemUnmap: (params) => timeline.enqueue('enqueueMemUnmap', params),

    eventWait({ event }) {
      timeline.complete(event);
      timeline.throwIfFailed(event);
    },
    eventGetInfo({ event }) {
      // A program that polls without yielding would otherwise never see an event complete.
      if (timeline.automatic) timeline.complete(event);
      timeline.throwIfFailed(event);
      return { status: event.status === 'submitted' ? 'submitted' : 'complete' };
    },
    eventSetCallback: ({ event, callback }) => timeline.watch(event, callback),
    eventGetProfilingInfo: ({ event }) => timeline.profileOf(event),
    eventRelease({ event }) {
      handles.release(event);
      timeline.forget(event);
    },

    deviceGetNativeHandle: ({ device }) => device,
    contextGetNativeHandle: ({ context }) => nativeOf(context),
    queueGetNativeHandle: ({ queue }) => nativeOf(queue),
    memGetNativeHandle: ({ memory }) => nativeOf(memory),
    kernelGetNativeHandle: ({ kernel }) => nativeOf(kernel),
    contextCreateWithNativeHandle({ platform, native }) {
      const context = handles.adopt('context', native, { devices: platform.devices });
      return { context, devices: [...context.devices] };
    },
    queueCreateWithNativeHandle: ({ device, native }) =>
      handles.adopt('queue', native, { device, inOrder: true }),
    memBufferCreateWithNativeHandle({ device, native, size }) {
      if ((native as MockMemory).size < size) {
        throw new UrError(
          UrResult.ERROR_INVALID_BUFFER_SIZE,
          `The memory has under ${size} bytes.`,
        );
      }
      return handles.adopt('memory', native, { device, size });
    },
    kernelCreateWithNativeHandle: ({ native }) =>
      handles.adopt('kernel', native, { name: 'native' }),
  };
  return { adapter, handles, timeline, images };
}

function bytesInUse(handles: HandleTable, device: MockHandle): number {
  let total = 0;
  for (const handle of handles.live as Set<MockMemory>) {
    if (handle.kind === 'memory' && handle.device === device) total += handle.size;
  }
  return total;
}
