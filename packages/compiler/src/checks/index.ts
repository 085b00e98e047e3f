export { excerpt, locate } from '../capture/locate';
export type { ArrayVariable, Span } from '../ir/nodes';
export { refuseChangedFreeVariables } from './free-variables';
export type {
  AccessKind,
  Instrumentation,
  InstrumentedImage,
  LaunchObserver,
  RoundingOperator,
} from './instrumentation';
export { withSourceMap } from './source-map';
