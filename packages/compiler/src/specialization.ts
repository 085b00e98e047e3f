import { FrozenReader } from './capture/reader';
import type { Scalar } from './template';

export type ConstantValues = ReadonlyMap<SpecializationConstant, Scalar>;

/** Set while a kernel's captured values are being read. */
let binding: { values?: ConstantValues; read?: Map<SpecializationConstant, Scalar> } | undefined;

/** A value that a command group or a bundle chooses, and a named kernel is compiled for. */
export class SpecializationConstant<T extends Scalar = Scalar> {
  /** In a kernel, the value that was set for the launch. On the host, the default. */
  declare readonly value: T;

  constructor(defaultValue: T) {
    const get = (): Scalar => {
      const value = binding?.values?.get(this) ?? defaultValue;
      if (binding) (binding.read ??= new Map()).set(this, value);
      return value;
    };
    Object.freeze(Object.defineProperty(this, 'value', { get, enumerable: true }));
  }
}

/** Runs `action` with the constants at these values. It can ask which of them have been read. */
export function specialized<T>(
  values: ConstantValues | undefined,
  action: (read: () => ConstantValues | undefined) => T,
): T {
  const outer = binding;
  const own: typeof binding = (binding = { values });
  try {
    return action(() => own.read);
  } finally {
    binding = outer;
  }
}

/** Freezes a named kernel's free variables, except for the values of its constants. */
export class NamedKernelReader extends FrozenReader {
  override property(object: object, key: string): unknown {
    const live = object instanceof SpecializationConstant && key === 'value';
    return live ? object.value : super.property(object, key);
  }
}
