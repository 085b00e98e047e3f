/** Without this, a program whose commands wait for host code that never ends would exit in silence. */
import { setImmediate } from 'node:timers';
import { SyclError } from '../errors';
import { State, type Command } from './command';
import { Failure } from './failure';

type End = (command: Command, error: unknown) => void;

const holding = new Map<Command, End>();

/** Until it settles, fails the command if the event loop runs dry while it has to end. */
export function watchForDeadlock(command: Command, end: End): void {
  if (holding.size === 0) process.on('beforeExit', breakDeadlock);
  holding.set(command, end);
  command.whenSettled(() => {
    holding.delete(command);
    if (holding.size === 0) process.off('beforeExit', breakDeadlock);
  });
}

function breakDeadlock(): void {
  for (const [command, end] of holding) {
    const blocked = command.dependents.filter(({ to }) => to.state === State.Waiting);
    if (command.ended || (command.work!.mayOutlast && blocked.length === 0)) continue;
    const message =
      'The program waits for a host accessor that was never disposed, or for a host task that never finished. A host task cannot await its own queue, or a command on its own data.';
    const failure = new Failure(new SyclError('invalid', message));
    for (const { to } of blocked) to.failure ??= failure;
    end(command, failure.error);
    // Another turn of the event loop brings another look.
    return void setImmediate(() => {});
  }
}
