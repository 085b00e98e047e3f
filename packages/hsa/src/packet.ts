/** AQL packets: their bytes, and builders for them. */
import { show } from '@tsycl/sycl/internal';
import { checkArgument, checkOptions, fitted } from './arguments';
import { Signal } from './signal';
import { check, hex, Status } from './status';

/** The size of every AQL packet, and so of a slot in the ring. */
export const PACKET_BYTES = 64;

/** The values of `hsa_packet_type_t`. */
export enum PacketType {
  VENDOR_SPECIFIC = 0,
  INVALID = 1,
  KERNEL_DISPATCH = 2,
  BARRIER_AND = 3,
  AGENT_DISPATCH = 4,
  BARRIER_OR = 5,
}

/** Whose memory accesses a packet's acquire or release fence orders. */
export type FenceScope = 'none' | 'agent' | 'system';

/** By their values in a header. */
const SCOPES: readonly FenceScope[] = ['none', 'agent', 'system'];

const [BARRIER_SHIFT, ACQUIRE_SHIFT, RELEASE_SHIFT, RESERVED_SHIFT] = [8, 9, 11, 13];

const AT = {
  setup: 2,
  group: 4,
  grid: 12,
  privateSegmentSize: 24,
  groupSegmentSize: 28,
  kernelObject: 32,
  kernargAddress: 40,
  dependencies: 8,
  completionSignal: 56,
};

/** The offsets of the 16-bit words that must be zero. */
const RESERVED_IN_DISPATCH = [10, 48, 50, 52, 54];
const RESERVED_IN_BARRIER = [2, 4, 6, 48, 50, 52, 54];

const MAX_DEPENDENCIES = 5;

/** The barrier bit and the fences of a packet's header. */
export interface HeaderOptions {
  /** The packet starts only once all earlier ones of its queue have completed. */
  barrier?: boolean;
  /** By default `system`. */
  acquire?: FenceScope;
  /** By default `system`. */
  release?: FenceScope;
}

/** A signal or its handle. The handle 0n means none. */
export type SignalOrHandle = Signal | bigint;

/** What every type of packet has. */
export interface PacketOptions extends HeaderOptions {
  /** Decremented once the packet has completed. */
  completionSignal?: SignalOrHandle;
}

/** In work-items: x, or x and y, or x, y and z. */
export type Extent = number | readonly number[];

/** The contents of a kernel dispatch packet. Sizes count work-items, x first. */
export interface KernelDispatchFields extends PacketOptions {
  kernelObject: bigint;
  kernargAddress?: bigint;
  grid: Extent;
  group: Extent;
  privateSegmentSize?: number;
  groupSegmentSize?: number;
}

/** The contents of a barrier-AND or barrier-OR packet. */
export interface BarrierFields extends PacketOptions {
  /** At most five. */
  dependencies?: readonly SignalOrHandle[];
}

/** @internal */
export interface Dispatch {
  readonly dimensions: number;
  /** Of x, y and z. */
  readonly grid: readonly number[];
  readonly group: readonly number[];
  readonly groupSegmentSize: number;
  readonly kernelObject: bigint;
  readonly kernargAddress: bigint;
}

/** @internal */
export type Packet = {
  readonly barrier: boolean;
  readonly acquire: FenceScope;
  readonly completionSignal?: Signal;
} & (
  | ({ readonly type: PacketType.KERNEL_DISPATCH } & Dispatch)
  | {
      readonly type: PacketType.BARRIER_AND | PacketType.BARRIER_OR;
      readonly dependencies: readonly Signal[];
    }
);

const HEADER_OPTIONS = { barrier: 'boolean', acquire: SCOPES, release: SCOPES } as const;

/** The first 16 bits of a packet. */
export function packetHeader(type: PacketType, options: HeaderOptions = {}): number {
  checkOptions(options, HEADER_OPTIONS, 'a header');
  return headerOf(fitted('u8', type, "A packet's type"), options);
}

/** The 64 bytes that `queue.submit` takes. */
export function kernelDispatchPacket(fields: KernelDispatchFields): Uint8Array {
  checkOptions(fields, DISPATCH_FIELDS, 'a dispatch packet');
  const [grid, group] = [sizesOf(fields.grid, 'grid'), sizesOf(fields.group, 'group')];
  return build(PacketType.KERNEL_DISPATCH, fields, (view) => {
    view.setUint16(AT.setup, Math.max(grid.length, group.length), true);
    for (const axis of [0, 1, 2]) {
      view.setUint16(AT.group + 2 * axis, fitted('u16', group[axis] ?? 1, 'A group size'), true);
      view.setUint32(AT.grid + 4 * axis, fitted('u32', grid[axis] ?? 1, 'A grid size'), true);
    }
    for (const name of ['privateSegmentSize', 'groupSegmentSize'] as const)
      view.setUint32(AT[name], fitted('u32', fields[name] ?? 0, name), true);
    const { kernelObject, kernargAddress = 0n } = fields;
    view.setBigUint64(AT.kernelObject, fitted('u64', kernelObject, 'kernelObject'), true);
    view.setBigUint64(AT.kernargAddress, fitted('u64', kernargAddress, 'kernargAddress'), true);
  });
}

const DISPATCH_FIELDS = {
  ...HEADER_OPTIONS,
  completionSignal: 'any',
  kernelObject: 'any',
  kernargAddress: 'any',
  grid: 'any',
  group: 'any',
  privateSegmentSize: 'any',
  groupSegmentSize: 'any',
} as const;

/** Holds up its queue until each dependency has been seen at 0. */
export function barrierAndPacket(fields: BarrierFields = {}): Uint8Array {
  return barrierPacket(PacketType.BARRIER_AND, fields);
}

/** Holds up its queue until any dependency has been seen at 0: with none, for ever. */
export function barrierOrPacket(fields: BarrierFields = {}): Uint8Array {
  return barrierPacket(PacketType.BARRIER_OR, fields);
}

/**
 * Throws if the packet is malformed.
 * @internal
 */
export function decodePacket(view: DataView): Packet {
  const header = view.getUint16(0, true);
  const type = header & 0xff;
  const [acquire, release] = [ACQUIRE_SHIFT, RELEASE_SHIFT].map((at) => SCOPES[(header >> at) & 3]);
  const isDispatch = type === PacketType.KERNEL_DISPATCH;
  checkFormat(
    isDispatch || type === PacketType.BARRIER_AND || type === PacketType.BARRIER_OR,
    () => `The packet type ${PacketType[type] ?? type} is not supported.`,
  );
  checkFormat(
    acquire && release && header >> RESERVED_SHIFT === 0,
    () => `The header ${hex(header)} has an unknown fence scope, or a reserved bit set.`,
  );
  for (const at of isDispatch ? RESERVED_IN_DISPATCH : RESERVED_IN_BARRIER)
    checkFormat(view.getUint16(at) === 0, () => `The reserved field at byte ${at} is not zero.`);
  const signalAt = (at: number): Signal | undefined => {
    const handle = view.getBigUint64(at, true);
    return handle === 0n ? undefined : Signal.from(handle);
  };
  const barrier = ((header >> BARRIER_SHIFT) & 1) === 1;
  const completionSignal = signalAt(AT.completionSignal);
  if (!isDispatch) {
    const dependencies = Array.from({ length: MAX_DEPENDENCIES }, (_, k) =>
      signalAt(AT.dependencies + 8 * k),
    ).filter((signal) => signal !== undefined);
    return { type, barrier, acquire, completionSignal, dependencies };
  }
  const dimensions = view.getUint16(AT.setup, true);
  checkFormat(dimensions <= 3, () => `The setup field ${hex(dimensions)} has a reserved bit set.`);
  return {
    type,
    barrier,
    acquire,
    completionSignal,
    dimensions,
    grid: [0, 4, 8].map((at) => view.getUint32(AT.grid + at, true)),
    group: [0, 2, 4].map((at) => view.getUint16(AT.group + at, true)),
    groupSegmentSize: view.getUint32(AT.groupSegmentSize, true),
    kernelObject: view.getBigUint64(AT.kernelObject, true),
    kernargAddress: view.getBigUint64(AT.kernargAddress, true),
  };
}

/** @internal */
export function setKernargAddress(packet: Uint8Array, address: bigint): void {
  new DataView(packet.buffer).setBigUint64(AT.kernargAddress, address, true);
}

function checkFormat(condition: unknown, message: () => string): asserts condition {
  check(condition, Status.INVALID_PACKET_FORMAT, message);
}

function barrierPacket(type: PacketType, fields: BarrierFields): Uint8Array {
  const allowed = { ...HEADER_OPTIONS, completionSignal: 'any', dependencies: 'any' } as const;
  checkOptions(fields, allowed, 'a barrier packet');
  const { dependencies = [] } = fields;
  checkArgument(
    Array.isArray(dependencies) && dependencies.length <= MAX_DEPENDENCIES,
    () => `dependencies is a list of at most five signals, not ${show(dependencies)}.`,
  );
  return build(type, fields, (view) =>
    dependencies.forEach((each, k) =>
      view.setBigUint64(AT.dependencies + 8 * k, handleOf(each), true),
    ),
  );
}

function build(type: PacketType, options: PacketOptions, fill: (view: DataView) => void) {
  const view = new DataView(new ArrayBuffer(PACKET_BYTES));
  view.setUint16(0, headerOf(type, options), true);
  view.setBigUint64(AT.completionSignal, handleOf(options.completionSignal ?? 0n), true);
  fill(view);
  return new Uint8Array(view.buffer);
}

function headerOf(type: PacketType, options: HeaderOptions): number {
  const { barrier = false, acquire = 'system', release = 'system' } = options;
  return (
    type |
    (Number(barrier) << BARRIER_SHIFT) |
    (SCOPES.indexOf(acquire) << ACQUIRE_SHIFT) |
    (SCOPES.indexOf(release) << RELEASE_SHIFT)
  );
}

function handleOf(signal: SignalOrHandle): bigint {
  if (signal === 0n) return signal;
  return Signal.from(signal instanceof Signal ? signal.handle : signal).handle;
}

function sizesOf(extent: Extent, name: string): readonly number[] {
  const sizes = typeof extent === 'number' ? [extent] : extent;
  checkArgument(
    Array.isArray(sizes) && sizes.length >= 1 && sizes.length <= 3,
    () => `${name} is a number or a list of one to three, not ${show(extent)}.`,
  );
  return sizes;
}
