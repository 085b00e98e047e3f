/**
 * The service kernel that turns a fault record into an assert record, for a device without the
 * `nativeAssert` aspect. Generated code has no strings, so it leaves the texts empty and puts the
 * fault record in the room after the first. The host looks the texts up from there.
 */
import { FAULT_RECORD_LENGTH, KernelName, type AnyFunction } from '@tsycl/compiler';
import { ASSERT_RECORD_BYTES, type KernelArgument, type MemoryHandle } from '@tsycl/ur';
import type { Program } from '../cache/programs';
import { inputArgument } from '../commands/launch-arguments';
import type { Device } from '../devices/device';
import { FAULT_RECORD_BYTES } from './fault-records';

/** In 32-bit words. */
const FAULT_RECORD_AT = 2;

const NAME = new KernelName('AssertInfoCopier');

function copy(fault: Int32Array, record: Int32Array, at: number): void {
  for (let k = 0; k < record.length; k++) record[k] = 0;
  for (let k = 0; k < fault.length; k++) record[at + k] = fault[k];
  if (fault[0] !== 0) record[0] = 2;
}

export interface Copier {
  readonly program: Program;
  readonly entry: string;
  argumentsFor(fault: MemoryHandle, record: MemoryHandle): KernelArgument[];
}

export function copierOf(device: Device): Copier {
  const words = [FAULT_RECORD_BYTES, ASSERT_RECORD_BYTES].map((size) => new Int32Array(size / 4));
  const kernel = device.compiler.bind({
    fn: copy as AnyFunction,
    name: NAME,
    args: [...words, FAULT_RECORD_AT],
    reductions: [],
    shape: { dimensions: 0 },
    range: [],
    scalarId: false,
    boundsChecks: false,
    asserts: false,
  });
  const { image } = kernel.compile('none');
  return {
    program: device.programs.get(image),
    entry: image.entry,
    argumentsFor: (fault, record) =>
      image.parameters.map((parameter): KernelArgument => {
        if (parameter.kind === 'input') return inputArgument(parameter.variable, kernel);
        if (parameter.kind !== 'array') throw new Error(`The copier takes no ${parameter.kind}.`);
        return { kind: 'memory', memory: parameter.written ? record : fault, offset: 0 };
      }),
  };
}

/** A copy of the fault record that the copier left in an assert record. */
export function faultRecordIn(assertRecord: Uint8Array): Float64Array {
  return copyOfFaultRecord(assertRecord.subarray(FAULT_RECORD_AT * 4));
}

export function copyOfFaultRecord(bytes: Uint8Array): Float64Array {
  const fields = new Float64Array(FAULT_RECORD_LENGTH);
  new Uint8Array(fields.buffer).set(bytes.subarray(0, FAULT_RECORD_BYTES));
  return fields;
}
