/** Checks of arguments that go by position, against what is known of the parameters. */
import { inspect } from 'node:util';
import { arrayViewOf, product, type ArgumentType, type ArrayView } from '@tsycl/compiler';
import {
  VALUE_SIZES,
  type KernelInfo,
  type ParameterInfo,
  type ValueArgument,
  type ValueType,
} from '@tsycl/ur';
import { SyclError } from '../errors';

const POINTER_BYTES = 8;

/** A number with the type that a foreign kernel takes it as. */
export class TypedScalar {
  constructor(
    readonly type: ValueType,
    readonly value: number | bigint,
  ) {}
}

export type ForeignArgument =
  | ValueArgument
  | { readonly kind: 'local'; readonly value: number }
  | {
      readonly kind: 'array';
      readonly array: object;
      readonly name: string;
      readonly readOnly: boolean;
    };

/** The value as that type holds it, or undefined if it is not one of the type's. */
export function asType(type: ValueType, value: unknown): number | bigint | undefined {
  if (type[0] === 'f') {
    if (typeof value !== 'number') return undefined;
    return type === 'f32' ? Math.fround(value) : value;
  }
  if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return undefined;
  const [bits, whole] = [VALUE_SIZES[type] * 8, BigInt(value as number)];
  if ((type[0] === 'i' ? BigInt.asIntN(bits, whole) : BigInt.asUintN(bits, whole)) !== whole)
    return undefined;
  return bits === 64 ? whole : Number(whole);
}

/** The arguments as a kernel with this `args` option gets them. */
export function fitSignature(
  kernel: string,
  signature: readonly ArgumentType[],
  args: readonly unknown[],
): unknown[] {
  checkCount(kernel, signature.length, args.length);
  return signature.map((type, k) => {
    const given = args[k];
    const refuse = (wanted: string): never => mismatch(`Argument ${k} of ${kernel}`, wanted, given);
    if (type.kind === 'scalar')
      return valueOf(type.type, given) ?? refuse(`a value of type ${type.type}`);
    const view = arrayViewOf(given);
    const fits = view?.space === type.kind && view.element.name === type.element;
    if (type.kind === 'local') {
      if (fits && String(view.extents) === String(type.extents)) return given;
      return refuse(`a local accessor of ${type.element} with the range [${type.extents}]`);
    }
    if (fits && view.extents.length === type.dimensions) return given;
    return refuse(`a ${type.dimensions}-dimensional array of ${type.element}`);
  });
}

export function fitParameters(
  kernel: string,
  { parameters, dynamicLocalMemory }: KernelInfo,
  args: readonly unknown[],
): ForeignArgument[] {
  const isExtra = (given: unknown): boolean =>
    !!dynamicLocalMemory && arrayViewOf(given)?.space === 'local';
  const extras = args.filter(isExtra).length;
  if (extras > 1) {
    throw new SyclError(
      'kernel_argument',
      `${kernel} has one block of dynamic local memory, so it takes one local accessor at most.`,
    );
  }
  if (parameters) checkCount(kernel, parameters.length, args.length - extras);
  let next = 0;
  return args.map((given, k) => {
    const parameter = (!isExtra(given) && parameters?.[next++]) || {};
    const name = `Argument ${k}${parameter.name ? ` (${parameter.name})` : ''} of ${kernel}`;
    const view = arrayViewOf(given);
    if (!view) return scalarFor(parameter, given, name);
    if (!takesArray(parameter, view)) mismatch(name, describeParameter(parameter), given);
    if (view.space === 'local')
      return { kind: 'local', value: product(view.extents) * view.element.bytes };
    const readOnly = parameter.readOnly === true;
    return { kind: 'array', array: given as object, name: `argument ${k}`, readOnly };
  });
}

function scalarFor(parameter: ParameterInfo, given: unknown, name: string): ValueArgument {
  const refuse = (): never => mismatch(name, describeParameter(parameter), given);
  if ((parameter.kind ?? 'value') !== 'value') refuse();
  const type = parameter.type ?? (given instanceof TypedScalar ? given.type : undefined);
  if (!type && (typeof given === 'number' || typeof given === 'bigint')) {
    throw new SyclError(
      'kernel_argument',
      `${name} has a type that the driver does not tell. Pass sycl.scalar(type, ${given}), with the type that the kernel declares, such as 'i32' or 'f32'.`,
    );
  }
  if (!type || (parameter.size ?? VALUE_SIZES[type]) !== VALUE_SIZES[type]) return refuse();
  return { kind: 'value', type, value: valueOf(type, given) ?? refuse() };
}

function valueOf(type: ValueType, given: unknown): number | bigint | undefined {
  if (!(given instanceof TypedScalar)) return asType(type, given);
  return sameRepresentation(type, given.type) ? asType(type, given.value) : undefined;
}

function takesArray({ kind, type, size }: ParameterInfo, { space, element }: ArrayView): boolean {
  if (!kind) return size === undefined || size === POINTER_BYTES;
  if (kind !== (space === 'local' ? 'local' : 'memory')) return false;
  // A pointer to bytes may point at anything, as in C.
  if (!type || VALUE_SIZES[type] === 1 || !Object.hasOwn(VALUE_SIZES, element.name)) {
    return !type || VALUE_SIZES[type] === 1 || VALUE_SIZES[type] <= element.bytes;
  }
  return sameRepresentation(type, element.name as ValueType);
}

/** Integers of one width differ only in how they are read. */
function sameRepresentation(a: ValueType, b: ValueType): boolean {
  return VALUE_SIZES[a] === VALUE_SIZES[b] && (a[0] === 'f') === (b[0] === 'f');
}

function describeParameter({ kind, type, size }: ParameterInfo): string {
  const of = type ? ` of ${type}` : '';
  if (kind === 'opaque')
    return 'an image, a sampler, or a vector or struct by value, which tsycl cannot pass';
  if (kind === 'memory') return `an array${of}`;
  if (kind === 'local') return `a local accessor${of}`;
  if (type) return `a value of type ${type}`;
  if (kind === 'value') return size ? `a value of ${size} bytes` : 'a sycl.scalar()';
  return size ? `something of ${size} bytes` : 'an array, a local accessor or a sycl.scalar()';
}

function checkCount(kernel: string, wanted: number, given: number): void {
  if (wanted === given) return;
  const count = `${wanted} argument${wanted === 1 ? '' : 's'}`;
  throw new SyclError('kernel_argument', `${kernel} takes ${count}, not ${given}.`);
}

function mismatch(name: string, wanted: string, given: unknown): never {
  const view = arrayViewOf(given);
  const actual = view
    ? `${view.space === 'local' ? 'a local accessor' : 'an array'} of ${view.element.name} with the range [${view.extents}]`
    : given instanceof TypedScalar
      ? `the ${given.type} ${given.value}`
      : inspect(given, { depth: 0, maxArrayLength: 4, maxStringLength: 40 });
  throw new SyclError('kernel_argument', `${name} must be ${wanted}, not ${actual}.`);
}
