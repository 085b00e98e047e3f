import type { HandleKind, Handles } from '../handles';
import type { AnyEntryPoint } from './intercept';

/** What a layer knows of a handle, from the call that made it. */
export interface Entry {
  readonly kind: HandleKind;
  /** Such as `event#3`. */
  readonly label: string;
  readonly madeBy: AnyEntryPoint;
  readonly context?: Entry;
  readonly device?: Entry;
  readonly size?: number;
  readonly profiling?: boolean;
  references: number;
}

/** Entry points are named after the kind of handle that they make or release. */
const MAKERS: [RegExp, HandleKind][] = [
  [/^platformGet$/, 'platform'],
  [/^deviceGet$/, 'device'],
  [/^contextCreate/, 'context'],
  [/^queueCreate/, 'queue'],
  [/^memBufferCreate|^usm.*Alloc$/, 'memory'],
  [/^programCreate|^programLink$/, 'program'],
  [/^kernelCreate/, 'kernel'],
  [/^commandBufferCreate/, 'commandBuffer'],
  [/^enqueue/, 'event'],
];

/** Those whose result holds the handle under its kind, beside something else. */
const WRAPPED_RESULT = /^usm.*Alloc$|^enqueueMemBufferMap$|^contextCreateWithNativeHandle$/;

/** The handles that an adapter has given out. It keeps none of them from being collected. */
export class Ledger {
  /** Those that are still to be released. */
  readonly live = new Set<Entry>();
  private readonly entries = new WeakMap<object, Entry>();
  private readonly counts = new Map<HandleKind, number>();

  find(handle: unknown): Entry | undefined {
    return this.entries.get(handle as object);
  }

  /** Notes a call that succeeded, and returns the entries of the handles that it made. */
  record(name: AnyEntryPoint, params: Record<string, unknown>, result: unknown): Entry[] {
    const released = this.releasedBy(name, params);
    if (released && --released.references === 0) this.live.delete(released);
    const kind = MAKERS.find(([pattern]) => pattern.test(name))?.[1];
    if (!kind) return [];
    if (kind === 'platform' || kind === 'device') {
      return (result as object[]).map((each) => this.find(each) ?? this.add(each, kind, name, {}));
    }
    const handle = (WRAPPED_RESULT.test(name) ? (result as Handles)[kind] : result) as object;
    const known = this.find(handle);
    const entry = known?.references ? known : this.add(handle, kind, name, params);
    if (entry === known) entry.references++;
    this.live.add(entry);
    return [entry];
  }

  releasedBy(name: AnyEntryPoint, params: Record<string, unknown>): Entry | undefined {
    if (!name.endsWith('Release')) return undefined;
    return this.find(params[name === 'memRelease' ? 'memory' : name.replace('Release', '')]);
  }

  private add(
    handle: object,
    kind: HandleKind,
    madeBy: AnyEntryPoint,
    params: Record<string, unknown>,
  ): Entry {
    const number = (this.counts.get(kind) ?? 0) + 1;
    const parent = this.find(params.queue ?? params.program);
    const entry: Entry = {
      kind,
      label: `${kind}#${number}`,
      madeBy,
      context: this.find(params.context) ?? parent?.context,
      device: this.find(params.device) ?? parent?.device,
      size: kind === 'memory' ? (params.size as number) : undefined,
      profiling: (params.profiling as boolean | undefined) ?? parent?.profiling,
      references: 1,
    };
    this.counts.set(kind, number);
    this.entries.set(handle, entry);
    return entry;
  }
}
