import { writeSync } from 'node:fs';
import { inspect } from 'node:util';

/** Takes errors that nothing awaited. */
export type AsyncHandler = (errors: Error[]) => void;

/** Says whether the user has had an error. Failures that share one count as a single error. */
export class Receipt {
  /** How many deliveries there had been, once this one was made. */
  delivery?: number;
}

const undelivered = new Map<Receipt, { failure: Failure; handler?: AsyncHandler }>();

let deliveries = 0;

export function deliveriesSoFar(): number {
  return deliveries;
}

/** One error, shared by the command that failed and the dependents that it took down. */
export class Failure {
  constructor(
    readonly error: unknown,
    readonly receipt = new Receipt(),
  ) {}

  get delivered(): boolean {
    return this.receipt.delivery !== undefined;
  }

  /** `count` is what `deliveriesSoFar` gave at some moment. */
  deliveredBy(count: number): boolean {
    return (this.receipt.delivery ?? Infinity) <= count;
  }

  /** Returns the error, which the caller is about to show to the user. */
  deliver(): unknown {
    this.receipt.delivery ??= ++deliveries;
    if (undelivered.delete(this.receipt) && undelivered.size === 0)
      process.off('exit', reportAtExit);
    return this.error;
  }

  /** Sees to it that the error is not lost if the program ends first. */
  holdUntilExit(handler?: AsyncHandler): void {
    if (this.delivered || undelivered.has(this.receipt)) return;
    if (undelivered.size === 0) process.on('exit', reportAtExit);
    undelivered.set(this.receipt, { failure: this, handler });
  }
}

function reportAtExit(): void {
  for (const { failure, handler } of undelivered.values()) {
    const error = failure.deliver();
    if (handler) {
      handler([error as Error]);
    } else {
      process.exitCode ||= 1;
      writeSync(2, `tsycl: a command failed, and nothing waited for it.\n${inspect(error)}\n`);
    }
  }
}
