import { FAULT_RECORD_LENGTH } from '@tsycl/compiler';
import type { MemoryHandle } from '@tsycl/ur';
import type { Device } from '../devices/device';

const RECORD_BYTES = FAULT_RECORD_LENGTH * Float64Array.BYTES_PER_ELEMENT;
const RECORDS_PER_SLAB = 1024;

export interface FaultRecord {
  readonly memory: MemoryHandle;
  readonly offset: number;
  readonly fields: Float64Array;
}

/** Host-visible records, one for each pending launch that can fault, so reading one costs no command. */
export class FaultRecords {
  private readonly slabs: MemoryHandle[] = [];
  private readonly spare: FaultRecord[] = [];

  constructor(private readonly device: Device) {}

  take(): FaultRecord {
    if (this.spare.length === 0) this.grow();
    const record = this.spare.pop()!;
    record.fields.fill(0);
    return record;
  }

  giveBack(record: FaultRecord): void {
    this.spare.push(record);
  }

  release(): void {
    this.spare.length = 0;
    for (const memory of this.slabs.splice(0)) this.device.adapter.memRelease({ memory });
  }

  private grow(): void {
    const { adapter, context, handle: device } = this.device;
    const size = RECORD_BYTES * RECORDS_PER_SLAB;
    const { memory, bytes } = adapter.usmHostAlloc({ context, device, size });
    this.slabs.push(memory);
    for (let offset = 0; offset < size; offset += RECORD_BYTES) {
      this.spare.push({
        memory,
        offset,
        fields: new Float64Array(bytes, offset, FAULT_RECORD_LENGTH),
      });
    }
  }
}
