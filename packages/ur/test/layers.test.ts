import { applyLayers, loadAdapter, UrResult, type LayerName } from '@tsycl/ur';

/** Two discrete devices, driven by hand as a faulty runtime might. */
function open(layer: LayerName) {
  const inner = loadAdapter('mock', '.', { cache: { get: () => undefined, put() {} } });
  const [platform] = inner.platformGet({});
  const [first] = inner.deviceGet({ platform });
  inner.deviceGet = () => [first, { ...first }];
  inner.eventGetInfo = () => ({ status: 'submitted' });
  const ur = applyLayers(inner, [layer]);
  const [device, other] = ur.deviceGet({ platform: ur.platformGet({})[0] });
  ur.deviceGetInfo({ device });
  const context = ur.contextCreate({ devices: [device, other] });
  const place = { context, device };
  const queue = ur.queueCreate({ ...place, inOrder: false, profiling: false });
  const memory = ur.memBufferCreate({ ...place, size: 16 });
  const program = ur.programCreateWithIL({ ...place, source: '' });
  const kernel = ur.kernelCreate({ program, name: 'k' });
  const command = { queue, waitList: [] };
  const fill = (changes = {}) =>
    ur.enqueueMemBufferFill({
      ...command,
      memory,
      offset: 0,
      size: 16,
      pattern: new Uint8Array(4),
      ...changes,
    });
  const launch = (changes = {}) =>
    ur.enqueueKernelLaunch({
      ...command,
      kernel,
      globalSize: [2048, 1, 1],
      localSize: [2, 1, 1],
      args: [],
      ...changes,
    });
  return { ur, place, other, command, queue, memory, program, kernel, fill, launch };
}

type Session = ReturnType<typeof open>;

describe('validation', () => {
  test('passes valid calls on, and adds no entry point', () => {
    const { ur, fill, launch, memory } = open('validation');
    const event = launch({ waitList: [fill()], args: [{ kind: 'memory', memory, offset: 16 }] });
    expect(event).toMatchObject({ command: 'enqueueKernelLaunch' });
    expect(ur.programBuildAsync).toBeUndefined();
  });

  test.each<[string, keyof typeof UrResult, (session: Session) => unknown]>([
    ['the memory is missing', 'ERROR_INVALID_NULL_HANDLE', (s) => s.fill({ memory: undefined })],
    ['no event of this adapter', 'ERROR_INVALID_EVENT', (s) => s.fill({ waitList: [s.queue] })],
    ['the size is 0', 'ERROR_INVALID_SIZE', (s) => s.fill({ size: 0 })],
    ['16 bytes at 4 do not lie within', 'ERROR_INVALID_SIZE', (s) => s.fill({ offset: 4 })],
    ['pattern of 4 bytes does not fit', 'ERROR_INVALID_SIZE', (s) => s.fill({ size: 6 })],
    ['does not divide', 'ERROR_INVALID_WORK_GROUP_SIZE', (s) => s.launch({ localSize: [3, 1, 1] })],
    [
      "device's limits",
      'ERROR_INVALID_WORK_GROUP_SIZE',
      (s) => s.launch({ localSize: [2048, 1, 1] }),
    ],
    ['three positive', 'ERROR_INVALID_WORK_DIMENSION', (s) => s.launch({ globalSize: [0, 1, 1] })],
    [
      'kernel#1 was released',
      'ERROR_INVALID_KERNEL',
      ({ ur, kernel }) => [1, 2].forEach(() => ur.kernelRelease({ kernel })),
    ],
    [
      'memory#1 was released',
      'ERROR_INVALID_MEM_OBJECT',
      ({ ur, queue, memory }) =>
        [{ queue, memory }, { memory }].forEach((held) => ur.memRelease(held)),
    ],
    [
      'the pending command of event#1 uses memory#1',
      'ERROR_INVALID_OPERATION',
      ({ ur, fill, memory }) => fill() && ur.memRelease({ memory }),
    ],
    [
      'memory#2 is not on the device of queue#1',
      'ERROR_INVALID_MEM_OBJECT',
      ({ ur, fill, place, other }) =>
        fill({ memory: ur.memBufferCreate({ ...place, device: other, size: 16 }) }),
    ],
    [
      'different contexts',
      'ERROR_INVALID_CONTEXT',
      ({ ur, fill, place: { device } }) => {
        const context = ur.contextCreate({ devices: [device] });
        fill({ memory: ur.memBufferCreate({ context, device, size: 16 }) });
      },
    ],
    [
      'overlap',
      'ERROR_INVALID_VALUE',
      ({ ur, command, memory }) =>
        ur.enqueueMemBufferCopy({
          ...command,
          source: memory,
          sourceOffset: 0,
          target: memory,
          targetOffset: 4,
          size: 8,
        }),
    ],
    [
      'does not profile',
      'ERROR_INVALID_EVENT',
      (s) => s.ur.eventGetProfilingInfo({ event: s.fill() }),
    ],
  ])('refuses with "%s"', (message, result, misuse) => {
    expect(() => misuse(open('validation'))).toThrow(
      expect.objectContaining({
        result: UrResult[result],
        message: expect.stringContaining(message),
      }),
    );
  });
});

test.each([false, true])('leak checking lists what outlives its context (leak: %s)', (leak) => {
  const { ur, place, queue, memory, program, kernel } = open('leakChecking');
  const borrowed = ur.kernelCreateWithNativeHandle!({ ...place, native: kernel });
  ur.kernelRelease({ kernel: borrowed });
  ur.programRelease({ program });
  ur.queueRelease({ queue });
  const release = () => ur.contextRelease({ context: place.context });
  if (leak) {
    expect(release).toThrow(/2 of .*\n +memory#1, from memBufferCreate, 16 bytes\n +kernel#1/);
  } else {
    ur.memRelease({ memory });
    ur.kernelRelease({ kernel });
    expect(release).not.toThrow();
  }
});
