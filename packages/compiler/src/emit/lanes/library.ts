/**
 * The C types and functions that vector code is written in. The source does not name a vector
 * width: the preprocessor takes it from the processor, so that the kernel's widest type fills one
 * register. A mask, `v_bool`, has that type's width, with all bits set in each lane that is on.
 */
import { constant, operation } from '../../ir/build';
import { ELEMENTS, type Element } from '../../ir/elements';
import type { MachineType, Operation, Operator } from '../../ir/nodes';
import { storageType, type Dialect } from '../c-dialect';
import { ACCESS, defineAccess } from './accesses';
import { conversionMacros, maskAs } from './conversions';
import { vectorBody } from './operations';
import {
  ANY_LANE,
  bitsOf,
  EACH_ACTIVE_LANE,
  floatPrimitive,
  maskBits,
  OUT_OF_LINE,
  PRIMITIVES,
  type Primitive,
} from './primitives';

export const MAX_LANES = 16;
/** Half of this many 32-bit lanes would not fill an x86 register. */
export const MIN_LANES = 4;

/** No name from the user's source matches, because those end in `_` and a number. */
const HELPER_NAME = /\blanes_([a-zA-Z0-9]+)_(bool|clamped|[iuf]\d+|big[IU]64)\b/g;
const WIDE_NAME = /\b(?:v|lanes_[a-zA-Z0-9]+)_(?:[iuf]|big[IU])64\b/;

const RESULT_TYPES: Partial<Record<Operator, MachineType>> = {
  toUint32: 'u32',
  toClamped: 'i32',
  toBigU64: 'bigU64',
};
const BINARY = /^(add|sub|mul|div|rem|floorDiv|pow|min|max|shl|shr|atan2|hypot)$/;

/** It makes a triad 13% faster on a Skylake Xeon, and a copy 20% slower on an EPYC. Only AMD has SSE4a. */
const PREFETCH = [
  '#if defined __x86_64__ && !defined __SSE4A__',
  '#define LANES_PREFETCH __builtin_prefetch',
  '#else',
  '#define LANES_PREFETCH(address, forStore)',
  '#endif',
];

export type PrintScalar = (operation: Operation, operands: string[]) => string;

/** Defines what `code` uses, for at most `maxLanes` lanes. */
export function laneLibrary(
  code: string,
  maxLanes: number,
  dialect: Dialect,
  printScalar: PrintScalar,
): string {
  const seen = new Set<string>();
  const definitions: string[] = [];
  function defineAllIn(text: string): void {
    for (const [name, action, subject] of text.matchAll(HELPER_NAME)) {
      if (seen.has(name)) continue;
      seen.add(name);
      const definition = define(action, subject, dialect, printScalar);
      defineAllIn(definition);
      definitions.push(indented(definition));
    }
  }
  defineAllIn(code);
  const user = code + definitions.join();
  return [...foundation(user, maxLanes, dialect), ...definitions].join('\n');
}

/** The types and macros that `user` needs. */
function foundation(user: string, maxLanes: number, dialect: Dialect): string[] {
  const wide = WIDE_NAME.test(user);
  const bytes = wide ? 8 : 4;
  const used = new Set([
    'v_bool',
    'v_i32',
    'v_i64',
    ...(user.match(/\b(?:[uv]|LIBMVEC)_\w+/g) ?? []),
  ]);
  const vectorOf = (scalar: string, name: string, more = ''): string[] =>
    used.has(name)
      ? [
          `typedef ${scalar} ${name} __attribute__((vector_size(LANES * sizeof(${scalar}))${more}));`,
        ]
      : [];
  return [
    '#if defined __AVX512VL__ && defined __AVX512DQ__',
    '#define VECTOR_BYTES 64',
    '#elif defined __AVX2__ && defined __FMA__',
    '#define VECTOR_BYTES 32',
    '#else',
    '#define VECTOR_BYTES 16',
    '#endif',
    `#define LANES (VECTOR_BYTES / ${bytes} < ${maxLanes} ? VECTOR_BYTES / ${bytes} : ${maxLanes})`,
    ...[ELEMENTS.f32, ELEMENTS.f64]
      .filter(({ name }) => used.has(`LIBMVEC_${name}`))
      .flatMap(libmvecPrefix),
    ...Object.entries(dialect.types).flatMap(([type, scalar]) =>
      vectorOf(type === 'bool' ? dialect.types[wide ? 'i64' : 'i32'] : scalar, `v_${type}`),
    ),
    ...Object.values(ELEMENTS).flatMap((element) =>
      vectorOf(storageType(dialect, element), `u_${element.name}`, ', aligned(1), may_alias'),
    ),
    ...conversionMacros(wide),
    ...(user.includes('LANES_PREFETCH') ? PREFETCH : []),
    indented(`static inline unsigned lanes_bits(v_bool m) {\n${maskBits(wide)}\nreturn bits;\n}`),
    indented(`static inline bool lanes_any(v_bool m) {\n${ANY_LANE}\n}`),
  ];
}

/** How the names of glibc's vector functions start, where it has them all. */
function libmvecPrefix({ name, bytes }: Element): string[] {
  return Object.entries({ b: 16, d: 32, e: 64 }).flatMap(([code, size]) => [
    `#if defined __x86_64__ && __GLIBC_MINOR__ >= 35 && LANES == ${size / bytes}`,
    `#define LIBMVEC_${name} "_ZGV${code}N${size / bytes}"`,
    '#endif',
  ]);
}

function define(action: string, subject: string, dialect: Dialect, print: PrintScalar): string {
  const name = `lanes_${action}_${subject}`;
  if (ACCESS.test(action))
    return defineAccess(action, ELEMENTS[subject as Element['name']], dialect);
  const type = subject as MachineType;
  const [V, T, B] = [`v_${type}`, dialect.types[type], bitsOf(type)];
  const head = `static inline ${V} ${name}`;
  switch (action) {
    case 'splat':
      // Unlike a sum, a difference keeps the sign of zero.
      return `${head}(${T} a) { return ${type === 'bool' ? `(${V}){0} - (int)a` : `a - (${V}){0}`}; }`;
    case 'from': {
      const unsigned = type === 'i64' ? 'bigU64' : 'u32';
      const steps = [...Array(MAX_LANES).keys()].join(', ');
      return [
        `${head}(long long first) {`,
        `static const ${dialect.types[unsigned]} steps[] __attribute__((aligned(64))) = {${steps}};`,
        `return (${V})(*(const v_${unsigned} *)steps + (${dialect.types[unsigned]})first);`,
        '}',
      ].join('\n');
    }
    case 'pick':
      return `${head}(${B} m, ${V} a, ${V} b) { return (${V})((m & (${B})a) | (~m & (${B})b)); }`;
    case 'select':
      return `${head}(v_bool m, ${V} a, ${V} b) { return lanes_pick_${type}(${maskAs('m', type)}, a, b); }`;
    default:
      return PRIMITIVES.includes(action as Primitive)
        ? head + floatPrimitive(action as Primitive, type)
        : defineOperation(name, action as Operator, type, print);
  }
}

function defineOperation(
  name: string,
  operator: Operator,
  type: MachineType,
  print: PrintScalar,
): string {
  const result = RESULT_TYPES[operator] ?? type;
  const names = BINARY.test(operator) ? ['a', 'b'] : ['a'];
  const scalar = print(
    operation(operator, result, ...names.map(() => constant(0, type))),
    names.map((operand) => `${operand}[l]`),
  );
  // A lane that is on may hold an operand that a `select` will not use.
  const divides = /^(div|rem|floorDiv)$/.test(operator) && !type.startsWith('f');
  const traps = type === 'i64' ? 'b[l] == 0 || a[l] < -(1ll << 53)' : 'b[l] == 0';
  const guarded = divides ? `${traps} ? 0 : ${scalar}` : scalar;
  const parameters = [...names.map((operand) => `v_${type} ${operand}`), 'v_bool m'].join(', ');
  const byLane = `return ${name}ByLane(${names.join(', ')}, m);`;
  const body = vectorBody(operator, type, byLane) ?? byLane;
  return [
    ...(body.includes(byLane)
      ? [
          `${OUT_OF_LINE} v_${result} ${name}ByLane(${parameters}) {`,
          `v_${result} r = {0};`,
          `${EACH_ACTIVE_LANE} r[l] = ${guarded};`,
          'return r;',
          '}',
        ]
      : []),
    `static inline v_${result} ${name}(${parameters}) {`,
    body,
    '}',
  ].join('\n');
}

function indented(definition: string): string {
  return definition.replace(/\n(?!#|}$|}\n|static (inline|__attribute__))/g, '\n  ');
}
