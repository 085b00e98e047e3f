import type { QueueHandle } from '@tsycl/ur';
import type { Device } from '../devices/device';
import { SyclError } from '../errors';
import { addToBacklog } from '../graph/backlog';
import { Command, State, type Work } from '../graph/command';
import type { Receipt } from '../graph/failure';
import { schedule } from '../graph/scheduler';
import { track, type Access } from '../memory/coherence';
import type { Region, Storage } from '../memory/storage';

/** Where a command is to run. */
export interface Placement {
  readonly device: Device;
  readonly handle: QueueHandle;
}

/** An accessor's claim on its buffer. */
export interface Requirement extends Region {
  readonly writes: boolean;
  /** Every byte may lose its old value. */
  readonly discards: boolean;
}

/** A command that is ready to join the graph. */
export interface Plan {
  readonly work: Work;
  readonly accesses: readonly Access[];
  /** The runtime's own commands that must come first. */
  readonly prerequisites?: readonly Command[];
  /** A command that must come first, and whose failure is not this one's. */
  readonly follows?: Command;
  /** These two are as in `Command`. */
  readonly relaysFailures?: boolean;
  readonly receipt?: Receipt;
  /** Called before anything that awaits the command. */
  readonly onSettled?: (command: Command) => void;
}

const borrowedBy = new WeakMap<Command, readonly Access[]>();

/** Throws, changing nothing, if the plan's memory is gone or cannot be had. `previous` is the command before it on an in-order queue. */
export function submitPlan(
  plan: Plan,
  after: readonly Command[],
  profiling = false,
  previous?: Command,
): Command {
  const { work, accesses, prerequisites = [], onSettled } = plan;
  for (const { storage } of accesses) refuseIfRetired(storage);
  for (const { storage } of accesses) storage.use();
  try {
    for (const access of accesses) {
      allocate(access, work.device);
      if (access.needsContents) access.storage.spread?.bringHome(access);
    }
  } catch (error) {
    unuse(accesses);
    throw error;
  }
  const command = new Command(work, false, profiling);
  if (plan.relaysFailures) command.relaysFailures = true;
  command.receipt = plan.receipt;
  if (previous) command.dependOn(previous, 'queue');
  for (const dependency of after) command.dependOn(dependency, 'data');
  if (plan.follows) command.dependOn(plan.follows, 'order');
  takeOver(command, accesses);
  for (const prerequisite of prerequisites) command.dependOn(prerequisite, 'data');
  addToBacklog(command, 1);
  if (onSettled) command.whenSettled(() => onSettled(command));
  schedule(command);
  return command;
}

/** Has the memory of all the plans before `submit` starts, so that none is refused after others have run. */
export function withMemoryOf<T>(plans: readonly Plan[], submit: () => T): T {
  for (const { accesses } of plans) for (const { storage } of accesses) storage.use();
  try {
    for (const { accesses, work } of plans)
      for (const access of accesses) allocate(access, work.device);
    return submit();
  } finally {
    for (const { accesses } of plans) unuse(accesses);
  }
}

/** For the last command submitted. The memory is allocated, and the contents are where they are needed. */
export function addAccesses(command: Command, accesses: readonly Access[]): void {
  for (const { storage } of accesses) storage.use();
  takeOver(command, accesses);
}

/** The storages are in use already, and stay so until the command settles. */
function takeOver(command: Command, accesses: readonly Access[]): void {
  for (const access of accesses) if (access.writes) access.storage.spread?.outdate(access);
  track(command, accesses);
  const borrows = accesses.some(({ storage }) => storage.borrowed);
  if (borrows) borrowedBy.set(command, borrowedBy.get(command)?.concat(accesses) ?? accesses);
  command.whenSettled(() => {
    if (borrows) borrowedBy.delete(command);
    unuse(accesses);
  });
}

function unuse(accesses: readonly Access[]): void {
  for (const { storage } of accesses) storage.unuse();
}

export function refuseIfRetired({ retiredAs }: Storage): void {
  if (retiredAs) throw new SyclError('invalid', `${retiredAs} can no longer be used.`);
}

/** The user's own arrays that these commands, or pending ones before them, touch. */
export function borrowedBehind(commands: readonly Command[]): Region[] {
  const pending = new Set(commands);
  const regions: Region[] = [];
  for (const command of pending) {
    // An earlier host task has brought the arrays of all that came before it to the host.
    if (command.state === State.Settled || command.work!.needsEventLoop) continue;
    regions.push(...(borrowedBy.get(command) ?? []).filter(({ storage }) => storage.borrowed));
    for (const { from } of command.dependencies) pending.add(from);
  }
  return regions;
}

/** Makes all that the access, and any transfer for it, will need. */
function allocate({ storage, location }: Access, device: Device | undefined): void {
  if (location === 'host') void storage.host;
  else void location.transferQueue;
  const user = location === 'host' ? device : location;
  if (user && storage.locationFor(user) === location) storage.memoryOn(user);
}
