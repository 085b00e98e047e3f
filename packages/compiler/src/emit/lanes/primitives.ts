/**
 * What vector extensions cannot spell. Each has a portable loop over lanes, which compilers turn
 * into instructions for 128-bit vectors such as NEON's. For AVX2 and AVX-512 there is one line of
 * assembly: it serves every width and both compilers, and spares parsing <immintrin.h>.
 */
import type { Element } from '../../ir/elements';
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

export function isWide(type: Type): boolean {
  return type.endsWith('64');
}

/** The vector of signed integers with the same size. */
export function bitsOf(type: Type): string {
  return type === 'bool' ? 'v_bool' : isWide(type) ? 'v_i64' : 'v_i32';
}

function byProcessor(avx512: string, avx2: string, portable: string): string {
  const assembly =
    avx512 === avx2
      ? ['#if VECTOR_BYTES > 16', avx2]
      : ['#if VECTOR_BYTES == 64', avx512, '#elif VECTOR_BYTES == 32', avx2];
  return [...assembly, '#else', portable, '#endif'].join('\n');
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
        'r = lanes_select_f32(lanes_mask(error < 1), lanes_fuse_f32(r * -0.5f, error, r), r);',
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

export const ACCESSES = ['load', 'store', 'gather', 'scatter', 'gatherFar', 'scatterFar'] as const;
export type Access = (typeof ACCESSES)[number];

/**
 * Moves the vector `a` to or from the elements of `p` at consecutive positions, or at the positions
 * `at`, which are 64 bits wide if they are far. A lane that is off touches no memory.
 */
export function maskedAccess(
  access: Access,
  { bytes, type, name }: Element,
  byLane: string,
): string {
  const reads = access === 'gather';
  const [size, packed] = bytes === 8 ? ['q', 'pd'] : ['d', 'ps'];
  const [k, lanes] = ['(unsigned short)lanes_bits(m)', `lanes_convert(m, ${bitsOf(type)})`];
  const memory = `*(u_${name} *)p`;
  switch (access) {
    case 'load': {
      const portable = `if (!lanes_any(~m)) return lanes_loadAll_${name}(p);\n${byLane}`;
      if (bytes < 4) return portable;
      return byProcessor(
        `__asm__("vmovu${packed} %1, %0%{%2%}%{z%}" : "=v"(a) : "m"(${memory}), "Yk"(${k}));`,
        `__asm__("vmaskmov${packed} %1, %2, %0" : "=x"(a) : "m"(${memory}), "x"(${lanes}));`,
        portable,
      );
    }
    case 'store': {
      const whole = `if (!lanes_any(~m)) return lanes_storeAll_${name}(p, a);\n`;
      if (bytes < 4) return whole + byLane;
      return byProcessor(
        `__asm__("vmovu${packed} %1, %0%{%2%}" : "+m"(${memory}) : "v"(a), "Yk"(${k}));`,
        `${whole}__asm__("vmaskmov${packed} %1, %2, %0" : "+m"(${memory}) : "x"(a), "x"(${lanes}));`,
        whole + byLane,
      );
    }
    case 'gather':
    case 'scatter': {
      // Clamped and wrapped indices are consecutive nearly everywhere.
      const shortcut = `if (!lanes_any(m & lanes_mask(at != lanes_from_i32(at[0])))) return ${
        reads ? `lanes_load_${name}(p + at[0], m)` : `lanes_store_${name}(p + at[0], a, m)`
      };\n`;
      if (bytes < 4 || !reads) return shortcut + byLane;
      const gather = (mask: string, operands: string, constraint: string): string =>
        `${mask};\n__asm__ volatile("vpgatherd${size} ${operands}" : "+&v"(a), "+&${constraint}"(left) : "r"(p), "v"(at) : "memory");`;
      return (
        shortcut +
        byProcessor(
          gather(`unsigned short left = ${k}`, `(%2,%3,${bytes}), %0%{%1%}`, 'Yk'),
          gather(`${bitsOf(type)} left = ${lanes}`, `%1, (%2,%3,${bytes}), %0`, 'x'),
          byLane,
        )
      );
    }
    default:
      return byLane;
  }
}
