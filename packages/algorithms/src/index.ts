export type { ScanOperator } from './arithmetic';
export { copyIf } from './copy-if';
export { histogram } from './histogram';
export { matmul, type MatrixSizes } from './matmul';
export { reduce, transformReduce, type ReduceIntoOptions, type ReduceOptions } from './reduce';
export { exclusiveScan, inclusiveScan, type ScanOptions } from './scan';
export { sort, sortPairs } from './sort';
