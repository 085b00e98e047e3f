import { ARRAY_VIEW, product, type ArrayView, type TypedArray } from '@tsycl/compiler';
import { REGION, type Region, type Requirement } from '@tsycl/runtime';
import { Indexable, type ArrayOf, type ElementOf } from './arrays';
import { checkOptions, ensure, show } from './checks';
import type { RangeMapper } from './distribution';
import { toSizes, type Dimensions, type Range } from './range';

/** What a command may do through an accessor. It decides ordering and transfers. */
export type AccessMode = 'read' | 'write' | 'readWrite';

/** Narrows an accessor, so that less is ordered and moved. */
export interface AccessOptions<D extends Dimensions = Dimensions> {
  /** Where subscript 0 is. */
  offset?: Range<D>;
  /** By default, all that lies past the offset. */
  range?: Range<D>;
  /** The old contents of the range are not needed, so they are not transferred. */
  noInit?: boolean;
  /** On a distributed queue, the elements that each chunk uses. By default they are inferred. */
  mapper?: RangeMapper;
}

/** A command group's access to a buffer. Kernels and host tasks index it. */
export type Accessor<T extends TypedArray = TypedArray, D extends Dimensions = 1> = ArrayOf<
  ElementOf<T>,
  D
> & {
  readonly range: readonly number[];
  /** In a host task: the elements from the accessor's first to its last, flat and not copied. */
  readonly data: T;
};

/** Memory that the items of one work-group share. It starts undefined in each group. */
export type LocalAccessor<T extends TypedArray = TypedArray, D extends Dimensions = 1> = ArrayOf<
  ElementOf<T>,
  D
>;

/** The host's hold on a buffer. Commands that conflict with it wait until it is disposed. */
export type HostAccessor<T extends TypedArray = TypedArray, D extends Dimensions = 1> = Accessor<
  T,
  D
> &
  Disposable & { dispose(): void };

/** What accessors need of a buffer. */
export interface Accessible {
  readonly [ARRAY_VIEW]: ArrayView;
  readonly [REGION]: Region;
}

export class BufferAccessor extends Indexable {
  readonly [ARRAY_VIEW]: ArrayView;
  readonly [REGION]: Requirement;
  readonly length: number;
  readonly range: readonly number[];
  readonly mapper?: RangeMapper;
  readonly noInit: boolean;
  protected readonly hostIndexingAdvice =
    'An accessor can be indexed only in its kernel or host task, and a host accessor only until it is disposed. To see a buffer on the host, use `await buffer.read()` or `await buffer.hostAccess()`.';
  private hostData?: TypedArray = undefined;
  /** Several graphs can run one recorded host task at once. */
  private holders = 0;

  /** It keeps the buffer from being collected, for a graph that holds only the accessor. */
  constructor(
    readonly buffer: Accessible,
    mode: AccessMode,
    options: AccessOptions,
  ) {
    super();
    ensure(
      ['read', 'write', 'readWrite'].includes(mode),
      () => `The access mode must be 'read', 'write' or 'readWrite', not ${show(mode)}.`,
    );
    checkOptions(
      options,
      { offset: 'any', range: 'any', noInit: 'boolean', mapper: 'function' },
      'an accessor',
    );
    ensure(!(options.noInit && mode === 'read'), "An accessor cannot be both 'read' and noInit.");
    const whole = buffer[ARRAY_VIEW];
    const { offset, range } = window(whole.extents, options);
    const { element, strides } = whole;
    const linear = (indices: number[]): number =>
      indices.reduce((sum, index, d) => sum + index * strides[d], 0);
    const span = range.includes(0) ? 0 : linear(range.map((size) => size - 1)) + 1;
    const { storage, start: base, origin } = buffer[REGION];
    const start = base + (span > 0 ? linear(offset) * element.bytes : 0);
    const writes = mode !== 'read';
    // The rows of a narrower range have other elements between them, which must be kept.
    const discards = options.noInit === true && span === product(range);
    this[REGION] = { storage, start, end: start + span * element.bytes, origin, writes, discards };
    this[ARRAY_VIEW] = { ...whole, extents: range, writable: writes };
    this.range = range;
    this.length = range[0];
    this.mapper = options.mapper;
    this.noInit = options.noInit === true;
  }

  get data(): TypedArray {
    ensure(this.hostData, this.hostIndexingAdvice);
    return this.hostData;
  }

  /** Lets the host index it, until `close`. */
  open(): void {
    const { storage, start, end } = this[REGION];
    const { element } = this[ARRAY_VIEW];
    this.hostData = new element.Array(storage.host, start, (end - start) / element.bytes);
    this.holders++;
  }

  close(): void {
    if (--this.holders <= 0) this.hostData = undefined;
  }

  override elementOnHost(index: number): unknown {
    return new HostRow(this, 0, 0).elementOnHost(index);
  }

  override setElementOnHost(index: number, value: unknown): void {
    new HostRow(this, 0, 0).setElementOnHost(index, value);
  }
}

/** An accessor on the host, with `dimension` subscripts applied. */
class HostRow extends Indexable {
  readonly length: number;
  protected readonly hostIndexingAdvice = 'Give one index for each dimension.';

  constructor(
    private readonly accessor: BufferAccessor,
    private readonly dimension: number,
    private readonly offset: number,
  ) {
    super();
    this.length = accessor.range[dimension];
  }

  override elementOnHost(index: number): unknown {
    const { accessor, dimension } = this;
    const { data } = accessor;
    const at = this.locate(index);
    return dimension + 1 < accessor.range.length
      ? new HostRow(accessor, dimension + 1, at)
      : data[at];
  }

  override setElementOnHost(index: number, value: unknown): void {
    const { accessor, dimension } = this;
    const { data } = accessor;
    ensure(
      accessor[ARRAY_VIEW].writable,
      "An accessor with the mode 'read' cannot be written.",
      'accessor',
    );
    ensure(dimension + 1 === accessor.range.length, this.hostIndexingAdvice);
    data[this.locate(index)] = value as number;
  }

  private locate(index: number): number {
    ensure(
      Number.isInteger(index) && index >= 0 && index < this.length,
      () => `Index ${index} is out of bounds for an accessor of length ${this.length}.`,
      'accessor',
    );
    return this.offset + index * this.accessor[ARRAY_VIEW].strides[this.dimension];
  }
}

export class LocalMemory extends Indexable {
  readonly [ARRAY_VIEW]: ArrayView;
  readonly length: number;
  protected readonly hostIndexingAdvice = 'A local accessor can be indexed only in a kernel.';

  constructor(view: ArrayView) {
    super();
    this[ARRAY_VIEW] = view;
    this.length = view.extents[0];
  }
}

function window(
  extents: readonly number[],
  options: AccessOptions,
): { offset: number[]; range: number[] } {
  const offset = toSizes(options.offset ?? extents.map(() => 0), "An accessor's offset");
  const rest = extents.map((extent, d) => Math.max(extent - (offset[d] ?? 0), 0));
  const range = toSizes(options.range ?? rest, "An accessor's range");
  ensure(
    offset.length === extents.length &&
      range.length === extents.length &&
      extents.every((extent, d) => offset[d] + range[d] <= extent),
    () =>
      `An accessor with offset ${show(offset)} and range ${show(range)} does not fit a buffer of range ${show(extents)}.`,
  );
  return { offset, range };
}
