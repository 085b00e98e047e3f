/** Work that moves or fills bytes. Each region's memory must be allocated before the work starts. */
import { fillBytes, type QueueHandle } from '@tsycl/ur';
import type { Device } from '../devices/device';
import type { Work } from '../graph/command';
import type { Region } from '../memory/storage';
import type { Activity } from '../trace/activity';

function hostBytes({ storage, start, end }: Region): Uint8Array {
  return storage.hostBytes(start, end);
}

function moving(
  kind: Activity['kind'],
  array: Region,
  otherEnd?: Region,
  queue?: QueueHandle,
): Activity {
  return { kind, queue, array, otherEnd, bytes: array.end - array.start };
}

/** From `source` on the device to `target` on the host. */
export function readWork(device: Device, queue: QueueHandle, source: Region, target: Region): Work {
  return {
    device,
    startsLate: true,
    start(waitList, events) {
      const memory = source.storage.memoryOn(device);
      const params = { queue, waitList, memory, offset: source.start, target: hostBytes(target) };
      events.push(device.adapter.enqueueMemBufferRead(params));
    },
    describe: () => moving('download', target, source, queue),
  };
}

/** From `source` on the host to `target` on the device. */
export function writeWork(
  device: Device,
  queue: QueueHandle,
  source: Region,
  target: Region,
): Work {
  return {
    device,
    startsLate: true,
    start(waitList, events) {
      const memory = target.storage.memoryOn(device);
      const params = { queue, waitList, memory, offset: target.start, source: hostBytes(source) };
      events.push(device.adapter.enqueueMemBufferWrite(params));
    },
    describe: () => moving('upload', source, target, queue),
  };
}

export function copyWork(device: Device, queue: QueueHandle, source: Region, target: Region): Work {
  return {
    device,
    start(waitList, events) {
      const event = device.adapter.enqueueMemBufferCopy({
        queue,
        waitList,
        source: source.storage.memoryOn(device),
        sourceOffset: source.start,
        target: target.storage.memoryOn(device),
        targetOffset: target.start,
        size: source.end - source.start,
      });
      events.push(event);
    },
    describe: () => moving('copy', target, undefined, queue),
  };
}

export function fillWork(
  device: Device,
  queue: QueueHandle,
  target: Region,
  pattern: Uint8Array,
): Work {
  return {
    device,
    start(waitList, events) {
      const { storage, start: offset, end } = target;
      const params = {
        queue,
        waitList,
        memory: storage.memoryOn(device),
        offset,
        size: end - offset,
        pattern,
      };
      events.push(device.adapter.enqueueMemBufferFill(params));
    },
    describe: () => moving('fill', target, undefined, queue),
  };
}

export function hostCopyWork(source: Region, target: Region): Work {
  return {
    start: () => hostBytes(target).set(hostBytes(source)),
    describe: () => moving('copy', target),
  };
}

export function hostFillWork(target: Region, pattern: Uint8Array): Work {
  return {
    start: () => fillBytes(hostBytes(target), pattern),
    describe: () => moving('fill', target),
  };
}

export const NO_WORK: Work = { start() {} };

/** Several pieces of work as one. They all run in the same place. */
export function allOf(pieces: readonly Work[]): Work {
  if (pieces.length <= 1) return pieces[0] ?? NO_WORK;
  return {
    ...pieces[0],
    start(waitList, events) {
      for (const piece of pieces)
        piece.start(events.length > 0 ? events.slice(-1) : waitList, events);
    },
    describe() {
      const parts = pieces.map((piece) => piece.describe!());
      return { ...parts[0], bytes: parts.reduce((sum, { bytes }) => sum + bytes!, 0) };
    },
  };
}
