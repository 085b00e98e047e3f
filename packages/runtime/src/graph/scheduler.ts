/** Moves commands through their states as adapters and host code report progress. */
import { Fifo, type EventHandle } from '@tsycl/ur';
import { clockOffset, hostNanoseconds } from '../devices/clock';
import { toUserError } from '../errors';
import { tracer } from '../trace/tracer';
import { Command, passesOnEnqueue, State, type Edge } from './command';
import { watchForDeadlock } from './deadlocks';
import { Failure } from './failure';

// A list in place of recursion, since one completion can release a chain of any length.
const toAdvance = new Fifo<Command>();
let advancing = false;
let submitted = 0;
let settled = 0;

export function hasPendingCommands(): boolean {
  return settled < submitted;
}

export function settledSoFar(): number {
  return settled;
}

export function submissionsSoFar(): number {
  return submitted;
}

/** Adds a command whose dependencies are all declared. It starts now if nothing blocks it. */
export function schedule(command: Command): void {
  command.sequence = ++submitted;
  if (command.profiling) command.profile = { submit: hostNanoseconds(), start: 0, end: 0 };
  tracer?.scheduled(command);
  advance(command);
}

/** Keeps a command from settling until `transfer` is done too. */
export function awaitWriteBack(command: Command, transfer: Command): void {
  tracer?.dependency(command, transfer);
  command.writeBacks.push(transfer);
  command.unsettled++;
  transfer.whenSettled(() => {
    command.failure ??= transfer.failure;
    command.unsettled--;
    advance(command);
  });
}

/** Lets the command start once either its own gates or all of these others are open. */
export function openGatesAfter(command: Command, gates: readonly Command[]): void {
  if (!command.dependencies.some(isShutGate)) return;
  const opener = new Command({
    start: () => command.dependencies.filter(isShutGate).forEach(unblock),
  });
  for (const gate of gates) opener.dependOn(gate, 'gate');
  schedule(opener);
}

function isShutGate({ kind, blocks }: Edge): boolean {
  return kind === 'gate' && blocks;
}

/** Reports that a command's own work has ended. */
export function end(command: Command, ...error: [unknown?]): void {
  if (command.ended) return;
  command.ended = true;
  if (error.length > 0) fail(command, error[0]);
  advance(command);
}

/** For a started command that was given more events. It then ends with the last of them. */
export function watchLastEvent(command: Command): void {
  if (command.ended) return;
  watch(command, command.lastEvent!);
  advance(command);
}

function fail(command: Command, error: unknown): void {
  command.failure ??= new Failure(toUserError(error), command.receipt);
}

function advance(command: Command): void {
  toAdvance.push(command);
  if (advancing) return;
  advancing = true;
  try {
    for (let next; (next = toAdvance.shift());) step(next);
  } finally {
    advancing = false;
  }
}

function step(command: Command): void {
  if (command.sequence === 0) return;
  if (command.state === State.Waiting && command.blockers === 0) start(command);
  if (command.state === State.Started && command.ended && command.unfinished === 0) finish(command);
  if (command.state === State.Done && command.unsettled === 0) settle(command);
}

function start(command: Command): void {
  const { events, work } = command;
  command.state = State.Started;
  const waitList: EventHandle[] = [];
  for (const { from, kind } of command.dependencies) {
    command.inheritFailure(from, kind);
    const event = kind !== 'gate' && from.events.at(-1);
    if (event && !waitList.includes(event)) waitList.push(event);
  }
  if (command.profile) command.profile = { ...command.profile, start: hostNanoseconds() };
  let running: Promise<void> | void = undefined;
  tracer?.starting(command);
  try {
    if (!command.failure) running = work!.start(waitList, events);
    command.ran = !command.failure;
  } catch (error) {
    fail(command, error);
  }
  tracer?.started(command);
  if (running) {
    if (work!.needsEventLoop) watchForDeadlock(command, end);
    running.then(
      () => end(command),
      (error: unknown) => end(command, error),
    );
  } else if (events.length > 0) {
    watch(command, command.lastEvent!);
  } else {
    command.ended = true;
  }
}

function watch(command: Command, event: EventHandle): void {
  const { adapter } = command.work!.device!;
  try {
    adapter.eventSetCallback({
      event,
      callback(error) {
        if (event !== command.lastEvent) return;
        if (error) end(command, error);
        else end(command);
      },
    });
  } catch (error) {
    // Its memory cannot be reused while it may still be running.
    fail(command, error);
    attempt(command, () => adapter.eventWait({ event }));
    command.ended = true;
  }
  for (const edge of command.dependents) if (edge.blocks && passesOnEnqueue(edge)) unblock(edge);
}

function unblock(edge: Edge): void {
  edge.blocks = false;
  if (--edge.to.blockers === 0) toAdvance.push(edge.to);
}

function finish(command: Command): void {
  const { events, work } = command;
  // A dependency's failure is the cause of whatever this command then did wrong.
  for (const { from, kind } of command.dependencies) command.inheritFailure(from, kind);
  if (command.profile) attempt(command, () => recordProfile(command));
  tracer?.ended(command);
  const enqueued = events.splice(0).concat(work!.epilogue?.splice(0) ?? []);
  if (enqueued.length > 0) releaseEvents(command, enqueued);
  if (work!.conclude) attempt(command, () => work!.conclude!(command.failure !== undefined));
  tracer?.done(command);
  const remainder = work!.cleanUp?.();
  if (remainder) {
    const cleanUp = new Command(remainder);
    awaitWriteBack(command, cleanUp);
    schedule(cleanUp);
  }
  command.state = State.Done;
  command.onDone?.();
  for (const edge of command.dependents) {
    if (edge.blocks) unblock(edge);
    if (edge.kind !== 'gate' && --edge.to.unfinished === 0) toAdvance.push(edge.to);
  }
}

function releaseEvents(command: Command, events: readonly EventHandle[]): void {
  const { adapter } = command.work!.device!;
  for (let k = 0; k < events.length; k++) {
    const params = { event: events[k] };
    try {
      // Only the last was watched, and it may complete although an earlier one failed.
      if (k < events.length - 1 && !command.failure) adapter.eventGetInfo(params);
    } catch (error) {
      fail(command, error);
    }
    try {
      adapter.eventRelease(params);
    } catch (error) {
      fail(command, error);
    }
  }
}

function settle(command: Command): void {
  for (const { to, kind } of command.dependents) {
    if (kind !== 'gate' && !to.internal && --to.unsettled === 0) toAdvance.push(to);
  }
  settled++;
  command.markSettled();
}

function recordProfile(command: Command): void {
  const { events, work } = command;
  if (events.length === 0) {
    command.profile = { ...command.profile!, end: hostNanoseconds() };
    return;
  }
  const { submit, start: enqueued } = command.profile!;
  const device = work!.device!;
  const profiles = events.map((event) => device.adapter.eventGetProfilingInfo({ event }));
  const [first, { end }] = [profiles[0], profiles.at(-1)!];
  // The device saw the command no sooner than it was enqueued, and has ended it by now.
  const offset = clockOffset(device, enqueued - first.submit, hostNanoseconds() - end);
  const start = Math.round(first.start + offset);
  command.profile = { submit: Math.min(submit, start), start, end: Math.round(end + offset) };
}

function attempt(command: Command, action: () => void): void {
  try {
    action();
  } catch (error) {
    fail(command, error);
  }
}
