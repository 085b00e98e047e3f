import { createAdapter } from '@tsycl/adapter-opencl';
import { UrResult, type Adapter, type KernelArgument } from 'tsycl/adapter';
import { describeBackend } from '../../../test/support/devices';

const SOURCE = `
  kernel void reverse(global int *out, global const int *in, local int *tile, short bias) {
    local int spare[16];
    size_t i = get_local_id(0);
    spare[i] = tile[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[3 - i] * FACTOR + spare[(i + 1) % 4] + bias;
  }
  kernel void idle(constant float *table) {}`;

const failure = (result: UrResult, message: RegExp) =>
  expect.objectContaining({ result, message: expect.stringMatching(message) });

describeBackend('opencl', ({ platform: chosen }) => {
  const adapter = createAdapter() as Required<Adapter>;
  const platform = adapter
    .platformGet({})
    .find((platform) => adapter.platformGetInfo({ platform }).name === chosen.name)!;
  const devices = adapter.deviceGet({ platform });
  const device = devices.at(-1)!;
  const alignment = adapter.deviceGetInfo({ device }).memBaseAddrAlign / 8;
  const context = adapter.contextCreate({ devices });
  const queue = adapter.queueCreate({ context, device, inOrder: true, profiling: false });
  const memory = adapter.memBufferCreate({ context, device, size: 2 * alignment });
  const place = { context, device };
  const fromSource = (source: string) =>
    adapter.programCreateWithIL({ ...place, source, foreign: true });

  let program: object, kernel: object;
  beforeAll(() => {
    program = fromSource(SOURCE);
    adapter.programBuild({ program, options: ['-DFACTOR=10'] });
    kernel = adapter.kernelCreate({ program, name: 'reverse' });
  });

  /** Reverses four numbers from the start of `memory` to `offset`. */
  function reverse(used: { kernel?: object; queue?: object; memory?: object }, offset = alignment) {
    const on = { kernel, queue, memory, ...used, waitList: [] };
    const source = new Uint8Array(Int32Array.of(1, 2, 3, 4).buffer);
    adapter.enqueueMemBufferWrite({ ...on, offset: 0, source });
    const args: KernelArgument[] = [
      { kind: 'memory', memory: on.memory, offset },
      { kind: 'memory', memory: on.memory, offset: 0 },
      { kind: 'local', value: 1024 },
      { kind: 'value', type: 'i16', value: -100 },
    ];
    adapter.enqueueKernelLaunch({ ...on, globalSize: [4, 1, 1], localSize: [4, 1, 1], args });
    const { event, bytes } = adapter.enqueueMemBufferMap({ ...on, offset, size: 16 });
    adapter.eventWait({ event });
    const result = [...new Int32Array(bytes.slice().buffer)];
    adapter.eventWait({ event: adapter.enqueueMemUnmap({ ...on, bytes }) });
    return result;
  }
  const REVERSED = [-58, -67, -76, -89];

  test('a foreign kernel takes one buffer twice, local memory and a short', () => {
    const before = adapter.kernelGetGroupInfo({ kernel, device });
    expect(reverse({})).toEqual(REVERSED);
    expect(before.localMemSize).toBeGreaterThanOrEqual(16);
    expect(before.localMemSize).toBeLessThan(1024);
    expect(adapter.kernelGetGroupInfo({ kernel, device })).toEqual(before);
  });

  test('an offset that no sub-buffer can have is refused', () => {
    expect(() => reverse({}, 20)).toThrow(
      failure(UrResult.ERROR_MISALIGNED_SUB_BUFFER_OFFSET, /Argument 0 starts 20 bytes/),
    );
  });

  test('kernels and their parameters are listed', () => {
    expect(adapter.programGetKernelNames({ program }).sort()).toEqual(['idle', 'reverse']);
    expect(adapter.kernelGetInfo({ kernel }).parameters).toEqual([
      { name: 'out', kind: 'memory', type: 'i32', readOnly: false },
      { name: 'in', kind: 'memory', type: 'i32', readOnly: true },
      { name: 'tile', kind: 'local', type: 'i32' },
      { name: 'bias', kind: 'value', type: 'i16' },
    ]);
    expect(() => adapter.kernelCreate({ program, name: 'absent' })).toThrow(
      failure(UrResult.ERROR_INVALID_KERNEL_NAME, /CL_INVALID_KERNEL_NAME/),
    );
  });

  test('a binary loads again, unless it is cut short or is no binary', () => {
    const binary = adapter.programGetInfo({ program }).binary!;
    const load = (bytes: Uint8Array) =>
      adapter.programCreateWithBinary({ ...place, binary: bytes });
    expect(
      reverse({ kernel: adapter.kernelCreate({ program: load(binary), name: 'reverse' }) }),
    ).toEqual(REVERSED);
    for (const bytes of [
      binary.subarray(0, 40),
      binary.subarray(0, binary.length >> 1),
      binary.subarray(0, -100),
      Buffer.from('no binary at all'),
    ]) {
      expect(() => load(bytes)).toThrow(
        failure(UrResult.ERROR_INVALID_BINARY, /cut short|corrupt/),
      );
    }
  });

  test('objects link, and a failure carries the log', () => {
    const [caller, callee] = [
      `int factor(void);\n#define FACTOR factor()\n${SOURCE}`,
      'int factor(void) { return TEN; }',
    ].map(fromSource);
    adapter.programCompile({ program: caller });
    adapter.programCompile({ program: callee, options: ['-DTEN=10'] });
    const linked = adapter.programLink({ ...place, programs: [caller, callee] });
    for (const object of [caller, callee]) adapter.programRelease({ program: object });
    expect(reverse({ kernel: adapter.kernelCreate({ program: linked, name: 'reverse' }) })).toEqual(
      REVERSED,
    );
    adapter.platformUnloadCompiler({ platform });
    expect(() => adapter.programBuild({ program: fromSource(SOURCE) })).toThrow(
      failure(UrResult.ERROR_PROGRAM_BUILD_FAILURE, /undeclared identifier 'FACTOR'/),
    );
  });

  test("the driver's objects are borrowed, and outlive the handles", () => {
    const native = adapter.contextGetNativeHandle(place);
    const borrowed = adapter.contextCreateWithNativeHandle({ platform, native });
    expect(borrowed.devices).toEqual(devices);
    const within = { context: borrowed.context, device };
    const nativeMemory = { ...within, native: adapter.memGetNativeHandle({ memory }) };
    const used = {
      queue: adapter.queueCreateWithNativeHandle({
        ...within,
        native: adapter.queueGetNativeHandle({ queue }),
      }),
      memory: adapter.memBufferCreateWithNativeHandle({ ...nativeMemory, size: 2 * alignment }),
      kernel: adapter.kernelCreateWithNativeHandle({
        ...within,
        native: adapter.kernelGetNativeHandle({ kernel }),
      }),
    };
    expect(reverse(used)).toEqual(REVERSED);
    expect(() =>
      adapter.memBufferCreateWithNativeHandle({ ...nativeMemory, size: 3 * alignment }),
    ).toThrow(failure(UrResult.ERROR_INVALID_BUFFER_SIZE, /are needed/));
    const other = adapter.contextCreate({ devices });
    expect(() =>
      adapter.memBufferCreateWithNativeHandle({ ...nativeMemory, context: other, size: 4 }),
    ).toThrow(failure(UrResult.ERROR_INVALID_CONTEXT, /another cl_context/));
    adapter.kernelRelease(used);
    adapter.memRelease(used);
    adapter.queueRelease(used);
    adapter.contextRelease(borrowed);
    expect(reverse({})).toEqual(REVERSED);
  });
});
