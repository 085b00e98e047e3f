/** The ways in which a launch's fault record reaches the host. */
import { failedAssert, type Fault } from '@tsycl/compiler';
import {
  ASSERT_RECORD_BYTES,
  readAssertRecord,
  type EventHandle,
  type MemoryArgument,
  type MemoryHandle,
} from '@tsycl/ur';
import type { Placement } from '../commands/plan';
import { SyclError } from '../errors';
import type { Command, Work } from '../graph/command';
import { copierOf, copyOfFaultRecord, faultRecordIn, type Copier } from './copier';
import { FAULT_RECORD_BYTES, type DeviceRecord, type HostRecord } from './fault-records';

/** What a kernel that can fault says of itself. */
export interface FaultSource {
  readonly usesAssert: boolean;
  read(record: Float64Array): Fault | undefined;
}

/** Serves one launch. Its methods are called in this order. */
export interface FaultChannel {
  /** What must be done before the launch starts. */
  readonly prerequisite?: Command;
  /** Gives the kernel's argument. What the kernel must wait for is added to `events`. */
  open(waitList: EventHandle[], events: EventHandle[]): MemoryArgument;
  /** Enqueues what brings the record to the host once the kernel has ended. */
  fetch?(kernelEvent: EventHandle, epilogue: EventHandle[]): void;
  /** Called only if everything enqueued has succeeded. */
  read(): Fault | undefined;
  /** Always called. Returns the work, if any, that gives the record back. */
  close(): Work | void;
}

export function openFaultChannel(queue: Placement, source: FaultSource): FaultChannel {
  const { device } = queue;
  const canMap = device.adapter.enqueueMemBufferMap !== undefined;
  const seesHost = device.has('usmHostAllocations');
  if (device.has('nativeAssert') || (seesHost && !(source.usesAssert && canMap))) {
    return new HostChannel(queue, source);
  }
  device.require('enqueueMemBufferMap', 'report faults');
  return new MappedChannel(queue, source, source.usesAssert ? copierOf(device) : undefined);
}

class HostChannel implements FaultChannel {
  private record?: HostRecord;

  constructor(
    private readonly queue: Placement,
    private readonly source: FaultSource,
  ) {}

  open(): MemoryArgument {
    const { memory, offset } = (this.record = this.queue.device.faultRecords.takeOnHost());
    return { kind: 'memory', memory, offset };
  }

  read(): Fault | undefined {
    return this.source.read(this.record!.fields);
  }

  close(): void {
    if (this.record) this.queue.device.faultRecords.giveBack(this.record);
  }
}

class MappedChannel implements FaultChannel {
  readonly prerequisite?: Command;
  private record?: DeviceRecord;
  private mapped?: { memory: MemoryHandle; bytes: Uint8Array };

  constructor(
    private readonly queue: Placement,
    private readonly source: FaultSource,
    private readonly copier?: Copier,
  ) {
    this.prerequisite = copier?.program.build;
  }

  open(waitList: EventHandle[], events: EventHandle[]): MemoryArgument {
    const { device, handle: queue } = this.queue;
    const { memory, clean } = (this.record = device.faultRecords.takeOnDevice());
    this.record.clean = false;
    if (!clean) {
      const zeros = { offset: 0, size: FAULT_RECORD_BYTES, pattern: new Uint8Array(4) };
      events.push(device.adapter.enqueueMemBufferFill({ queue, waitList, memory, ...zeros }));
    }
    return { kind: 'memory', memory, offset: 0 };
  }

  fetch(kernelEvent: EventHandle, epilogue: EventHandle[]): void {
    const { copier } = this;
    const { device, handle: queue } = this.queue;
    const record = this.record!;
    const memory = copier ? device.faultRecords.assertRecordOf(record) : record.memory;
    if (copier) {
      const copied = device.adapter.enqueueKernelLaunch({
        queue,
        waitList: [kernelEvent],
        kernel: copier.program.kernel(copier.entry),
        globalSize: [1, 1, 1],
        localSize: [1, 1, 1],
        args: copier.argumentsFor(record.memory, memory),
      });
      epilogue.push(copied);
    }
    const { event, bytes } = device.adapter.enqueueMemBufferMap!({
      queue,
      waitList: [epilogue.at(-1) ?? kernelEvent],
      memory,
      offset: 0,
      size: copier ? ASSERT_RECORD_BYTES : FAULT_RECORD_BYTES,
    });
    epilogue.push(event);
    this.mapped = { memory, bytes };
  }

  read(): Fault | undefined {
    const { bytes } = this.mapped!;
    const fault = this.copier ? this.readAssert(bytes) : this.source.read(copyOfFaultRecord(bytes));
    this.record!.clean = !fault;
    return fault;
  }

  close(): Work | void {
    const { record, mapped } = this;
    const { device } = this.queue;
    if (!mapped) return record && device.faultRecords.giveBack(record);
    return {
      device,
      start(waitList, events) {
        const queue = device.transferQueue;
        events.push(device.adapter.enqueueMemUnmap!({ queue, waitList, ...mapped }));
      },
      // A record that may still be mapped is not used again.
      conclude: (failed) => void (failed || device.faultRecords.giveBack(record!)),
    };
  }

  private readAssert(bytes: Uint8Array): Fault | undefined {
    const record = readAssertRecord(bytes);
    if (record.flag === 0) return undefined;
    if (record.flag !== 2) {
      throw new SyclError(
        'invalid',
        'An assert failed, but the device left its record unfinished.',
      );
    }
    const fromCopier =
      record.expression === '' ? this.source.read(faultRecordIn(bytes)) : undefined;
    const assertion = { function: record.function, expression: record.expression };
    return fromCopier ?? failedAssert(record, assertion);
  }
}
