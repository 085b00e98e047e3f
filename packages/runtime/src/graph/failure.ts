import { writeSync } from 'node:fs';
import { inspect } from 'node:util';

/** Takes errors that nothing awaited. */
export type AsyncHandler = (errors: Error[]) => void;

const undelivered = new Map<Failure, AsyncHandler | undefined>();

let deliveries = 0;

export function deliveriesSoFar(): number {
  return deliveries;
}

/** One error, shared by the command that failed and the dependents that it took down. */
export class Failure {
  /** How many deliveries there had been, once this one was made. */
  private delivery?: number;

  constructor(readonly error: unknown) {}

  get delivered(): boolean {
    return this.delivery !== undefined;
  }

  /** `count` is what `deliveriesSoFar` gave at some moment. */
  deliveredBy(count: number): boolean {
    return this.delivery !== undefined && this.delivery <= count;
  }

  /** Returns the error, which the caller is about to show to the user. */
  deliver(): unknown {
    this.delivery ??= ++deliveries;
    if (undelivered.delete(this) && undelivered.size === 0) process.off('exit', reportAtExit);
    return this.error;
  }

  /** Sees to it that the error is not lost if the program ends first. */
  holdUntilExit(handler?: AsyncHandler): void {
    if (this.delivered || undelivered.has(this)) return;
    if (undelivered.size === 0) process.on('exit', reportAtExit);
    undelivered.set(this, handler);
  }
}

function reportAtExit(): void {
  for (const [failure, handler] of undelivered) {
    const error = failure.deliver();
    if (handler) {
      handler([error as Error]);
    } else {
      process.exitCode ||= 1;
      writeSync(2, `tsycl: a command failed, and nothing waited for it.\n${inspect(error)}\n`);
    }
  }
}
