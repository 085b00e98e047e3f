import { SpecializationConstant, type Scalar } from '@tsycl/compiler';
import { ensure, show } from './checks';

/** Makes a constant that kernels read as `.value`, and that command groups and bundles set. */
export function specializationConstant(defaultValue: number): SpecializationConstant<number>;
export function specializationConstant(defaultValue: boolean): SpecializationConstant<boolean>;
export function specializationConstant(defaultValue: bigint): SpecializationConstant<bigint>;
export function specializationConstant(defaultValue: Scalar): SpecializationConstant {
  ensure(
    ['number', 'boolean', 'bigint'].includes(typeof defaultValue),
    () =>
      `A specialization constant is a number, a boolean or a BigInt, not ${show(defaultValue)}.`,
  );
  return new SpecializationConstant(defaultValue);
}

/** The values that a command group or a bundle has set. */
export class Constants extends Map<SpecializationConstant, Scalar> {
  assign(constant: SpecializationConstant, value: Scalar): void {
    const type = typeof this.valueOrDefault(constant);
    ensure(
      typeof value === type,
      () => `This specialization constant is a ${type}, and ${show(value)} is not.`,
    );
    this.set(constant, value);
  }

  valueOrDefault<T extends Scalar>(constant: SpecializationConstant<T>): T {
    ensure(
      constant instanceof SpecializationConstant,
      () => `Expected what specializationConstant() returns, not ${show(constant)}.`,
    );
    return (this.get(constant) as T | undefined) ?? constant.value;
  }
}
