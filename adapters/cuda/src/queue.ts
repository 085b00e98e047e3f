import { performance } from 'node:perf_hooks';
import type { EventProfile, PolledEvent, UrError } from '@tsycl/ur';
import type { CudaDevice, Epoch } from './device';

/** The driver has eight hardware queues by default; more streams would share them. */
const MAX_STREAMS = 8;

interface Stream {
  readonly handle: bigint;
  /** The stream's newest command, until its event is released. */
  last?: CudaEvent;
}

interface Timing {
  readonly epoch: Epoch;
  readonly submitMilliseconds: number;
  readonly start: bigint;
}

export class CudaEvent implements PolledEvent {
  callback?: (error?: UrError) => void;

  constructor(
    private readonly device: CudaDevice,
    readonly lane: Stream,
    readonly handle: bigint,
    private readonly timing?: Timing,
  ) {}

  isComplete(): boolean {
    return this.device.driver.cuEventQuery(this.handle);
  }

  wait(): void {
    this.device.activate().cuEventSynchronize(this.handle);
  }

  profile(): EventProfile {
    const { epoch, submitMilliseconds, start } = this.timing!;
    this.device.activate();
    const started = epoch.nanoseconds + this.device.elapsed(epoch.event, start);
    const submit = epoch.nanoseconds + (submitMilliseconds - epoch.hostMilliseconds) * 1e6;
    return {
      // The two clocks agree only to within the time it takes to record an event.
      submit: Math.min(Math.round(submit), started),
      start: started,
      end: started + this.device.elapsed(start, this.handle),
    };
  }

  release(): void {
    this.callback = undefined;
    if (this.lane.last === this) this.lane.last = undefined;
    this.device.recycleEvent(this.handle, this.timing !== undefined);
    if (this.timing) this.device.recycleEvent(this.timing.start, true);
  }
}

/** One stream if in order. Otherwise several, so that independent commands overlap. */
export class CudaQueue {
  private readonly streams: Stream[] = [];
  private blockingStream?: Stream;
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

  /** `blocks` says that `issue` returns only once its stream has got that far. */
  enqueue(
    waitList: readonly CudaEvent[],
    issue: (stream: bigint) => void,
    blocks = false,
  ): CudaEvent {
    const { device } = this;
    const driver = device.activate();
    const stream =
      blocks && !this.inOrder
        ? (this.blockingStream ??= { handle: device.createStream() })
        : this.chooseStream(waitList);
    for (const event of waitList) {
      if (event.lane !== stream) driver.cuStreamWaitEvent(stream.handle, event.handle, 0);
    }
    const timing = this.profiling ? this.startTiming(stream) : undefined;
    issue(stream.handle);
    const end = device.recordEvent(stream.handle, this.profiling);
    return (stream.last = new CudaEvent(device, stream, end, timing));
  }

  release(): void {
    if (this.borrowedStream !== undefined) return;
    for (const stream of this.streams.concat(this.blockingStream ?? []))
      this.device.activate().cuStreamDestroy_v2(stream.handle);
  }

  private startTiming(stream: Stream): Timing {
    return {
      epoch: this.device.epoch(),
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
