import { enqueueFill } from '../dist/fill';
import { OpenClQueue } from '../dist/queue';

const GIB = 2 ** 30;
const PARENT = 0n;

/** Fills through a driver that only takes notes. A sub-buffer's handle is its origin. */
function fill(platformName: string, offset: number, size: number, failingPiece = 0) {
  const pieces: unknown[][] = [];
  const live = new Set<string>();
  const awaited: bigint[] = [];
  const driver = {
    clCreateCommandQueue: () => 1n,
    clFlush() {},
    clEnqueueFillBuffer(_queue, buffer, _pattern, _bytes, start, length, _count, after, event) {
      if (pieces.length + 1 === failingPiece) throw new Error('refused');
      event[0] = BigInt(pieces.push([buffer, start, length, ...(after ?? [])]));
      live.add(`event ${event[0]}`);
    },
    clWaitForEvents: (_count, [event]) => awaited.push(event),
    clGetEventInfo: (_event, _name, _size, status) => status.fill(0),
    clReleaseEvent: (event) => live.delete(`event ${event}`),
    clReleaseMemObject: (buffer) => live.delete(`buffer ${buffer}`),
  };
  const device = { platform: { info: { name: platformName } } };
  const queue = OpenClQueue.create({ driver } as never, device as never, true, false);
  const from = (origin: number) => (live.add(`buffer ${origin}`), BigInt(origin));
  const memory = { handle: PARENT, from } as never;
  let error: unknown;
  try {
    enqueueFill({ queue, waitList: [], memory, offset, size, pattern: Uint8Array.of(7) }).release();
  } catch (thrown) {
    error = thrown;
  }
  return { pieces, leaked: [...live], awaited, error };
}

test("NVIDIA's driver gets a long fill in pieces whose offsets stay small", () => {
  expect(fill('NVIDIA CUDA', 5, 2 * GIB)).toEqual({
    pieces: [
      [PARENT, 5, GIB - 5],
      [BigInt(GIB), 0, GIB, 1n],
      [BigInt(2 * GIB), 0, 5, 2n],
    ],
    leaked: [],
    awaited: [],
  });
  expect(fill('NVIDIA CUDA', 3 * GIB + 9, 4).pieces).toEqual([[BigInt(3 * GIB), 9, 4]]);
});

test('another driver gets no sub-buffer', () => {
  expect(fill('Other', GIB + 5, GIB).pieces).toEqual([
    [PARENT, GIB + 5, GIB - 5],
    [PARENT, 2 * GIB, 5, 1n],
  ]);
});

test('a fill whose last piece is refused waits for the others, and leaks nothing', () => {
  expect(fill('NVIDIA CUDA', 0, 3 * GIB, 3)).toMatchObject({
    error: new Error('refused'),
    awaited: [2n],
    leaked: [],
  });
});
