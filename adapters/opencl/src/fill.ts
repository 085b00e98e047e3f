import type { OpenClMemory } from './memory';
import type { Issue, OpenClEvent, OpenClQueue } from './queue';

/**
 * NVIDIA's driver counts a fill's elements in 32 bits: it hangs on 2^31 of them, and writes outside
 * the buffer from there on. So a fill is cut at multiples of this, and there a later piece goes
 * through a sub-buffer that starts at its multiple. Other drivers get no sub-buffer, because OpenCL
 * does not promise that one can be used at the same time as its parent.
 */
const PIECE_BYTES = 2 ** 30;

interface Fill {
  readonly queue: OpenClQueue;
  readonly waitList: readonly OpenClEvent[];
  readonly memory: OpenClMemory;
  readonly offset: number;
  readonly size: number;
  readonly pattern: Uint8Array;
}

export function enqueueFill(fill: Fill): OpenClEvent {
  const { queue, waitList, offset, size } = fill;
  const pieces: Issue[] = [];
  let origin = offset - (offset % PIECE_BYTES);
  do pieces.push(pieceAt(origin, fill));
  while ((origin += PIECE_BYTES) < offset + size);
  return queue.enqueueInTurn(waitList, pieces);
}

function pieceAt(origin: number, { queue, memory, offset, size, pattern }: Fill): Issue {
  const { driver, device } = queue;
  const start = Math.max(offset, origin);
  const end = Math.min(offset + size, origin + PIECE_BYTES);
  const base = device.platform.info.name === 'NVIDIA CUDA' ? origin : 0;
  const operands = [pattern, pattern.length, start - base, end - start];
  return (...events) => {
    const buffer = base > 0 ? memory.from(base) : memory.handle;
    try {
      driver.clEnqueueFillBuffer(queue.handle, buffer, ...operands, ...events);
    } finally {
      // The driver keeps it until the command is complete.
      if (base > 0) driver.clReleaseMemObject(buffer);
    }
  };
}
