import type { Adapter } from '../adapter';
import type { KernelArgument } from '../arguments';
import type { HandleKind } from '../handles';
import type { DeviceInfo } from '../info';
import { UrError, UrResult } from '../result';
import { intercept, type AnyEntryPoint } from './intercept';
import { Ledger, type Entry } from './ledger';
import { RULES, type Checker } from './rules';

const INVALID: Record<HandleKind, UrResult> = {
  platform: UrResult.ERROR_INVALID_VALUE,
  device: UrResult.ERROR_INVALID_DEVICE,
  context: UrResult.ERROR_INVALID_CONTEXT,
  queue: UrResult.ERROR_INVALID_QUEUE,
  memory: UrResult.ERROR_INVALID_MEM_OBJECT,
  program: UrResult.ERROR_INVALID_PROGRAM,
  kernel: UrResult.ERROR_INVALID_KERNEL,
  event: UrResult.ERROR_INVALID_EVENT,
  commandBuffer: UrResult.ERROR_INVALID_VALUE,
};

/** The parameters that hold handles but are not named after their kind. */
const KINDS_OF_PARAMETERS: Record<string, HandleKind> = {
  devices: 'device',
  programs: 'program',
  waitList: 'event',
};

/** Refuses a call that breaks the rules of the adapter interface, before the adapter sees it. */
export function validation(adapter: Adapter): Adapter {
  const validator = new Validator(adapter);
  return intercept(adapter, (name, params, proceed) => validator.call(name, params, proceed));
}

class Validator implements Checker {
  private readonly ledger = new Ledger();
  private readonly infos = new Map<Entry, DeviceInfo>();
  /** What the command of each unreleased event uses. */
  private readonly commands = new Map<Entry, { event: object; uses: Entry[] }>();
  private current?: AnyEntryPoint;

  constructor(private readonly adapter: Adapter) {}

  call(
    name: AnyEntryPoint,
    params: Record<string, unknown>,
    proceed: (params: object) => unknown,
  ): unknown {
    this.current = name;
    const uses = handlesIn(name, params).map(([handle, kind]) => this.entry(handle, kind));
    this.checkOneContext(uses);
    RULES[name]?.(params as never, this);
    const released = this.ledger.releasedBy(name, params);
    if (released?.references === 1) this.checkUnused(released);

    const result = proceed(params);
    const [made] = this.ledger.record(name, params, result);
    if (name === 'deviceGetInfo') this.infos.set(uses[0], result as DeviceInfo);
    if (released) this.commands.delete(released);
    if (made?.kind === 'event') {
      const event = this.ledger.find(result) ? result : (result as { event: object }).event;
      const held = uses.filter(({ kind }) => kind !== 'event');
      this.commands.set(made, { event: event as object, uses: held });
    }
    return result;
  }

  ensure(condition: unknown, result: UrResult, problem: string): void {
    if (condition) return;
    throw new UrError(result, `Validation of ${this.adapter.backend}.${this.current}: ${problem}.`);
  }

  entry(handle: unknown, kind: HandleKind): Entry {
    this.ensure(handle, UrResult.ERROR_INVALID_NULL_HANDLE, `the ${kind} is missing`);
    const entry = this.ledger.find(handle)!;
    this.ensure(entry?.kind === kind, INVALID[kind], `a handle is no ${kind} of this adapter`);
    this.ensure(entry.references > 0, INVALID[kind], `${entry.label} was released`);
    return entry;
  }

  infoOf(device: Entry | undefined): DeviceInfo | undefined {
    return device && this.infos.get(device);
  }

  private checkOneContext(uses: readonly Entry[]): void {
    const owned = uses.filter(({ context }) => context);
    const stranger = owned.find(({ context }) => context !== owned[0].context);
    this.ensure(
      !stranger,
      UrResult.ERROR_INVALID_CONTEXT,
      `${stranger?.label} and ${owned[0]?.label} belong to different contexts`,
    );
  }

  private checkUnused(released: Entry): void {
    if (released.kind === 'event') return;
    for (const [{ label }, { event, uses }] of this.commands) {
      if (!uses.includes(released)) continue;
      const problem = `the pending command of ${label} uses ${released.label}`;
      this.ensure(!this.isPending(event), UrResult.ERROR_INVALID_OPERATION, problem);
    }
  }

  private isPending(event: object): boolean {
    try {
      return this.adapter.eventGetInfo({ event }).status !== 'complete';
    } catch {
      return false;
    }
  }
}

function handlesIn(name: AnyEntryPoint, params: Record<string, unknown>): [unknown, HandleKind][] {
  return Object.entries(params).flatMap(([key, value]): [unknown, HandleKind][] => {
    if (Object.hasOwn(INVALID, key)) return [[value, key as HandleKind]];
    if (name === 'enqueueMemBufferCopy' && (key === 'source' || key === 'target')) {
      return [[value, 'memory']];
    }
    if (key === 'args') {
      return (value as KernelArgument[]).flatMap((each): [unknown, HandleKind][] =>
        each.kind === 'memory' ? [[each.memory, 'memory']] : [],
      );
    }
    const kind = KINDS_OF_PARAMETERS[key];
    return kind ? (value as unknown[]).map((each) => [each, kind]) : [];
  });
}
