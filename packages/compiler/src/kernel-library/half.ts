/** Conversions for IEEE binary16. Kernels inline them, and every step is exact in f32 too. */
export const HALF = {
  /** Rounds to nearest, ties to even. */
  encode: (x: number): number => {
    const size = Math.abs(x);
    const sign = x < 0 || 1 / x < 0 ? 0x8000 : 0;
    if (!(size < 65520)) return size > 0 ? sign | 0x7c00 : 0x7e00;
    const exponent = Math.max(32 - Math.clz32(size * 2 ** 14), 1);
    const steps = size * 2 ** -5 * (1 << (30 - exponent));
    const below = steps | 0;
    const rest = steps - below;
    const up = rest > 0.5 ? 1 : rest === 0.5 ? below & 1 : 0;
    return sign | (((exponent - 1) << 10) + below + up);
  },

  decode: (bits: number): number => {
    const exponent = (bits >> 10) & 31;
    const fraction = bits & 1023;
    const steps = exponent > 0 ? fraction + 1024 : fraction;
    const finite = steps * 2 ** -24 * (1 << Math.max(exponent - 1, 0));
    const size = exponent < 31 ? finite : fraction > 0 ? NaN : Infinity;
    return bits & 0x8000 ? -size : size;
  },
};
