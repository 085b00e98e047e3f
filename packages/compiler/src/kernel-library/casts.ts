// Functions that kernels call. The compiler knows them by identity; these bodies are what they do
// in plain JavaScript.

/** Rounds to the nearest f32. */
export function f32(x: number): number {
  return Math.fround(x);
}

/** Makes the arithmetic that uses the result f64, also in an f32 kernel. */
export function f64(x: number): number {
  return x;
}

/** Converts as a store to an Int32Array does. */
export function i32(x: number): number {
  return x | 0;
}

/** Converts as a store to a Uint32Array does. */
export function u32(x: number): number {
  return x >>> 0;
}
