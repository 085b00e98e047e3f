/** A program can submit faster than any device runs, and each pending command takes memory. */
import { SyclError } from '../errors';
import type { Command } from './command';

/** Meant to be reached before Node's default heap is full. */
const MAX_BACKLOG = 200_000;

let backlog = 0;

/** Counts `commands` of the user's as pending until `command` settles. */
export function addToBacklog(command: Command, commands: number): void {
  backlog += commands;
  command.whenSettled(() => (backlog -= commands));
}

export function refuseIfBacklogged(): void {
  if (backlog < MAX_BACKLOG) return;
  throw new SyclError(
    'memory_allocation',
    `${MAX_BACKLOG} commands are pending, which is the limit, so this one was not submitted. Let the device catch up with \`await q.throttle()\` in the loop that submits them.`,
  );
}
