import {
  CAPTURED_INTEGERS,
  FLOAT_ARRAYS,
  GROUP_SIZE,
  INTEGER_ARRAYS,
  makeInputs,
  SLOTS,
  TABLE,
} from '../inputs';
import type { Precision, Setting } from '../inputs';
import { Random } from '../random';
import { Context, nested, type Scope } from './context';
import { braces, helper, statements } from './statements';

const KERNEL_HEAD = 'return function kernel';

const OPENINGS = {
  closure: '(i) {',
  named: '(i) {',
  grid: `([y, x]) { const i = y * ${GROUP_SIZE} + x;`,
  ndRange: '(item) { const i = item.globalId(0);',
};

export interface Program extends Setting {
  readonly form: keyof typeof OPENINGS;
  /** Each has other sizes and captured values. */
  readonly launches: number;
  /** Helpers and then the kernel, with marks where f32 rounds. */
  readonly lines: readonly string[];
  readonly counts: Readonly<Record<string, number>>;
}

export function generate(seed: number, hasF64 = true): Program {
  const random = new Random(seed, 0, hasF64);
  const precision = seed % 3 === 0 || !hasF64 ? 'f32' : 'f64';
  const context = new Context(random, precision, random.chance(0.15), hasF64);
  const form = context.choose<Program['form']>([
    [6, 'closure kernel', () => 'closure'],
    [2, 'named kernel', () => 'named'],
    [1, '2D kernel', () => 'grid'],
    [2, 'ND-range kernel', () => 'ndRange'],
  ]);
  context.count(`${precision} kernel`);
  const module = moduleScope(precision);
  const helpers = Array.from({ length: random.between(0, 2) }, () => helper(context, module));
  const grouped = form === 'ndRange';
  const scope = nested(module, {
    inKernel: true,
    uniform: grouped,
    returns: grouped ? undefined : () => 'return;',
  });
  scope.variables.push({ text: 'i', type: 6 });
  const body = statements(context, scope, random.between(3, 9));
  // The store to `near` gives the kernel its precision, whatever else it touches.
  const kernel = [
    `${KERNEL_HEAD}${OPENINGS[form]} near[i * ${SLOTS}] = 1;`,
    ...braces('', body, ';').slice(1),
  ];
  const launches = form !== 'named' && random.chance(0.25) ? 2 : 1;
  const lines = [...helpers.flat(), ...kernel];
  return { seed, precision, hasF64, form, launches, lines, counts: context.counts };
}

/** A CommonJS module whose export takes the inputs and gives the kernel. */
export function kernelSource(program: Program): string {
  return moduleOf(program).replace(/«/g, '(').replace(/»/g, ')').replace(/[‹›]/g, '');
}

/** A named kernel's module, with these inputs as its arguments. Its helpers still capture them. */
export function sourceWithArguments(program: Program, names: readonly string[]): string {
  const head = `${KERNEL_HEAD}(i`;
  return kernelSource(program).replace(head, [head, ...names].join(', '));
}

/** The same module, but rounding as f32 does, and yielding at a barrier to the rest of the group. */
export function oracleSource(program: Program): string {
  const source =
    program.precision === 'f64'
      ? kernelSource(program)
      : moduleOf(program)
          .replace(/‹(\S+) (.)= /g, '$1 = «$1 $2 ')
          .replace(/«/g, 'Math.fround(')
          .replace(/[»›]/g, ')');
  if (program.form !== 'ndRange') return source;
  return source
    .replace(KERNEL_HEAD, 'return function* kernel')
    .replaceAll('item.barrier()', 'yield');
}

function moduleOf(program: Program): string {
  const { lines } = program;
  const words = new Set(lines.join().match(/\w+/g));
  const names = [...Object.keys(makeInputs(program, 0)), 'tile', 'f32', 'f64'].filter((name) =>
    words.has(name),
  );
  const body = ["'use strict';", `const { ${names.join(', ')} } = inputs;`, ...lines];
  return braces('module.exports = (inputs) =>', body, ';').join('\n');
}

function moduleScope(precision: Precision): Scope {
  const integers = Object.entries({ ...CAPTURED_INTEGERS, n: 6, 'inInt8.length': 6 });
  return {
    variables: integers.map(([text, type]) => ({ text, type })),
    lists: [
      { text: 'table', type: TABLE.bits, length: TABLE.length },
      ...Object.entries(INTEGER_ARRAYS).map(([name, type]) => ({ text: `in${name}`, type })),
      ...FLOAT_ARRAYS[precision].map((name) => ({ text: `in${name}`, type: 'real' as const })),
    ],
    helpers: [],
    jumps: [],
    depth: 4,
    inKernel: false,
    uniform: false,
  };
}
