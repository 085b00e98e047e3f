// Everything here is public: `tsycl` exports it as it stands.
export { f32, f64, i32, u32 } from './casts';
export { assert } from './assert';
export { atomic } from './atomic';
export * from './collectives';
export * from './element-types';
export * from './random';
export * from './vectors';
