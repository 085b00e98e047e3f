/**
 * Orders commands by the bytes that they touch, and moves those bytes. Everything is decided at
 * submission, in program order: a transfer is one more command, on which its consumer depends.
 */
import { fillWork, readWork, writeWork } from '../commands/transfers';
import type { Device } from '../devices/device';
import { Command, State, type Work } from '../graph/command';
import { awaitWriteBack, openGatesAfter, schedule } from '../graph/scheduler';
import type { Interval } from './interval-map';
import type { Contents, Location, Region, Storage } from './storage';

export interface Access extends Region {
  readonly location: Location;
  /** The command reads the bytes, or may leave some as they are. */
  readonly needsContents: boolean;
  readonly writes: boolean;
}

/** By one of the device's commands. Spreading the region would take microseconds in V8. */
export function accessOn(
  device: Device,
  { storage, start, end }: Region,
  writes: boolean,
  discards: boolean,
): Access {
  const location = storage.locationFor(device);
  return { storage, start, end, location, needsContents: !discards, writes };
}

type Run = Interval<Contents>;

/** Adds the command's dependencies on data, and its own effect. Its memory must be allocated. */
export function track(command: Command, accesses: readonly Access[]): void {
  const touched = accesses.filter(({ start, end }) => start < end);
  for (const { storage, start, end } of touched) {
    if (storage.borrowed) storage.contents.slice(start, end).forEach(forgetIfIdle);
    // Each run costs a transfer, and small accesses would otherwise leave ever more of them.
    if (storage.contents.count > 1) storage.contents.merge(start, end, alikeAtRest);
  }
  for (const { storage, start, end, needsContents, writes } of touched) {
    for (const { value } of storage.contents.slice(start, end)) {
      if (value.writer) command.dependOn(value.writer, needsContents ? 'data' : 'order');
      if (writes) for (const reader of value.readers) command.dependOn(reader, 'order');
    }
  }
  const gates = command.dependencies.map(({ from }) => from);
  for (const { storage, start, end, needsContents, location } of touched) {
    if (!needsContents) continue;
    for (const run of storage.contents.slice(start, end)) {
      const producer = fetch(storage, run, location, gates);
      if (producer) command.dependOn(producer, 'data');
    }
  }
  for (const { storage, start, end, writes, location, needsContents } of touched) {
    if (!writes) {
      for (const run of storage.contents.slice(start, end)) addReader(run.value, command);
      continue;
    }
    storage.writes++;
    const copies = [{ location, producer: command }];
    if (!storage.borrowed)
      storage.contents.set(start, end, { writer: command, readers: [], copies });
    else {
      for (const { value } of storage.contents.slice(start, end)) {
        Object.assign(value, { writer: command, readers: [], copies: [...copies] });
        if (!command.work!.needsEventLoop || !needsContents) value.returnedBy = command;
      }
    }
  }
  const lent = touched.filter(({ storage, writes }) => storage.borrowed && writes);
  if (lent.length === 0) return;
  const { onDone: earlier } = command;
  command.onDone = () => {
    earlier?.();
    for (const access of lent) writeBack(command, access);
  };
}

/** Once no command is using the user's own bytes, the host may have changed them. */
function forgetIfIdle({ value: contents }: Run): void {
  const { writer, readers } = contents;
  if ((writer && writer.state !== State.Settled) || readers.some(isPending)) return;
  const failedUnseen = writer?.failure && !writer.failure.delivered;
  contents.writer = failedUnseen ? writer : undefined;
  contents.readers = [];
  contents.copies = [{ location: 'host' }];
  contents.lastWritten = contents.returnedBy = undefined;
}

function alikeAtRest(a: Contents, b: Contents): boolean {
  return (
    isAtRest(a) &&
    isAtRest(b) &&
    a.copies.length === b.copies.length &&
    a.copies.every(({ location }) => b.copies.some((copy) => copy.location === location))
  );
}

function isAtRest({ writer, readers, copies }: Contents): boolean {
  const succeeded = (command?: Command): boolean =>
    !command || (!isPending(command) && !command.failure);
  return (
    succeeded(writer) &&
    !readers.some(isPending) &&
    copies.every(({ producer }) => succeeded(producer))
  );
}

function isPending(command: Command): boolean {
  return command.state !== State.Settled;
}

function addReader(contents: Contents, reader: Command): void {
  const { length } = contents.readers;
  // Pruning at each power of two keeps the cost of a read constant on average.
  if (length >= 8 && (length & (length - 1)) === 0) {
    const pending = contents.readers.filter(isPending);
    if (pending.length <= length / 2) contents.readers = pending;
  }
  contents.readers.push(reader);
}

/** A transfer that failed left no copy. What a failed writer left stays, and stays failed. */
export function dropFailedTransfers(contents: Contents): void {
  const failed = ({ producer }: Contents['copies'][number]): boolean =>
    producer?.failure !== undefined && producer !== contents.writer;
  if (contents.copies.some(failed))
    contents.copies = contents.copies.filter((copy) => !failed(copy));
}

/** Makes the run valid at `location`. Returns the command, if any, after which it is. */
function fetch(
  storage: Storage,
  run: Run,
  location: Location,
  gates: readonly Command[],
): Command | undefined {
  const contents = run.value;
  dropFailedTransfers(contents);
  const present = contents.copies.find((copy) => copy.location === location);
  if (present) {
    const upload = storage.borrowed && location !== 'host' && present.producer;
    // A reader that comes after no host code cannot count on its changes, and must not wait for it.
    if (upload && upload.internal) openGatesAfter(upload, gates);
    return present.producer;
  }

  const region = { storage, start: run.start, end: run.end };
  const [source] = contents.copies;
  let transfer: Command | undefined;
  if (!source) {
    // Host memory that nothing has written is zero already.
    if (location !== 'host')
      transfer = new Command(fillWork(location, location.transferQueue, region, Uint8Array.of(0)));
  } else if (location === 'host') {
    const { producer } = source;
    transfer = after(download(region, source.location), producer);
    if (storage.borrowed && producer && producer.state < State.Done)
      awaitWriteBack(producer, transfer);
  } else {
    const onHost = fetch(storage, run, 'host', gates);
    transfer = after(writeWork(location, location.transferQueue, region, region), onHost);
    // A host task that runs first may still change the user's array.
    if (storage.borrowed) for (const gate of gates) transfer.dependOn(gate, 'gate');
  }
  contents.copies.push({ location, producer: transfer });
  if (transfer) startTransfer(storage, contents, transfer);
  return transfer;
}

function download(region: Region, source: Location): Work {
  const device = source as Exclude<Location, 'host'>;
  return readWork(device, device.transferQueue, region, region);
}

function after(work: Work, producer: Command | undefined): Command {
  const command = new Command(work);
  if (producer) command.dependOn(producer, 'data');
  return command;
}

function startTransfer(storage: Storage, contents: Contents, transfer: Command): void {
  addReader(contents, transfer);
  storage.use();
  transfer.whenSettled(() => storage.unuse());
  schedule(transfer);
}

/**
 * Brings what a finished command wrote back into the user's array. Bytes that a later command
 * writes again are left for that one, so a chain of kernels downloads once. They are not left for a
 * host task, which takes over arrays that the user does not know it to touch.
 */
function writeBack(command: Command, { storage, start, end, location }: Access): void {
  for (const run of storage.contents.slice(start, end)) {
    const contents = run.value;
    if (command.ran) contents.lastWritten = location;
    if (contents.returnedBy !== command) continue;
    const source = contents.lastWritten ?? 'host';
    if (source === 'host') continue;
    // What was fetched for a later command is awaited already, but does not run after a failure.
    if (!command.failure && contents.copies.some((copy) => copy.location === 'host')) continue;
    const transfer = new Command(download({ storage, start: run.start, end: run.end }, source));
    contents.copies.push({ location: 'host', producer: transfer });
    startTransfer(storage, contents, transfer);
    awaitWriteBack(command, transfer);
  }
}
