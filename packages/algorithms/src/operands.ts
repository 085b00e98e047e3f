/** The arrays that algorithms take, of whatever kind of memory. */
import { arrayViewOf, type Element, type TypedArrayConstructor } from '@tsycl/compiler';
import { regionOf } from '@tsycl/runtime';
import * as sycl from '@tsycl/sycl';
import { elementOfType, ensure, isRecording, show, viewOfDeviceMemory } from '@tsycl/sycl/internal';

/** Positions, and a tile past them, stay within 32-bit integers. */
const MAX_ELEMENTS = 2 ** 31 - 2 ** 16;

export function checkQueue(queue: sycl.Queue): void {
  ensure(
    queue instanceof sycl.Queue,
    () => `An algorithm takes a Queue first, not ${show(queue)}.`,
  );
}

/** The element type of an argument, which `role` names in errors. */
export function elementOf(memory: object, role: string): Element {
  const view = arrayViewOf(memory);
  ensure(
    view?.space === 'global' && view.extents.length === 1,
    () =>
      `The ${role} must be a typed array, a one-dimensional Buffer or device memory, not ${show(memory)}.`,
  );
  ensure(
    view.extents[0] <= MAX_ELEMENTS,
    () => `The ${role} has ${view.extents[0]} elements, past the limit of ${MAX_ELEMENTS}.`,
  );
  return view.element;
}

export function holdsBigInts({ name }: Element): boolean {
  return name === 'i64' || name === 'u64';
}

export function holdsFloats({ name }: Element): boolean {
  return name === 'f32' || name === 'f64';
}

export function ensureSameKind(source: Element, target: Element): void {
  ensure(
    holdsBigInts(source) === holdsBigInts(target),
    `Elements of a ${source.Array.name} cannot be stored in a ${target.Array.name}: one has numbers and the other BigInts.`,
  );
}

export function ensureDisjoint(a: object, b: object, roles: string): void {
  const [first, second] = [a, b].map(regionOf);
  const apart = Math.max(first.start, second.start) >= Math.min(first.end, second.end);
  ensure(first.storage !== second.storage || apart, `The ${roles} overlap.`);
}

export function isSameMemory(a: object, b: object): boolean {
  const [first, second] = [a, b].map(regionOf);
  return (
    first.storage === second.storage && first.start === second.start && first.end === second.end
  );
}

/** The same bytes in one dimension, as `reinterpret` gives for a buffer. */
export function viewAs(memory: object, Type: TypedArrayConstructor): sycl.Array1 {
  const view = viewOfDeviceMemory(
    memory as sycl.DeviceMemory,
    elementOfType(Type),
    regionOf(memory),
  );
  return view as sycl.Array1;
}

/** Buffers that last until the commands submitted in their scope are done. */
export class Scratch implements Disposable {
  private readonly buffers: sycl.Buffer[] = [];

  constructor(queue: sycl.Queue) {
    ensure(
      !isRecording(queue),
      'This algorithm cannot be recorded in a graph, since it needs temporary memory. Call it before or after q.graph().',
    );
  }

  take(Type: TypedArrayConstructor, length: number): sycl.Buffer<Float64Array> {
    const buffer = new sycl.Buffer(Type as TypedArrayConstructor<Float64Array>, length);
    this.buffers.push(buffer);
    return buffer;
  }

  /** For a kernel that writes all of `memory`. A new buffer then need not be zeroed. */
  overwritten(memory: sycl.Array1, handler: sycl.Handler): sycl.Array1 {
    const buffer = this.buffers.find((each) => each === memory);
    return (buffer?.access(handler, 'write', { noInit: true }) as sycl.Array1) ?? memory;
  }

  [Symbol.dispose](): void {
    for (const buffer of this.buffers) void buffer.dispose();
  }
}
