import { elementOfArray } from '../ir/elements';
import type { Slot } from '../ir/nodes';
import { arrayViewOf } from './array-view';
import type { AnyFunction } from './inspector';
import { HostReader } from './reader';

/** How one host value is reached from another, and what the compiled code assumes of it. */
interface Step {
  readonly kind: 'variable' | 'property' | 'keys' | 'hides';
  readonly owner: Slot;
  readonly name: string;
  /** A named kernel's free variable, or something reached through one. It is never read again. */
  readonly fixed: boolean;
  /** If set, `expected` is the value itself. Otherwise it is the value's signature. */
  exact: boolean;
  expected: unknown;
  /** If set, the first slot that holds this very value. */
  firstSlot?: Slot;
}

export interface Change {
  /** The function whose free variable starts the path. */
  readonly owner: Slot;
  readonly path: readonly string[];
  readonly was: unknown;
  readonly now: unknown;
}

export const ROOT: Slot = 0;

/** The host values that lowering looked at. Replaying it gathers them for another launch. */
export class CapturePlan {
  /** The step at position n fills slot n + 1. */
  constructor(private readonly steps: readonly Step[]) {}

  /** The value of each slot, or undefined if the compiled code does not fit these values. */
  replay(root: object, reader: HostReader): unknown[] | undefined {
    const values: unknown[] = [root];
    for (const step of this.steps) {
      const value = step.fixed ? step.expected : take(step, values[step.owner], reader);
      if (!Object.is(step.exact ? value : signatureOf(value), step.expected)) return undefined;
      values.push(value);
      if (step.firstSlot && values.indexOf(value) !== step.firstSlot) return undefined;
    }
    return values;
  }

  /** Whether the compiled code fits only the slot's very value. */
  pins(slot: Slot): boolean {
    return this.steps[slot - 1].exact;
  }

  /** The first fixed value that the host no longer has, and the names that lead to it. */
  firstChange(values: readonly unknown[], reader: HostReader): Change | undefined {
    const step = this.steps.find(
      (each) => each.fixed && !Object.is(take(each, values[each.owner], reader), each.expected),
    );
    if (!step) return undefined;
    const path: string[] = [];
    let link = step;
    for (; link.kind !== 'variable' && link.owner !== ROOT; link = this.steps[link.owner - 1]) {
      if (link.kind === 'property') path.unshift(link.name);
    }
    const now = take(step, values[step.owner], reader);
    return { owner: link.owner, path: [link.name, ...path], was: step.expected, now };
  }
}

/** Reads host values for lowering, and notes each read. */
export class CaptureRecorder {
  readonly values: unknown[];
  private readonly steps: Step[] = [];
  private readonly library = new Set<Slot>();
  private readonly slots = new Map<string, Slot>();

  /** `frozen` is given for a named kernel. */
  constructor(
    root: object,
    private readonly live: HostReader,
    private readonly frozen?: HostReader,
  ) {
    this.values = [root];
  }

  read(kind: Step['kind'], owner: Slot, name = '', fixed = this.isFixed(owner)): Slot {
    const key = `${kind} ${owner} ${name}`;
    let slot = this.slots.get(key);
    if (slot === undefined) {
      const value = take({ kind, name }, this.values[owner], (fixed && this.frozen) || this.live);
      const expected = fixed ? value : signatureOf(value);
      slot = this.steps.push({ kind, owner, name, fixed, exact: fixed, expected });
      this.values.push(value);
      this.slots.set(key, slot);
      if (this.library.has(owner)) this.library.add(slot);
    }
    return slot;
  }

  isFixed(slot: Slot): boolean {
    return this.library.has(slot) || (slot !== ROOT && this.steps[slot - 1].fixed);
  }

  /** What tsycl's own functions refer to never changes, so later launches need not read it. */
  markAsLibrary(slot: Slot): void {
    this.pin(slot);
    this.library.add(slot);
  }

  isLibrary(slot: Slot): boolean {
    return this.library.has(slot);
  }

  /** Makes the compiled code depend on which earlier slot, if any, has the same value. */
  firstSlotOf(slot: Slot): Slot {
    return (this.steps[slot - 1].firstSlot = this.values.indexOf(this.values[slot]));
  }

  /** Makes the compiled code depend on the slot's very value. */
  pin(slot: Slot): unknown {
    const step = this.steps[slot - 1];
    step.exact = true;
    return (step.expected = this.values[slot]);
  }

  finish(): CapturePlan {
    return new CapturePlan(this.steps);
  }
}

function take(step: Pick<Step, 'kind' | 'name'>, owner: unknown, reader: HostReader): unknown {
  switch (step.kind) {
    case 'variable':
      return reader.variable(owner as AnyFunction, step.name);
    case 'property':
      return reader.property(owner as object, step.name);
    case 'keys':
      return JSON.stringify(Object.keys(owner as object));
    case 'hides':
      return step.name in (owner as object) && !{}.propertyIsEnumerable.call(owner, step.name);
  }
}

/** Values with equal signatures can share compiled code. */
function signatureOf(value: unknown): unknown {
  switch (typeof value) {
    case 'function':
      return Function.prototype.toString.call(value);
    case 'string':
      return `"${value}`;
    case 'object':
      return elementOfArray(value) ?? objectSignature(value);
    default:
      return typeof value;
  }
}

const GLOBAL_SIGNATURES: Record<string, string[]> = {};

function objectSignature(value: object | null): string {
  const view = arrayViewOf(value);
  if (!view) return value === null ? 'null' : Array.isArray(value) ? 'list' : 'object';
  const { space, element, extents, writable } = view;
  if (space === 'local') return `local ${element.name} ${extents.join('x')} ${writable}`;
  // A string that was just made is slow to compare, and this runs for each array of each launch.
  const signatures = (GLOBAL_SIGNATURES[element.name] ??= []);
  return (signatures[2 * extents.length + Number(writable)] ??=
    `global ${element.name} ${extents.length} ${writable}`);
}
