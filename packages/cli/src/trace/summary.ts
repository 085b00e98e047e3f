/** Time and bytes for each kernel of a trace, and the arrays that go back and forth. */
import type { Traced } from './read';

/** Fewer round trips than this are not a loop. */
const MIN_ROUND_TRIPS = 3;

interface KernelRow {
  readonly name: string;
  readonly device?: string;
  launches: number;
  failures: number;
  microseconds: number;
  buildMicroseconds: number;
  bytesRead: number;
  bytesWritten: number;
  /** What was copied to the device just before it, and back just after it. */
  bytesIn: number;
  bytesOut: number;
}

interface OtherRow {
  count: number;
  microseconds: number;
  bytes: number;
}

interface ArrayRow {
  name: string;
  roundTrips: number;
  bytes: number;
  microseconds: number;
}

export interface Summary {
  /** The slowest first. */
  readonly kernels: readonly KernelRow[];
  /** Every other kind of command. */
  readonly others: Readonly<Record<string, OtherRow>>;
  readonly backAndForth: readonly ArrayRow[];
  /** Some device times are only the host's view. */
  readonly estimated: boolean;
}

export async function summarize(commands: AsyncIterable<Traced>): Promise<Summary> {
  const tally = new Tally();
  for await (const command of commands) tally.add(command);
  return tally.summary();
}

class Tally {
  private readonly kernels = new Map<string, KernelRow>();
  private readonly others = new Map<string, OtherRow>();
  private readonly arrays = new Map<string, ArrayRow>();
  private readonly uploaded = new Set<ArrayRow>();
  private readonly rowOfLaunch = new Map<number, KernelRow>();
  /** Uploads and builds, until the first kernel that comes after them takes them on its account. */
  private readonly unclaimed = new Map<number, Traced>();
  private estimated = false;

  add(command: Traced): void {
    const { kind, id, after, microseconds, bytes = 0 } = command;
    this.estimated ||= !!command.estimated;
    if (kind === 'kernel') return this.addLaunch(command);
    const row = entry(this.others, kind, { count: 0, microseconds: 0, bytes: 0 });
    row.count++;
    row.microseconds += microseconds;
    row.bytes += bytes;
    if (kind === 'upload' || kind === 'build') this.unclaimed.set(id, command);
    if (kind === 'upload' || kind === 'download') this.addTransfer(command);
    const source = after.map((each) => this.rowOfLaunch.get(each)).findLast(Boolean);
    if (kind === 'download' && source) source.bytesOut += bytes;
  }

  summary(): Summary {
    const slowestFirst = <T extends { microseconds: number }>(rows: Iterable<T>): T[] =>
      [...rows].sort((a, b) => b.microseconds - a.microseconds);
    return {
      kernels: slowestFirst(this.kernels.values()),
      others: Object.fromEntries(this.others),
      backAndForth: slowestFirst(this.arrays.values()).filter(
        ({ roundTrips }) => roundTrips >= MIN_ROUND_TRIPS,
      ),
      estimated: this.estimated,
    };
  }

  private addLaunch(command: Traced): void {
    const { name, device } = command;
    const row = entry(this.kernels, `${device}\n${name}`, {
      name,
      device,
      launches: 0,
      failures: 0,
      microseconds: 0,
      buildMicroseconds: 0,
      bytesRead: 0,
      bytesWritten: 0,
      bytesIn: 0,
      bytesOut: 0,
    });
    this.rowOfLaunch.set(command.id, row);
    row.launches++;
    if (command.error !== undefined) row.failures++;
    row.microseconds += command.microseconds;
    row.bytesRead += command.bytesRead ?? 0;
    row.bytesWritten += command.bytesWritten ?? 0;
    for (const id of command.after) {
      const before = this.unclaimed.get(id);
      this.unclaimed.delete(id);
      if (before?.kind === 'build') row.buildMicroseconds += before.microseconds;
      else row.bytesIn += before?.bytes ?? 0;
    }
  }

  /** Each range counts by itself, since streaming through the parts of an array wastes nothing. */
  private addTransfer({ kind, array, bytes, microseconds }: Traced): void {
    const { id, name, start, end } = array!;
    const fresh = { name: `array ${id}`, roundTrips: 0, bytes: 0, microseconds: 0 };
    const row = entry(this.arrays, `${id} ${start} ${end}`, fresh);
    row.name = name ?? row.name;
    row.bytes += bytes!;
    row.microseconds += microseconds;
    if (kind === 'upload') this.uploaded.add(row);
    else if (this.uploaded.delete(row)) row.roundTrips++;
  }
}

function entry<T>(map: Map<string, T>, key: string, fresh: T): T {
  if (!map.has(key)) map.set(key, fresh);
  return map.get(key)!;
}
