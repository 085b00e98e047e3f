/** The types of kernel arguments, where the user states them. */
import type { ArgumentType, TypedArrayConstructor } from '@tsycl/compiler';
import { asType, TypedScalar } from '@tsycl/runtime';
import { VALUE_SIZES, type ValueType } from '@tsycl/ur';
import { elementOfType, ensure, show } from './checks';
import { toSizes, type Dimensions, type Range } from './range';

/** The machine type of a kernel's scalar argument. The 64-bit integers are BigInts. */
export type ScalarType = ValueType;

/** A scalar, an array of one dimension or of several, or a local accessor. */
export type ArgumentDeclaration =
  | ScalarType
  | TypedArrayConstructor
  | readonly [type: TypedArrayConstructor, dimensions: Dimensions]
  | { readonly local: TypedArrayConstructor; readonly range: Range };

/** Gives a number the type that a foreign kernel takes it as, where the driver does not tell. */
export function scalar(type: ScalarType, value: number | bigint): TypedScalar {
  checkScalarType(type);
  const converted = asType(type, value);
  ensure(
    converted !== undefined,
    () => `${show(value)} is not a value of type ${type}.`,
    'kernel_argument',
  );
  return new TypedScalar(type, converted);
}

export function toSignature(declarations: readonly ArgumentDeclaration[]): ArgumentType[] {
  ensure(
    Array.isArray(declarations),
    () => `The option args must be a list of types, not ${show(declarations)}.`,
  );
  return Array.from(declarations, (declared: ArgumentDeclaration): ArgumentType => {
    if (typeof declared === 'string') return { kind: 'scalar', type: checkScalarType(declared) };
    if (typeof declared === 'object' && declared !== null && 'local' in declared) {
      const extents = toSizes(declared.range, "A local accessor's range");
      return { kind: 'local', element: elementOfType(declared.local).name, extents };
    }
    const [type, dimensions] = Array.isArray(declared) ? declared : [declared, 1];
    ensure(
      [1, 2, 3].includes(dimensions),
      () => `An array has 1, 2 or 3 dimensions, not ${show(dimensions)}.`,
    );
    return { kind: 'global', element: elementOfType(type).name, dimensions };
  });
}

function checkScalarType(type: ScalarType): ScalarType {
  ensure(
    Object.hasOwn(VALUE_SIZES, type),
    () => `${show(type)} is not one of the scalar types ${Object.keys(VALUE_SIZES).join(', ')}.`,
  );
  return type;
}
