/** One entry of a device's data environment. */
import type { Element } from '@tsycl/compiler';
import {
  addResidence,
  regionOf,
  removeResidence,
  residenceOf,
  type Region,
  type Residence,
} from '@tsycl/runtime';
import { free, mallocDevice, type DeviceMemory, type Queue } from '@tsycl/sycl';
import { runtimeDeviceOf, viewOfDeviceMemory } from '@tsycl/sycl/internal';

/** A copy keeps its host bytes' place within this, so that every view of them stays aligned. */
const ALIGNMENT = 16;

export class Mapping implements Residence {
  readonly copy: Region;

  /** `count` is the reference count, which is infinite if `memory` is the user's. */
  private constructor(
    readonly host: Region,
    private readonly memory: DeviceMemory,
    public count: number,
    offset = 0,
  ) {
    const { storage, start } = regionOf(memory);
    this.copy = { storage, start: start + offset, end: start + offset + host.end - host.start };
    // While it is in use, the runtime notices if the ArrayBuffer is resized or detached.
    host.storage.use();
    addResidence(this);
  }

  /** With a count of 0. */
  static allocate(host: Region, queue: Queue): Mapping {
    const padding = host.start % ALIGNMENT;
    const memory = mallocDevice(Uint8Array, padding + host.end - host.start, queue);
    return new Mapping(host, memory, 0, padding);
  }

  static associate(host: Region, memory: DeviceMemory): Mapping {
    return new Mapping(host, memory, Infinity);
  }

  /** The one that holds the region. Throws if one holds only a part of it. */
  static find(region: Region, queue: Queue): Mapping | undefined {
    return residenceOf(region, runtimeDeviceOf(queue.device)) as Mapping | undefined;
  }

  /** Where some of its host bytes are on the device. */
  onDevice({ start, end }: Region): Region {
    const shift = this.copy.start - this.host.start;
    return { storage: this.copy.storage, start: start + shift, end: end + shift };
  }

  view(element: Element, region: Region): DeviceMemory {
    return viewOfDeviceMemory(this.memory, element, this.onDevice(region));
  }

  /** Commands that were submitted already still run. */
  remove(): void {
    removeResidence(this);
    this.host.storage.unuse();
    if (this.count !== Infinity) free(this.memory);
  }
}
