import { FAULT_RECORD_LENGTH } from '@tsycl/compiler';
import { ASSERT_RECORD_BYTES, type MemoryHandle } from '@tsycl/ur';
import type { Device } from '../devices/device';

export const FAULT_RECORD_BYTES = FAULT_RECORD_LENGTH * Float64Array.BYTES_PER_ELEMENT;
const RECORDS_PER_SLAB = 1024;

/** A record that the host sees, so that reading it costs no command. */
export interface HostRecord {
  readonly memory: MemoryHandle;
  readonly offset: number;
  readonly fields: Float64Array;
}

/** A record in device memory. Each is an allocation of its own, since mapping one holds it all. */
export interface DeviceRecord {
  readonly memory: MemoryHandle;
  /** What the copier fills. */
  assertRecord?: MemoryHandle;
  /** It is known to hold zeros. */
  clean: boolean;
}

/** A device's fault records, one for each pending launch that can fault. */
export class FaultRecords {
  private readonly allocations: MemoryHandle[] = [];
  private readonly spareOnHost: HostRecord[] = [];
  private readonly spareOnDevice: DeviceRecord[] = [];

  constructor(private readonly device: Device) {}

  takeOnHost(): HostRecord {
    if (this.spareOnHost.length === 0) this.addSlab();
    const record = this.spareOnHost.pop()!;
    record.fields.fill(0);
    return record;
  }

  takeOnDevice(): DeviceRecord {
    return this.spareOnDevice.pop() ?? { memory: this.allocate(FAULT_RECORD_BYTES), clean: false };
  }

  assertRecordOf(record: DeviceRecord): MemoryHandle {
    return (record.assertRecord ??= this.allocate(ASSERT_RECORD_BYTES));
  }

  giveBack(record: HostRecord | DeviceRecord): void {
    if ('fields' in record) this.spareOnHost.push(record);
    else this.spareOnDevice.push(record);
  }

  release(): void {
    this.spareOnHost.length = this.spareOnDevice.length = 0;
    for (const memory of this.allocations.splice(0)) this.device.adapter.memRelease({ memory });
  }

  private allocate(size: number): MemoryHandle {
    const { adapter, context, handle: device } = this.device;
    const memory = adapter.memBufferCreate({ context, device, size });
    this.allocations.push(memory);
    return memory;
  }

  private addSlab(): void {
    const { adapter, context, handle: device } = this.device;
    const size = FAULT_RECORD_BYTES * RECORDS_PER_SLAB;
    const { memory, bytes } = adapter.usmHostAlloc({ context, device, size });
    this.allocations.push(memory);
    for (let offset = 0; offset < size; offset += FAULT_RECORD_BYTES) {
      const fields = new Float64Array(bytes, offset, FAULT_RECORD_LENGTH);
      this.spareOnHost.push({ memory, offset, fields });
    }
  }
}
