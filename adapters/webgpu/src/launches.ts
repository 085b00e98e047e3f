import type { Argument, Launch } from './protocol';

/** Enough for a loop that swaps its buffers. */
const REMEMBERED = 4;

/**
 * One kernel's latest launches. One that comes again is the same object, which a message then holds
 * once, and Dawn's thread prepares once.
 */
export class RecentLaunches {
  private readonly launches: Launch[] = [];

  share(launch: Launch): Launch {
    const known = this.launches.find((each) => sameLaunch(each, launch));
    if (known) return known;
    if (this.launches.unshift(launch) > REMEMBERED) this.launches.pop();
    return launch;
  }
}

function sameLaunch(a: Launch, b: Launch): boolean {
  return (
    a.args.length === b.args.length &&
    a.args.every((argument, k) => sameArgument(argument, b.args[k])) &&
    a.groups.every((count, axis) => count === b.groups[axis]) &&
    a.localSize.every((size, axis) => size === b.localSize[axis])
  );
}

function sameArgument(a: Argument, b: Argument): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return Object.is(a, b);
  return a.memory === b.memory && a.offset === b.offset && a.size === b.size;
}
