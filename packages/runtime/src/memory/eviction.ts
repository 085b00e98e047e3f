import type { Device } from '../devices/device';
import { dropFailedTransfers } from './coherence';
import type { Storage } from './storage';

/**
 * Leaves an idle storage with no copy on the device, after bringing to the host what is only there.
 * It blocks, and goes past the scheduler, which may be the one that ran out of memory.
 */
export function moveToHost(storage: Storage, device: Device): void {
  for (const { start, end, value: contents } of storage.contents.slice(0, storage.size)) {
    dropFailedTransfers(contents);
    const valid = contents.copies;
    const elsewhere = valid.filter(({ location }) => location !== device);
    if (elsewhere.length === 0 && valid.length > 0) {
      readNow(storage, device, start, end);
      elsewhere.push({ ...valid[0], location: 'host' });
    }
    contents.copies = elsewhere;
  }
}

function readNow(storage: Storage, device: Device, start: number, end: number): void {
  const { adapter, transferQueue: queue } = device;
  const event = adapter.enqueueMemBufferRead({
    queue,
    waitList: [],
    memory: storage.memoryOn(device),
    offset: start,
    target: storage.hostBytes(start, end),
  });
  try {
    adapter.eventWait({ event });
  } finally {
    adapter.eventRelease({ event });
  }
}
