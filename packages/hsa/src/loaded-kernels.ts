/** The kernargs of a kernel from a code object, and how they reach its launch. */
import { ELEMENTS, type Linkage } from '@tsycl/compiler';
import { planNativeLaunch, TypedScalar, type NativeKernel } from '@tsycl/runtime';
import type { ParameterInfo, ValueType } from '@tsycl/ur';
import { looksLikeAddress } from './address-space';
import { localArray, type DispatchArguments } from './dispatch-arguments';
import type { FieldDeclaration } from './kernargs';
import type { KernelCode } from './kernel-objects';
import { check, Status } from './status';

/** Gives one of the launch's arguments. */
type Reader = (args: DispatchArguments) => unknown;

const UNSIGNED: Record<number, ValueType | undefined> = { 1: 'u8', 2: 'u16', 4: 'u32', 8: 'u64' };

export function codeOf(kernel: NativeKernel): KernelCode {
  const { name, facts, groupInfo } = kernel;
  const fields: FieldDeclaration[] = [];
  const read = facts.linkage ? generated(facts.linkage, fields) : foreign(kernel, fields);
  return {
    name,
    fields,
    groupSegmentSize: groupInfo?.localMemSize,
    privateSegmentSize: groupInfo?.privateMemSize,
    maxWorkGroupSize: facts.linkage ? undefined : groupInfo?.maxWorkGroupSize,
    shape: facts.linkage?.shape,
    plan: (args, range, shape, queue) =>
      planNativeLaunch(kernel, { args: read(args), range, shape }, [], queue),
  };
}

/** Adds the fields of a TypeScript kernel, which follow its option `args`. */
function generated({ signature, names }: Linkage, fields: FieldDeclaration[]) {
  const readers = signature.map((type, k): Reader => {
    const name = names[k] || `argument ${k}`;
    const field = fields.length;
    if (type.kind === 'local') return () => localArray(ELEMENTS[type.element], type.extents);
    if (type.kind === 'scalar') {
      fields.push({ name, kind: 'value', type: type.type });
      return ({ values }) => values[field];
    }
    fields.push({ name, kind: 'address', type: 'u64' });
    for (let d = 1; d < type.dimensions; d++)
      fields.push({ name: `${name}${'[0]'.repeat(d)}.length`, kind: 'value', type: 'u32' });
    return (args) => {
      const innerExtents = args.values.slice(field + 1, field + type.dimensions) as number[];
      return args.arrayAt(field, ELEMENTS[type.element], innerExtents);
    };
  });
  return (args: DispatchArguments): unknown[] => readers.map((read) => read(args));
}

/** Adds the fields of OpenCL C or CUDA C++: one for each parameter. */
function foreign(kernel: NativeKernel, fields: FieldDeclaration[]) {
  const { parameters, dynamicLocalMemory } = kernel.info;
  check(
    parameters,
    Status.INVALID_CODE_OBJECT,
    `The driver does not tell the parameters of ${kernel.name}. Build it from source and save it as a bundle.`,
  );
  fields.push(...parameters.map((parameter, k) => foreignField(kernel.name, parameter, k)));
  const ownGroupBytes = kernel.groupInfo?.localMemSize ?? 0;
  return (args: DispatchArguments): unknown[] => {
    const { values, groupSegmentSize } = args;
    const groupOffsets = values.filter((_, k) => fields[k].kind === 'groupOffset') as number[];
    const given = parameters.map(({ kind, type }, k) => {
      const [value, element] = [values[k], ELEMENTS[type ?? 'u8']];
      if (kind === 'local') {
        const bytes = groupBytesAt(value as number, groupOffsets, groupSegmentSize);
        return localArray(element, [Math.ceil(bytes / element.bytes)]);
      }
      // A binary may tell only that a parameter has eight bytes.
      const guessed = !kind && !type && typeof value === 'bigint' && looksLikeAddress(value);
      if (kind === 'memory' || guessed) return args.arrayAt(k, element);
      return new TypedScalar(fields[k].type, value);
    });
    const dynamicBytes = dynamicLocalMemory ? groupSegmentSize - ownGroupBytes : 0;
    return dynamicBytes > 0 ? [...given, localArray(ELEMENTS.u8, [dynamicBytes])] : given;
  };
}

function foreignField(kernel: string, parameter: ParameterInfo, k: number): FieldDeclaration {
  const { name = `argument ${k}`, kind, size = 0 } = parameter;
  if (kind === 'memory') return { name, kind: 'address', type: 'u64' };
  if (kind === 'local') return { name, kind: 'groupOffset', type: 'u32' };
  const type = parameter.type ?? UNSIGNED[size];
  check(
    type,
    Status.INVALID_CODE_OBJECT,
    `A kernarg is an address or a scalar of a known size, and ${name} of ${kernel} is neither.`,
  );
  return { name, kind: 'value', type };
}

/** A `__local` pointer has the bytes up to the next one. */
function groupBytesAt(offset: number, offsets: readonly number[], segmentSize: number): number {
  check(
    offset < segmentSize && offsets.indexOf(offset) === offsets.lastIndexOf(offset),
    Status.INVALID_ALLOCATION,
    `The group offsets [${offsets}] must differ, and lie in the group segment of ${segmentSize} bytes.`,
  );
  return Math.min(segmentSize, ...offsets.filter((other) => other > offset)) - offset;
}
