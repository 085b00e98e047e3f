export type { ScanOperator } from './arithmetic';
export { copyIf, type Predicate } from './copy-if';
export { histogram, type Binning } from './histogram';
export { matmul, type MatrixSizes } from './matmul';
export {
  reduce,
  transformReduce,
  type CombinerOptions,
  type ReduceIntoOptions,
  type ReduceOptions,
  type Transform,
} from './reduce';
export { exclusiveScan, inclusiveScan, type ScanOptions } from './scan';
export { sort, sortPairs } from './sort';
