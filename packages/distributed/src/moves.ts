/**
 * Plans that move bytes between storages and ranks. They work on the host, and the runtime adds the
 * transfers of just those bytes from and to a device.
 */
import type { Plan, Region } from '@tsycl/runtime';
import { sizeOf } from './spans';

/** Sends the bytes, or receives into them. */
export type Move = (bytes: Uint8Array) => Promise<void>;

export function bytesOf({ storage, start, end }: Region): Uint8Array {
  return storage.hostBytes(start, end);
}

export function onHost(
  regions: readonly Region[],
  needsContents: boolean,
  writes: boolean,
): Plan['accesses'] {
  return regions.map(({ storage, start, end }) => ({
    storage,
    start,
    end,
    location: 'host',
    needsContents,
    writes,
  }));
}

/** Both sides have as many bytes, however they are cut. */
export function planMove(sources: readonly Region[], targets: readonly Region[]): Plan {
  return {
    work: { start: () => pour(sources.map(bytesOf), targets.map(bytesOf)) },
    accesses: [...onHost(sources, true, false), ...onHost(targets, false, true)],
  };
}

export function planSend(sources: readonly Region[], send: Move): Plan {
  const start = (): Promise<void> => {
    if (sources.length === 1) return send(bytesOf(sources[0]));
    const packed = new Uint8Array(sizeOf(sources));
    pour(sources.map(bytesOf), [packed]);
    return send(packed);
  };
  return { work: { needsEventLoop: true, start }, accesses: onHost(sources, true, false) };
}

export function planReceive(targets: readonly Region[], receive: Move): Plan {
  const start = async (): Promise<void> => {
    if (targets.length === 1) return receive(bytesOf(targets[0]));
    const packed = new Uint8Array(sizeOf(targets));
    await receive(packed);
    pour([packed], targets.map(bytesOf));
  };
  return { work: { needsEventLoop: true, start }, accesses: onHost(targets, false, true) };
}

function pour(sources: readonly Uint8Array[], targets: readonly Uint8Array[]): void {
  let [next, filled] = [0, 0];
  for (let source of sources) {
    while (source.length > 0) {
      const size = Math.min(source.length, targets[next].length - filled);
      targets[next].set(source.subarray(0, size), filled);
      source = source.subarray(size);
      if ((filled += size) === targets[next].length) [next, filled] = [next + 1, 0];
    }
  }
}
