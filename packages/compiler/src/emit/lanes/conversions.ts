/** Conversions between vectors. gcc does those that change the width in halves, at thrice the cost. */
import type { Type } from '../../ir/nodes';
import { byProcessor, isWide } from './primitives';

const WIDTH_CHANGES: Partial<Record<string, string>> = {
  'i32 i64': 'vpmovsxdq',
  'u32 i64': 'vpmovzxdq',
  'i32 f64': 'vcvtdq2pd',
  'f32 f64': 'vcvtps2pd',
  'f64 f32': 'vcvtpd2ps',
  'f64 i32': 'vcvttpd2dq',
};

export function converted(value: string, from: Type, to: Type): string {
  const instruction = WIDTH_CHANGES[`${from} ${to}`];
  return instruction
    ? `lanes_resize("${instruction}", ${value}, v_${to})`
    : `lanes_convert(${value}, v_${to})`;
}

/** The mask for a comparison of vectors of this type. */
export function maskOf(comparison: string, type: Type): string {
  return isWide(type) || type === 'bool'
    ? `((v_bool)(${comparison}))`
    : `lanes_mask(${comparison})`;
}

/** A mask with lanes as wide as those of this type. */
export function maskAs(mask: string, type: Type): string {
  return isWide(type) || type === 'bool' ? mask : `lanes_mask32(${mask})`;
}

export function conversionMacros(wide: boolean): string[] {
  const resize = '#define lanes_resize(instruction, a, V)';
  const assembly = `${resize} ({ V resized; __asm__(instruction " %1, %0" : "=v"(resized) : "v"(a)); resized; })`;
  const narrow = (how: string): string => `#define lanes_mask32(m) ${how}`;
  const portable = narrow('lanes_convert(m, v_i32)');
  return [
    '#define lanes_convert __builtin_convertvector',
    ...(wide
      ? [
          byProcessor(assembly, assembly, `${resize} lanes_convert(a, V)`),
          `#define lanes_mask(test) ${converted('test', 'i32', 'i64')}`,
          byProcessor(narrow('lanes_resize("vpmovqd", m, v_i32)'), portable, portable),
        ]
      : ['#define lanes_mask(test) ((v_bool)(test))', narrow('(m)')]),
  ];
}
