/**
 * The C functions that move the vector `a` to or from the array `p`: at consecutive positions, or at
 * the positions `at`, which are 64 bits wide if they are far. A lane that is off touches no memory.
 */
import type { Element } from '../../ir/elements';
import { storageType, type Dialect } from '../c-dialect';
import { maskAs } from './conversions';
import { byProcessor, EACH_ACTIVE_LANE, OUT_OF_LINE } from './primitives';

export const ACCESS = /^((load|store)(All)?|(gather|scatter)(Far)?)$/;

export function defineAccess(action: string, element: Element, dialect: Dialect): string {
  const name = `lanes_${action}_${element.name}`;
  const V = `v_${element.type}`;
  const reads = /^(load|gather)/.test(action);
  const scattered = /^(gather|scatter)/.test(action);
  const masked = !action.endsWith('All');
  const parameters = Object.entries({
    p: `${reads ? 'const ' : ''}${storageType(dialect, element)} *`,
    at: scattered && `v_${action.endsWith('Far') ? 'i64' : 'i32'} `,
    a: !reads && `${V} `,
    m: masked && 'v_bool ',
  }).filter(([, type]) => type);
  const define = (qualifiers: string, name: string, body: string): string =>
    [
      `${qualifiers} ${reads ? V : 'void'} ${name}(${parameters.map(([id, type]) => type + id).join(', ')}) {`,
      ...(reads ? [`${V} a = {0};`, body, 'return a;'] : [body]),
      '}',
    ].join('\n');
  if (!masked) return define('static inline', name, reads ? loadAll(element) : storeAll(element));

  const place = scattered ? 'p[at[l]]' : 'p[l]';
  const loop = `${EACH_ACTIVE_LANE} ${reads ? `a[l] = ${place}` : `${place} = a[l]`};`;
  const byLane = `return ${name}ByLane(${parameters.map(([id]) => id).join(', ')});`;
  const body = MASKED[action]?.(element, byLane) ?? byLane;
  return `${define(OUT_OF_LINE, `${name}ByLane`, loop)}\n${define('static inline', name, body)}`;
}

const K_MASK = '(unsigned short)lanes_bits(m)';

function memory({ name }: Element): string {
  return `*(u_${name} *)p`;
}

/** The x86 instructions that load and store, widening and narrowing where elements are short. */
function moves({ bytes, limits }: Element): { load: string; store: string; avx2Masked: string } {
  const [packed, size] = [bytes === 8 ? 'pd' : 'ps', bytes === 1 ? 'b' : 'w'];
  const avx2Masked = `vmaskmov${packed}`;
  if (bytes >= 4) return { load: `vmovu${packed}`, store: `vmovu${packed}`, avx2Masked };
  return {
    load: `vpmov${limits![0] < 0 ? 's' : 'z'}x${size}d`,
    store: `vpmovd${size}`,
    avx2Masked,
  };
}

/** gcc converts lane by lane unless each step only doubles or halves the width. */
function inSteps(value: string, { bytes }: Element, type: string): string {
  return `lanes_convert(${bytes === 1 ? `lanes_convert(${value}, u_i16)` : value}, ${type})`;
}

function loadAll(element: Element): string {
  const portable = `a = ${inSteps(memory(element), element, `v_${element.type}`)};`;
  const assembly = `__asm__("${moves(element).load} %1, %0" : "=v"(a) : "m"(${memory(element)}));`;
  return element.bytes >= 4 ? portable : byProcessor(assembly, assembly, portable);
}

function storeAll(element: Element): string {
  const portable = `${memory(element)} = ${inSteps('a', element, `u_${element.name}`)};`;
  const assembly = `__asm__("${moves(element).store} %1, %0" : "=m"(${memory(element)}) : "v"(a));`;
  return element.bytes >= 4 ? portable : byProcessor(assembly, portable, portable);
}

/** Clamped and wrapped indices are consecutive nearly everywhere. */
function ifConsecutive(access: string): string {
  return `if (!lanes_any(m & lanes_mask(at != lanes_from_i32(at[0])))) return ${access};\n`;
}

const MASKED: Partial<Record<string, (element: Element, byLane: string) => string>> = {
  load(element, byLane) {
    const { load, avx2Masked } = moves(element);
    const from = `"m"(${memory(element)})`;
    const portable = `if (!lanes_any(~m)) return lanes_loadAll_${element.name}(p);\n${byLane}`;
    const avx2 = `__asm__("${avx2Masked} %1, %2, %0" : "=x"(a) : ${from}, "x"(${maskAs('m', element.type)}));`;
    return byProcessor(
      `__asm__("${load} %1, %0%{%2%}%{z%}" : "=v"(a) : ${from}, "Yk"(${K_MASK}));`,
      element.bytes >= 4 ? avx2 : portable,
      portable,
    );
  },

  store(element, byLane) {
    const { store, avx2Masked } = moves(element);
    const to = `"+m"(${memory(element)})`;
    // AVX2's masked store is slow on many AMD processors.
    const whole = `if (!lanes_any(~m)) return lanes_storeAll_${element.name}(p, a);\n`;
    const avx2 = `__asm__("${avx2Masked} %1, %2, %0" : ${to} : "x"(a), "x"(${maskAs('m', element.type)}));`;
    return byProcessor(
      `__asm__("${store} %1, %0%{%2%}" : ${to} : "v"(a), "Yk"(${K_MASK}));`,
      whole + (element.bytes >= 4 ? avx2 : byLane),
      whole + byLane,
    );
  },

  gather({ name, bytes, type }, byLane) {
    const shortcut = ifConsecutive(`lanes_load_${name}(p + at[0], m)`);
    if (bytes < 4) return shortcut + byLane;
    const gather = (mask: string, operands: string, constraint: string): string =>
      `__auto_type left = ${mask};\n__asm__ volatile("vpgatherd${bytes === 8 ? 'q' : 'd'} ${operands}" : "+&v"(a), "+&${constraint}"(left) : "r"(p), "v"(at) : "memory");`;
    const avx512 = gather(K_MASK, `(%2,%3,${bytes}), %0%{%1%}`, 'Yk');
    return (
      shortcut +
      byProcessor(avx512, gather(maskAs('m', type), `%1, (%2,%3,${bytes}), %0`, 'x'), byLane)
    );
  },

  scatter: ({ name }, byLane) => ifConsecutive(`lanes_store_${name}(p + at[0], a, m)`) + byLane,
};
