/**
 * What vector extensions cannot spell. Each has a portable loop over lanes, which compilers turn
 * into instructions for 128-bit vectors such as NEON's. For AVX2 and AVX-512 there is one line of
 * assembly: it serves every width and both compilers, and spares parsing <immintrin.h>.
 */
import type { Type } from '../../ir/nodes';

const ROUNDINGS = {
  nearest: [8, 'rint'],
  down: [9, 'floor'],
  up: [10, 'ceil'],
  towardZero: [11, 'trunc'],
} as const;

export const PRIMITIVES = [
  'root',
  'inverseRoot',
  'fuse',
  'nearest',
  'down',
  'up',
  'towardZero',
] as const;
export type Primitive = (typeof PRIMITIVES)[number];

export const EACH_ACTIVE_LANE = 'for (int l = 0; l < LANES; l++) if (m[l])';

/** One copy of a loop over lanes is enough. */
export const OUT_OF_LINE = 'static __attribute__((noinline))';

export function isWide(type: Type): boolean {
  return type.endsWith('64');
}

/** The vector of signed integers with the same size. */
export function bitsOf(type: Type): string {
  return type === 'bool' ? 'v_bool' : isWide(type) ? 'v_i64' : 'v_i32';
}

export function byProcessor(avx512: string, avx2: string, portable: string): string {
  const first =
    avx512 === avx2 ? ['#if VECTOR_BYTES > 16', avx2] : ['#if VECTOR_BYTES == 64', avx512];
  const second = avx2 === avx512 || avx2 === portable ? [] : ['#elif VECTOR_BYTES == 32', avx2];
  return [...first, ...second, '#else', portable, '#endif'].join('\n');
}

/** The parameters and body of the function. Only x86 has `fuse` for f64. */
export function floatPrimitive(name: Primitive, type: Type): string {
  const [V, packed, f] = type === 'f32' ? ['v_f32', 'ps', 'f'] : ['v_f64', 'pd', ''];
  const unary = (instruction: string): string =>
    `__asm__("${instruction} %1, %0" : "=v"(r) : "v"(a));`;
  const each = (value: string): string => `for (int l = 0; l < LANES; l++) r[l] = ${value};`;
  const define = (avx512: string, avx2: string, portable: string, more = ''): string =>
    `(${V} a${more}) {\n${V} r = {0};\n${byProcessor(avx512, avx2, portable)}\nreturn r;\n}`;
  switch (name) {
    case 'fuse': {
      const fused = `r = c;\n__asm__("vfmadd231${packed} %2, %1, %0" : "+v"(r) : "v"(a), "v"(b));`;
      return define(fused, fused, each('FUSE(a[l], b[l], c[l])'), `, ${V} b, ${V} c`);
    }
    case 'root':
      return define(unary(`vsqrt${packed}`), unary(`vsqrt${packed}`), each(`sqrt${f}(a[l])`));
    case 'inverseRoot': {
      // One step of Newton's method, which would spoil the estimates for zero and infinity.
      const refine = [
        'v_f32 error = lanes_fuse_f32(a * r, r, lanes_splat_f32(-1));',
        'r = lanes_pick_f32((v_i32)(error < 1), lanes_fuse_f32(r * -0.5f, error, r), r);',
      ].join('\n');
      const [avx512, avx2] = ['vrsqrt14ps', 'vrsqrtps'].map((each) => `${unary(each)}\n${refine}`);
      return define(avx512, avx2, each('1 / sqrtf(a[l])'));
    }
    default: {
      const [mode, scalar] = ROUNDINGS[name];
      const [avx512, avx2] = ['vrndscale', 'vround'].map((each) =>
        unary(`${each}${packed} $${mode},`),
      );
      return define(avx512, avx2, each(`${scalar}${f}(a[l])`));
    }
  }
}

/** Bit l of the result says whether lane l is on. */
export function maskBits(wide: boolean): string {
  return byProcessor(
    `unsigned short bits;\n__asm__("vpmov${wide ? 'q' : 'd'}2m %1, %0" : "=k"(bits) : "v"(m));`,
    `unsigned bits;\n__asm__("vmovmskp${wide ? 'd' : 's'} %1, %0" : "=r"(bits) : "x"(m));`,
    'unsigned bits = 0;\nfor (int l = 0; l < LANES; l++) bits |= m[l] & 1 << l;',
  );
}

export const ANY_LANE = byProcessor(
  'return lanes_bits(m) != 0;',
  'return lanes_bits(m) != 0;',
  'typedef long long halves __attribute__((vector_size(16)));\nreturn (((halves)m)[0] | ((halves)m)[1]) != 0;',
);
