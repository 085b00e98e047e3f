import { performance } from 'node:perf_hooks';
import type { CudaDevice } from './device';
import { CudaEvent, Marker, type Stream, type Timing } from './event';

/** The driver has eight hardware queues by default; more streams would share them. */
const MAX_STREAMS = 8;

/** One stream if in order. Otherwise several, so that independent commands overlap. */
export class CudaQueue {
  private readonly streams: Stream[] = [];
  private transferStream?: Stream;
  private turn = 0;

  constructor(
    readonly device: CudaDevice,
    private readonly inOrder: boolean,
    private readonly profiling: boolean,
    private readonly borrowedStream?: bigint,
  ) {
    if (borrowedStream !== undefined) this.streams.push({ handle: borrowedStream });
  }

  /** An out-of-order queue has others besides. */
  get firstStream(): bigint {
    this.device.activate();
    return (this.streams[0] ?? this.chooseStream([])).handle;
  }

  /** `apart` keeps a transfer of pageable memory from waiting behind an unrelated kernel. */
  enqueue(
    waitList: readonly CudaEvent[],
    issue: (stream: bigint) => void,
    apart = false,
  ): CudaEvent {
    const { device } = this;
    const driver = device.activate();
    const stream =
      apart && !this.inOrder
        ? (this.transferStream ??= { handle: device.createStream() })
        : this.chooseStream(waitList);
    for (const event of waitList) {
      if (event.lane !== stream) driver.cuStreamWaitEvent(stream.handle, event.marker.record(), 0);
    }
    const timing = this.profiling ? this.startTiming(stream) : undefined;
    issue(stream.handle);
    const marker = (stream.open ??= new Marker(device, stream, this.profiling));
    if (timing) marker.record();
    return (stream.last = new CudaEvent(marker, timing));
  }

  /**
   * `enqueue` for a launch. One that follows another, which nothing has asked about, shares its event.
   * It also spares the call that makes the context current, since the stream names it.
   */
  enqueueLaunch(waitList: readonly CudaEvent[], issue: (stream: bigint) => void): CudaEvent {
    const stream = this.inOrder && waitList.length === 0 ? this.streams[0] : undefined;
    if (!stream?.last || stream.last.marker !== stream.open) return this.enqueue(waitList, issue);
    try {
      issue(stream.handle);
    } catch {
      // A driver may want the context all the same. Any other failure comes again.
      return this.enqueue(waitList, issue);
    }
    return stream.last.retain();
  }

  release(): void {
    if (this.borrowedStream !== undefined) return;
    for (const stream of this.streams.concat(this.transferStream ?? []))
      this.device.activate().cuStreamDestroy_v2(stream.handle);
  }

  private startTiming(stream: Stream): Timing {
    return {
      epoch: this.device.takeEpoch(),
      submitMilliseconds: performance.now(),
      start: this.device.recordEvent(stream.handle, true),
    };
  }

  /** Prefers to continue a dependency's stream, then an idle one, so that no false order arises. */
  private chooseStream(waitList: readonly CudaEvent[]): Stream {
    const { streams } = this;
    const chosen = this.inOrder
      ? streams[0]
      : (streams.find(({ last }) => last && waitList.includes(last)) ??
        streams.find(({ last }) => !last));
    if (chosen) return chosen;
    if (streams.length === MAX_STREAMS) return streams[this.turn++ % MAX_STREAMS];
    streams.push({ handle: this.device.createStream() });
    return streams.at(-1)!;
  }
}
