import type { BoundKernel, MachineType, Variable } from '@tsycl/compiler';
import type { KernelArgument, ValueArgument, ValueType } from '@tsycl/ur';
import type { Region } from '../memory/storage';

/** A kernel's argument as it is known at submission. Memory is found when the launch starts. */
export type LaunchArgument =
  | KernelArgument
  | { readonly kind: 'region'; readonly region: Region }
  | { readonly kind: 'scratch'; readonly bytes: number }
  | { readonly kind: 'faultRecord' }
  | { readonly kind: 'launchNumber' };

const VALUE_TYPES: Record<MachineType, ValueType> = {
  bool: 'i32',
  i32: 'i32',
  u32: 'u32',
  i64: 'i64',
  f32: 'f32',
  f64: 'f64',
  bigI64: 'i64',
  bigU64: 'u64',
};

export function valueArgument(type: MachineType, value: number | bigint | boolean): ValueArgument {
  return {
    kind: 'value',
    type: VALUE_TYPES[type],
    value: typeof value === 'boolean' ? Number(value) : value,
  };
}

export function inputArgument(variable: Variable, kernel: BoundKernel): ValueArgument {
  return valueArgument(variable.type as MachineType, kernel.valueOf(variable.input!));
}
