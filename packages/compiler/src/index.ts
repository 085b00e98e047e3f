export type { ArrayAccess } from './analysis/access';
export { MAX_SIZE_BUILT_AHEAD, type ArgumentType } from './argument-types';
export { ARRAY_VIEW, arrayViewOf, type ArrayView } from './capture/array-view';
export { capturedValues } from './capture/captured-values';
export type { AnyFunction } from './capture/inspector';
export { locate } from './capture/locate';
export * from './checks';
export * from './chunks';
export { fastestFirst } from './emit/gpu-mapping';
export type { KernelFacts } from './explanation';
export {
  failedAssert,
  FAULT_RECORD_LENGTH,
  isAssertion,
  readFault,
  type Fault,
} from './fault-record';
export { ownElements } from './fusion/element-wise';
export { compiledAlike, fuse, type Stage } from './fusion/fuse';
export type { Aliasing, Geometry, Image, Parameter, Target } from './image';
export { product } from './ir/build';
export {
  elementOfArray,
  elementOfConstructor,
  ELEMENTS,
  type Element,
  type NumberArray,
  type TypedArray,
  type TypedArrayConstructor,
} from './ir/elements';
export type { MachineType, Precision, Shape, Variable } from './ir/nodes';
export {
  BoundKernel,
  KernelCompiler,
  KernelName,
  type AheadRequest,
  type KernelRequest,
} from './kernel-compiler';
export { isOnHost } from './kernel-library/on-host';
export {
  geometryOf,
  linkageOf,
  segmentsOf,
  valueFrom,
  type Linkage,
  type Segments,
} from './linkage';
export { LOG_BYTES, readLog } from './log-buffer';
export { REDUCTION_OPERATORS, type ReductionOperator } from './lower/combiners';
export type { ReductionRequest } from './lower/reductions';
export { CompileError } from './refusal';
export { SpecializationConstant } from './specialization';
export type { Scalar } from './template';
