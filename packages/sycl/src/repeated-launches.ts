/** Recognises launches of named kernels that were made a moment ago, which need no planning. */
import { arrayViewOf, type Scalar } from '@tsycl/compiler';
import {
  fitSignature,
  type Command,
  type CommandQueue,
  type PreparedLaunch,
  type Streak,
} from '@tsycl/runtime';
import { Kernel, type KernelCall } from './kernel';
import { NdRange, type Range } from './range';

const MAX_KEYS = 4096;
const MAX_LAUNCHES_PER_KEY = 8;

/** A single task has no range. */
type AnyRange = Range | NdRange | undefined;

interface Known {
  readonly kernel: Kernel;
  readonly range: AnyRange;
  readonly args: unknown[];
  readonly launch: PreparedLaunch;
}

export class RepeatedLaunches {
  private readonly known = new Map<object, Known[]>();
  private readonly streak: Streak;

  constructor(queue: CommandQueue) {
    this.streak = queue.followStreaks(() => this.known.clear());
  }

  /** If this gives nothing, the caller submits the launch and then calls `remember`. */
  repeat(range: AnyRange, call: KernelCall): Command | undefined {
    const { streak } = this;
    streak.check();
    const candidates = streak.takesRepeats ? this.known.get(keyOf(call)) : undefined;
    if (!candidates) return undefined;
    for (let k = candidates.length - 1; k >= 0; k--) {
      const known = candidates[k];
      const same = known.kernel === call.kernel && sameRange(known.range, range);
      if (same && adoptArguments(known, call.args) && known.launch.isCurrent) {
        return streak.repeat(known.launch);
      }
    }
    return undefined;
  }

  remember(range: AnyRange, call: KernelCall, command: Command): void {
    const launch = this.streak.add(command);
    const { kernel, args } = call;
    if (!launch || !(kernel instanceof Kernel) || !args.every(isImmutable)) return;
    if (this.known.size >= MAX_KEYS) this.known.clear();
    const key = keyOf(call);
    const others = (this.known.get(key) ?? []).filter(
      (known) =>
        known.kernel !== kernel ||
        !sameRange(known.range, range) ||
        !known.args.every((each, k) => Object.is(each, args[k])),
    );
    const known = { kernel, range: copyOf(range), args: [...args], launch };
    this.known.set(key, [...others.slice(1 - MAX_LAUNCHES_PER_KEY), known]);
  }
}

function keyOf({ kernel, args }: KernelCall): object {
  for (let k = 0; k < args.length; k++) {
    if (typeof args[k] === 'object' && args[k]) return args[k] as object;
  }
  return kernel;
}

/** The properties of any other object are read anew at each launch. */
function isImmutable(value: unknown): boolean {
  return ['number', 'boolean', 'bigint'].includes(typeof value) || !!arrayViewOf(value);
}

/** Whether the launch serves for these arguments, whose scalars it then has. */
function adoptArguments({ kernel, args: own, launch }: Known, args: readonly unknown[]): boolean {
  if (own.length !== args.length) return false;
  for (let k = 0; k < own.length; k++) {
    const value = args[k];
    if (Object.is(own[k], value)) continue;
    if (typeof value === 'object' || typeof value !== typeof own[k]) return false;
    const fitted = kernel.signature ? fitSignature(kernel.name, kernel.signature, args)[k] : value;
    if (!launch.setScalar(k, fitted as Scalar)) return false;
    own[k] = value;
  }
  return true;
}

function copyOf(range: AnyRange): AnyRange {
  if (range instanceof NdRange) return new NdRange([...range.global], [...range.local]);
  return typeof range === 'object' ? [...range] : range;
}

function sameRange(a: AnyRange, b: AnyRange): boolean {
  if (typeof a !== 'object') return a === b;
  if (!(a instanceof NdRange)) return Array.isArray(b) && sameSizes(a, b);
  return b instanceof NdRange && sameSizes(a.global, b.global) && sameSizes(a.local, b.local);
}

function sameSizes(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((size, d) => size === b[d]);
}
