import type { EventProfile, PolledEvent, UrError } from '@tsycl/ur';
import type { CudaDevice, Epoch } from './device';

export interface Stream {
  readonly handle: bigint;
  /** The stream's newest command, until its event is released. */
  last?: CudaEvent;
  /** What will mark the end of the commands since the stream's last driver event. */
  open?: Marker;
}

export interface Timing {
  readonly epoch: Epoch;
  readonly submitMilliseconds: number;
  readonly start: bigint;
}

/**
 * A driver event that is recorded only once something asks about it, and then serves all the
 * commands since the one before. Recording and querying one for each launch would double its cost.
 */
export class Marker {
  users = 0;
  private recorded?: bigint;
  private complete = false;

  constructor(
    readonly device: CudaDevice,
    readonly stream: Stream,
    private readonly timed: boolean,
  ) {}

  record(): bigint {
    if (this.recorded === undefined) {
      this.device.activate();
      this.recorded = this.device.recordEvent(this.stream.handle, this.timed);
      this.stream.open = undefined;
    }
    return this.recorded;
  }

  isComplete(): boolean {
    return (this.complete ||= this.device.driver.cuEventQuery(this.record()));
  }

  wait(): void {
    this.device.activate().cuEventSynchronize(this.record());
    this.complete = true;
  }

  release(): void {
    if (--this.users > 0 || this.recorded === undefined) return;
    this.device.recycleEvent(this.recorded, this.timed);
  }
}

export class CudaEvent implements PolledEvent {
  callback?: (error?: UrError) => void;

  constructor(
    readonly marker: Marker,
    private readonly timing?: Timing,
  ) {
    marker.users++;
  }

  get lane(): Stream {
    return this.marker.stream;
  }

  retain(): this {
    this.marker.users++;
    return this;
  }

  isComplete(): boolean {
    return this.marker.isComplete();
  }

  profile(): EventProfile {
    const { epoch, submitMilliseconds, start } = this.timing!;
    const { device } = this.marker;
    device.activate();
    const started = epoch.nanoseconds + device.elapsed(epoch.event, start);
    const submit = epoch.nanoseconds + (submitMilliseconds - epoch.hostMilliseconds) * 1e6;
    return {
      // The two clocks agree only to within the time it takes to record an event.
      submit: Math.min(Math.round(submit), started),
      start: started,
      end: started + device.elapsed(start, this.marker.record()),
    };
  }

  release(): void {
    const { lane, marker, timing } = this;
    if (lane.last === this) lane.last = undefined;
    marker.release();
    if (!timing) return;
    marker.device.recycleEvent(timing.start, true);
    marker.device.releaseEpoch(timing.epoch);
  }
}
