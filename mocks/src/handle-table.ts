import { UrError, UrResult, type HandleKind, type NativeHandle } from '@tsycl/ur';
import type { MockHandle, MockHandles } from './handles';

type Details<Kind extends HandleKind> = Omit<MockHandles[Kind], keyof MockHandle>;

/** Makes dummy handles and counts their references. */
export class HandleTable {
  /** Those that are still to be released, which platforms and devices never are. */
  readonly live = new Set<MockHandle>();
  private readonly made = new WeakSet<object>();
  private count = 0;

  create<Kind extends HandleKind>(kind: Kind, details: Details<Kind>): MockHandles[Kind] {
    const handle: MockHandle = { kind, id: ++this.count, refCount: 1, ...details };
    this.made.add(handle);
    if (kind !== 'platform' && kind !== 'device') this.live.add(handle);
    return handle as MockHandles[Kind];
  }

  /** One of the mock's own handles comes back retained. Anything else gets a new one. */
  adopt<Kind extends HandleKind>(
    kind: Kind,
    native: NativeHandle,
    details: Details<Kind>,
  ): MockHandles[Kind] {
    const handle = native as MockHandles[Kind];
    if (!this.made.has(handle)) return this.create(kind, { ...details, native });
    if (handle.kind !== kind || handle.refCount === 0) {
      throw new UrError(UrResult.ERROR_INVALID_VALUE, `The native handle is no live ${kind}.`);
    }
    handle.refCount++;
    return handle;
  }

  /** Returns whether that was the last reference. A callback's own object is not counted. */
  release(handle: MockHandle): boolean {
    if (!this.made.has(handle)) return false;
    if (handle.refCount === 0) {
      const problem = `The mock's ${handle.kind} ${handle.id} was released already.`;
      throw new UrError(UrResult.ERROR_INVALID_OPERATION, problem);
    }
    return --handle.refCount === 0 && this.live.delete(handle);
  }
}
