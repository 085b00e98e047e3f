import { SyclError } from '../errors';
import { State, type Command } from './command';
import { end } from './scheduler';

/** Blocks until the commands have settled. Throws at once if that would take the event loop. */
export function settleNow(commands: readonly Command[]): void {
  for (let pending; (pending = unsettledBehind(commands)).length > 0;) {
    refuseIfEventLoopNeeded(pending);
    let progressed = false;
    for (const command of pending) {
      if (command.state !== State.Started || command.ended) continue;
      progressed = true;
      block(command);
    }
    if (!progressed)
      throw new SyclError('invalid', 'waitSync() cannot be called from an adapter callback.');
  }
}

/**
 * Ends what the devices have finished of the command and all that it waits for, and returns whether
 * it has settled. It blocks only for builds. With `mustEnd` it throws where `settleNow` does.
 */
export function pollBehind(command: Command, mustEnd: boolean): boolean {
  const pending = unsettledBehind([command]);
  if (mustEnd) refuseIfEventLoopNeeded(pending);
  for (const each of pending) {
    if (each.state !== State.Started || each.ended) continue;
    const { lastEvent: event, work } = each;
    if (event) work!.device!.adapter.eventMakeProgress?.({ event });
    else if (work!.finishNow) block(each);
    if (!poll(each)) break;
  }
  return command.state === State.Settled;
}

/** Ends the command if its device has finished it. Returns whether it is no longer running. */
export function poll(command: Command): boolean {
  const event = command.lastEvent;
  if (command.ended || !event) return command.ended;
  try {
    if (command.work!.device!.adapter.eventGetInfo({ event }).status === 'complete') end(command);
  } catch (error) {
    end(command, error);
  }
  return command.ended;
}

function refuseIfEventLoopNeeded(pending: readonly Command[]): void {
  if (!pending.some(({ work, ended }) => work!.needsEventLoop && !ended)) return;
  throw new SyclError(
    'invalid',
    'waitSync() would never return: pending work includes a host task or a host accessor, which needs the event loop. Use `await` instead.',
  );
}

function block(command: Command): void {
  const event = command.lastEvent;
  try {
    if (event) command.work!.device!.adapter.eventWait({ event });
    else command.work!.finishNow!();
  } catch (error) {
    return end(command, error);
  }
  end(command);
}

/** The commands and all that they wait for, in submission order. */
function unsettledBehind(commands: readonly Command[]): Command[] {
  const found = new Set(commands.filter(({ state }) => state !== State.Settled));
  for (const { dependencies, writeBacks } of found) {
    for (const { from, kind, blocks } of dependencies) {
      if (from.state !== State.Settled && (blocks || kind !== 'gate')) found.add(from);
    }
    for (const transfer of writeBacks) if (transfer.state !== State.Settled) found.add(transfer);
  }
  return [...found].sort((a, b) => a.sequence - b.sequence);
}
