/** Slices and arrows on tracks, in the Trace Event Format that Perfetto opens. Times are in microseconds. */
import type { TraceFile } from './trace-file';

/** Where an arrow meets a slice. */
export interface Anchor {
  readonly pid: number;
  readonly tid: number;
  readonly ts: number;
}

export interface Slice {
  readonly category: string;
  readonly name: string;
  readonly start: number;
  readonly end: number;
  readonly args: object;
}

/** Slices of one lane may not overlap, so a track has as many lanes as it has had slices at once. */
export class Track {
  readonly lanes: { readonly tid: number; end: number }[] = [];

  constructor(
    readonly group: string,
    readonly name: string,
  ) {}
}

/** An arrow needs a slice with an inside. */
const MIN_NANOSECONDS = 2;
/** Lanes are numbered from here, since a viewer takes a thread whose id is a process id for its main one. */
const LANE_IDS = 1000;

export class Timeline {
  private readonly groups = new Map<string, number>();
  private lanes = 0;
  private arrows = 0;

  constructor(private readonly file: TraceFile) {}

  /** Adds the slice, with an arrow to it from each of `sources`. */
  add(track: Track, slice: Slice, sources: readonly Anchor[]): Anchor {
    const events: object[] = [];
    // A device's clock is matched only roughly to the host's, and a viewer drops an arrow that points back.
    const earliest = sources.reduce((latest, { ts }) => Math.max(latest, ts), slice.start);
    const start = Math.round(earliest * 1000);
    const end = start + Math.max(Math.round((slice.end - slice.start) * 1000), MIN_NANOSECONDS);
    const pid = this.groupId(track.group, events);
    let lane = track.lanes.find((each) => each.end <= start);
    if (!lane) {
      const count = track.lanes.push((lane = { tid: LANE_IDS + this.lanes++, end }));
      const name = count === 1 ? track.name : `${track.name}, lane ${count}`;
      events.push({ ph: 'M', name: 'thread_name', pid, tid: lane.tid, args: { name } });
    }
    lane.end = end;
    const { category: cat, name, args } = slice;
    const { tid } = lane;
    events.push({
      ph: 'X',
      cat,
      name,
      pid,
      tid,
      ts: start / 1000,
      dur: (end - start) / 1000,
      args,
    });
    // A viewer binds each end of an arrow to the slice that encloses it.
    const anchor = { pid, tid, ts: (start + 1) / 1000 };
    for (const source of sources) {
      const arrow = { cat: 'dependency', name: 'after', id: ++this.arrows };
      events.push({ ph: 's', ...arrow, ...source }, { ph: 'f', bp: 'e', ...arrow, ...anchor });
    }
    this.file.write(events);
    return anchor;
  }

  private groupId(name: string, events: object[]): number {
    if (!this.groups.has(name)) {
      const pid = this.groups.size + 1;
      this.groups.set(name, pid);
      events.push({ ph: 'M', name: 'process_name', pid, tid: 0, args: { name } });
    }
    return this.groups.get(name)!;
  }
}
