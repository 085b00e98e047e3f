import {
  ARRAY_VIEW,
  elementOfArray,
  product,
  type ArrayView,
  type TypedArray,
  type TypedArrayConstructor,
} from '@tsycl/compiler';
import {
  followHostAccessors,
  refuseIfBacklogged,
  refuseIfRetired,
  REGION,
  Storage,
  submitHostAccess,
  submitPlan,
  withUserErrors,
  type Command,
  type Plan,
  type Region,
} from '@tsycl/runtime';
import {
  BufferAccessor,
  type AccessMode,
  type Accessor,
  type AccessOptions,
  type HostAccessor,
} from './accessor';
import { denseView, Indexable, type ArrayOf, type ElementOf } from './arrays';
import { reinterpreted, subBufferOf, type Part } from './buffer-parts';
import { checkOptions, elementOfType, ensure, refuseExtraArguments, show } from './checks';
import { Event } from './event';
import { Handler } from './handler';
import { copyPlan, writeBackPlans } from './memory-operands';
import { toSizes, type Dimensions, type DimensionsOf, type Range } from './range';

/** The shape of a buffer that is made from an array, and whether it writes back. */
export interface BufferOptions<R extends Range = Range> {
  /** The shape of the data. By default it has one dimension. */
  range?: R;
  /** Whether disposal copies the contents back into the array. The default is true. */
  writeBack?: boolean;
}

interface BufferMembers<T extends TypedArray, D extends Dimensions> extends AsyncDisposable {
  readonly range: readonly number[];
  /** The number of elements. */
  readonly size: number;
  /** Asks for the buffer in a command group, which orders the group by it. */
  access(handler: Handler, mode?: AccessMode, options?: AccessOptions<D>): Accessor<T, D>;
  /** A flat copy of the contents, as of the commands submitted so far. */
  read(): Promise<T>;
  /** Replaces the contents, after the commands submitted so far. */
  write(data: T): Event;
  /** Waits for conflicting commands, and gives the host the contents without a copy. */
  hostAccess(mode?: AccessMode, options?: AccessOptions<D>): Promise<HostAccessor<T, D>>;
  /**
   * A contiguous part of the buffer, which shares its contents. To be used on a device, it must
   * start at a multiple of the device's `memBaseAddrAlign` bits.
   */
  subBuffer(offset: Range<D>, range: Range<D>): Buffer<T, D>;
  /** The same bytes with another element type or shape. By default it has one dimension. */
  reinterpret<U extends TypedArray, R extends Range = number>(
    type: TypedArrayConstructor<U>,
    range?: R,
  ): Buffer<U, DimensionsOf<R>>;
  /**
   * Waits for the buffer's commands, writes back, and frees its memory. Disposing a sub-buffer or
   * a reinterpreted buffer waits too, and leaves the contents to the buffer that it came from.
   */
  dispose(): Promise<void>;
}

/** Data that the runtime moves to wherever commands need it. */
export type Buffer<T extends TypedArray = TypedArray, D extends Dimensions = 1> = BufferMembers<
  T,
  D
> &
  ArrayOf<ElementOf<T>, D>;

interface BufferConstructor {
  /** A buffer of zeros. */
  new <T extends TypedArray, R extends Range>(
    type: TypedArrayConstructor<T>,
    range: R,
  ): Buffer<T, DimensionsOf<R>>;
  /** A buffer with a copy of `data`, to which it writes back when it is disposed. */
  new <T extends TypedArray, R extends Range = number>(
    data: T,
    options?: BufferOptions<R>,
  ): Buffer<T, DimensionsOf<R>>;
}

const DISPOSED = 'A buffer that was disposed';
const collected = new FinalizationRegistry<Storage>((storage) => void storage.retire(DISPOSED));

/** What a buffer that shares another's storage is made from. */
class Share {
  constructor(
    readonly parent: object,
    readonly part: Part,
  ) {}
}

export const Buffer = class Buffer extends Indexable {
  readonly [ARRAY_VIEW]: ArrayView;
  readonly range: readonly number[];
  readonly size: number;
  readonly length: number;
  protected readonly hostIndexingAdvice =
    'A Buffer cannot be indexed on the host. Use `await buffer.read()` or `await buffer.hostAccess()`.';
  private readonly region: Region;
  /** The buffer whose storage this one shares, and so keeps from being collected. */
  private readonly parent?: object = undefined;
  private readonly writeBackTarget?: TypedArray = undefined;
  private disposal?: Promise<void> = undefined;

  constructor(source: TypedArray | TypedArrayConstructor | Share, shape?: Range | BufferOptions) {
    super();
    const { view, region } = source instanceof Share ? source.part : allocate(source, shape);
    this[ARRAY_VIEW] = view;
    this.region = region;
    this.range = view.extents;
    this.size = product(this.range);
    this.length = this.range[0];
    if (source instanceof Share) {
      this.parent = source.parent;
      return;
    }
    collected.register(this, region.storage, this);
    if (typeof source === 'function') return;
    if ((shape as BufferOptions | undefined)?.writeBack !== false) this.writeBackTarget = source;
    this.write(source);
  }

  get [REGION](): Region {
    ensure(!this.parent || !this.disposal, `${DISPOSED} can no longer be used.`);
    return this.region;
  }

  subBuffer(offset: Range, range: Range): Buffer {
    return new Buffer(new Share(this, subBufferOf(this.livePart(), offset, range)));
  }

  reinterpret(type: TypedArrayConstructor, range?: Range): Buffer {
    return new Buffer(new Share(this, reinterpreted(this.livePart(), type, range)));
  }

  access(
    handler: Handler,
    mode: AccessMode = 'readWrite',
    options: AccessOptions = {},
  ): BufferAccessor {
    ensure(
      handler instanceof Handler,
      () => `access() takes the command group's handler first, not ${show(handler)}.`,
    );
    refuseIfRetired(this[REGION].storage);
    const accessor = new BufferAccessor(this, mode, options);
    handler.require(accessor);
    return accessor;
  }

  async read(): Promise<TypedArray> {
    refuseExtraArguments('read', arguments.length, 0);
    refuseIfRetired(this[REGION].storage);
    const { element } = this[ARRAY_VIEW];
    const copy = new element.Array(new Storage(this.size * element.bytes).host, 0, this.size);
    await submit(() => copyPlan(this, copy)).outcome();
    return copy;
  }

  write(data: TypedArray): Event {
    refuseExtraArguments('write', arguments.length, 1);
    ensure(
      data?.length === this.size,
      () => `write() takes an array of ${this.size} elements, not ${show(data)}.`,
    );
    refuseIfBacklogged();
    const command = submit(() => copyPlan(data, this));
    command.whenSettled(() => command.failure?.holdUntilExit());
    return Event.of(command);
  }

  hostAccess(mode: AccessMode = 'readWrite', options: AccessOptions = {}): Promise<BufferAccessor> {
    return new Promise((resolve, reject) => {
      const accessor = new BufferAccessor(this, mode, options);
      const onReady = (release: () => void): void => {
        const dispose = (): void => {
          accessor.close();
          release();
        };
        accessor.open();
        resolve(Object.assign(accessor, { dispose, [Symbol.dispose]: dispose }));
      };
      withUserErrors(() => submitHostAccess(accessor[REGION], onReady))
        .outcome()
        .catch(reject);
    });
  }

  dispose(): Promise<void> {
    return (this.disposal ??= this.parent ? this.waitForCommands() : this.writeBackAndRetire());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  private livePart(): Part {
    refuseIfRetired(this[REGION].storage);
    return { view: this[ARRAY_VIEW], region: this.region };
  }

  private async waitForCommands(): Promise<void> {
    const { storage, start, end } = this.region;
    storage.hasDisposedPart = true;
    await Promise.all([
      ...storage.commandsOn(start, end).map((command) => command.settled()),
      ...followHostAccessors(this.region).map((command) => command.outcome()),
    ]);
  }

  private async writeBackAndRetire(): Promise<void> {
    const { storage } = this.region;
    const target = this.writeBackTarget;
    const awaited = followHostAccessors(this.region);
    try {
      if (target) storage.spread?.salvage();
      const plans = target && storage.writes > 1 ? writeBackPlans(storage, target) : [];
      for (const plan of plans) awaited.push(submit(() => plan));
    } finally {
      collected.unregister(this);
      await storage.retire(DISPOSED);
    }
    const failure = awaited.find((each) => each.failure?.delivered === false)?.failure;
    if (failure) throw failure.deliver();
  }
} as unknown as BufferConstructor;

function allocate(source: TypedArray | TypedArrayConstructor, shape?: Range | BufferOptions): Part {
  const data = typeof source === 'function' ? undefined : source;
  const element = typeof source === 'function' ? elementOfType(source) : elementOfArray(data);
  ensure(
    element,
    () => `A Buffer is made from a typed array or a typed array class, not ${show(source)}.`,
  );
  const options = (data ? (shape ?? {}) : { range: shape }) as BufferOptions;
  checkOptions(options, { range: 'any', writeBack: 'boolean' }, 'a Buffer');
  const range = toSizes(options.range ?? data?.length, "A buffer's range");
  const size = product(range);
  ensure(
    !data || data.length === size,
    () => `The range ${show(range)} has ${size} elements, but the array has ${data!.length}.`,
  );
  const storage = new Storage(size * element.bytes);
  return { view: denseView(element, range), region: { storage, start: 0, end: storage.size } };
}

function submit(plan: () => Plan): Command {
  return withUserErrors(() => submitPlan(plan(), []));
}
