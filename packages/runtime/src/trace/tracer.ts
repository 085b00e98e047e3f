/** Turns what the scheduler does into a timeline, if TSYCL_TRACE asks for one. */
import { basename } from 'node:path';
import { performance } from 'node:perf_hooks';
import { locate } from '@tsycl/compiler';
import type { QueueHandle } from '@tsycl/ur';
import { clockOffset } from '../devices/clock';
import type { Device } from '../devices/device';
import type { Command } from '../graph/command';
import type { Storage } from '../memory/storage';
import type { Activity, TracedArguments, TracedUse } from './activity';
import { Timeline, Track, type Anchor } from './timeline';
import { TraceFile } from './trace-file';

/** What is known of one command. It outlives the command's work, and holds on to no other command. */
interface Span {
  readonly id: number;
  after: Set<Span>;
  /** On the host's clock: before and after the call that started it, and later its own times. */
  start: number;
  end: number;
  estimated?: true;
  /** Where it was submitted, and where it ran. */
  submission?: Anchor;
  anchor?: Anchor;
  isBuild?: boolean;
}

const HOST = 'host';

class Tracer {
  private readonly timeline: Timeline;
  private readonly spans = new WeakMap<Command, Span>();
  private readonly arrays = new WeakMap<Storage, { id: number; name?: string }>();
  private readonly queues = new WeakMap<QueueHandle, { track: Track; profiles: boolean }>();
  private readonly closureNames = new Map<string, string>();
  private readonly hostTracks = {
    submissions: new Track(HOST, 'submissions'),
    builds: new Track(HOST, 'builds'),
    tasks: new Track(HOST, 'tasks'),
  };
  private readonly counts = { spans: 0, arrays: 0, queues: 0 };

  constructor(private readonly file: TraceFile) {
    this.timeline = new Timeline(file);
  }

  /** Throws if the trace cannot be written, which the user should hear before any work starts. */
  open(): void {
    this.file.open();
  }

  addQueue(device: Device, queue: QueueHandle, profiles: boolean, name?: string): void {
    const track = new Track(labelOf(device), name ?? `queue ${++this.counts.queues}`);
    this.queues.set(queue, { track, profiles });
  }

  /** Times a submission, which includes reading the closure and translating the kernel. */
  submission(submit: () => Command): Command {
    const start = now();
    const command = submit();
    const slice = { category: 'submit', name: 'submit', start, end: now() };
    const span = this.spanOf(command);
    const args = { command: span.id };
    const anchor = this.timeline.add(this.hostTracks.submissions, { ...slice, args }, []);
    if (!span.anchor) span.submission = anchor;
    return command;
  }

  /** For a build that is no command. The caller calls the result when it ends. */
  blockingBuild(name: string): () => void {
    const start = now();
    const args: TracedArguments = { id: ++this.counts.spans, after: [] };
    const { builds } = this.hostTracks;
    return () =>
      this.timeline.add(builds, { category: 'build', name, start, end: now(), args }, []);
  }

  /** It is told also of a dependency that is over already. */
  dependency(from: Command, to: Command): void {
    if (from !== to) this.spanOf(to).after.add(this.spanOf(from));
  }

  /** Transfers for a kernel end before it does, and take the names of their arrays from it. */
  scheduled({ work }: Command): void {
    for (const { name, region } of work!.describe?.().uses ?? [])
      this.arrayOf(region.storage).name ??= name;
  }

  starting(command: Command): void {
    this.spanOf(command).start = now();
  }

  started(command: Command): void {
    this.spanOf(command).end = now();
  }

  /** Called while the command still has its events. */
  ended(command: Command): void {
    const span = this.spanOf(command);
    if (this.takeDeviceTimes(command, span)) return;
    span.end = now();
    if (command.events.length === 0) return;
    // All that the host knows is that it ran after those before it, and is over now.
    span.estimated = true;
    for (const { end } of span.after) span.start = Math.min(Math.max(span.start, end), span.end);
  }

  /** Called once its outcome is known. */
  done(command: Command): void {
    const { work, failure, internal } = command;
    const span = this.spanOf(command);
    const activity = work!.describe?.() ?? { kind: 'other' };
    const before = [...span.after].filter(({ anchor }) => anchor);
    span.after = new Set();
    if (internal && activity.kind === 'other') return;
    const args: TracedArguments = {
      id: span.id,
      after: before.map(({ id }) => id),
      device: work!.device && labelOf(work!.device),
      estimated: span.estimated,
      error: failure && String((failure.error as Error)?.message ?? failure.error),
      ...this.amountsOf(activity),
    };
    const name = this.nameOf(activity) ?? `${activity.kind} ${args.array?.name ?? ''}`.trimEnd();
    const sources = [...before.map(({ anchor }) => anchor!), span.submission ?? []].flat();
    const slice = { category: activity.kind, name, start: span.start, end: span.end, args };
    span.anchor = this.timeline.add(this.trackOf(activity), slice, sources);
    span.isBuild = activity.kind === 'build';
    // An arrow to each of its launches would hide those of the data.
    for (const each of before) if (each.isBuild) each.anchor = undefined;
  }

  private takeDeviceTimes({ work, events }: Command, span: Span): boolean {
    const queue = work!.describe?.().queue;
    if (events.length === 0 || !queue || !this.queues.get(queue)?.profiles) return false;
    const device = work!.device!;
    try {
      const [first, last] = [events[0], events.at(-1)!].map((event) =>
        device.adapter.eventGetProfilingInfo({ event }),
      );
      // The device saw the submission during the call.
      const [least, most] = [span.start, span.end].map((time) => time * 1000 - first.submit);
      const offset = clockOffset(device, least, most);
      [span.start, span.end] = [first.start, last.end].map((time) => (time + offset) / 1000);
      return true;
    } catch {
      // A command that failed may have no profile.
      return false;
    }
  }

  private amountsOf({ bytes, array, otherEnd, uses }: Activity): Partial<TracedArguments> {
    if (uses) {
      const size = (chosen: (use: TracedUse) => boolean): number =>
        uses.filter(chosen).reduce((sum, { region }) => sum + region.end - region.start, 0);
      return { bytesRead: size(({ reads }) => reads), bytesWritten: size(({ writes }) => writes) };
    }
    if (!array) return {};
    const known = this.arrayOf(array.storage);
    known.name ??= otherEnd && this.arrayOf(otherEnd.storage).name;
    return { bytes, array: { ...known, start: array.start, end: array.end } };
  }

  private nameOf({ name }: Activity): string | undefined {
    if (typeof name !== 'function') return name;
    const text = String(name);
    if (!this.closureNames.has(text)) {
      const { file, line } = locate(name, 0, 1);
      this.closureNames.set(text, `${name.name} ${basename(file)}:${line}`.trimStart());
    }
    return this.closureNames.get(text);
  }

  private trackOf({ kind, queue }: Activity): Track {
    const { builds, tasks } = this.hostTracks;
    return (queue && this.queues.get(queue)?.track) ?? (kind === 'build' ? builds : tasks);
  }

  private spanOf(command: Command): Span {
    if (!this.spans.has(command))
      this.spans.set(command, { id: ++this.counts.spans, after: new Set(), start: 0, end: 0 });
    return this.spans.get(command)!;
  }

  private arrayOf(storage: Storage): { id: number; name?: string } {
    if (!this.arrays.has(storage)) this.arrays.set(storage, { id: ++this.counts.arrays });
    return this.arrays.get(storage)!;
  }
}

function labelOf(device: Device): string {
  const { backend, info, platform } = device;
  const twins = platform.devices.filter((each) => each.info.name === info.name);
  return `${backend}: ${info.name}${twins.length > 1 ? ` #${twins.indexOf(device)}` : ''}`;
}

function now(): number {
  return performance.now() * 1000;
}

const { TSYCL_TRACE } = process.env;

/** A constant, so that with tracing off its call sites do nothing. */
export const tracer = TSYCL_TRACE ? new Tracer(new TraceFile(TSYCL_TRACE)) : undefined;
