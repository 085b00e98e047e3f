import { constant, operation } from '../ir/build';
import type { AtomicOperator, MachineType, Operation, Operator, StatementOf } from '../ir/nodes';
import type { AtomicSpace, Dialect } from './c-dialect';

const COMBINERS: Partial<Record<AtomicOperator, Operator>> = {
  add: 'add',
  sub: 'sub',
  min: 'min',
  max: 'max',
  and: 'bitAnd',
  or: 'bitOr',
  xor: 'bitXor',
};

/** Prints an operation on two operands that are given as text. */
type PrintOperation = (operation: Operation, operands: string[]) => string;

/** A function of `p`, `a` and `e` that does the statement's work, without its name. */
export function atomicFunction(
  { operator, array }: StatementOf<'atomic'>,
  dialect: Dialect,
  print: PrintOperation,
): (name: string) => string {
  const { type, bytes } = array.element;
  const space: AtomicSpace = array.space === 'local' ? 'local' : 'global';
  const pointer = (to: MachineType): string =>
    `volatile ${dialect.addressSpaces?.[space] ?? ''}${dialect.types[to]} *`;
  const T = dialect.types[type];
  const head = (name: string): string =>
    `${dialect.helperQualifiers} ${T} ${name}(${pointer(type)}p, ${T} a, ${T} e)`;
  const plain = operator === 'load' ? '*p' : operator === 'store' ? '*p = a' : undefined;
  const native = dialect.atomic(operator, type, space) ?? plain;
  if (native) return (name) => `${head(name)} { return ${native}; }`;

  const word = bytes === 4 ? 'u32' : 'bigU64';
  const W = dialect.types[word];
  const swap = [
    `{ ${pointer(word)}p = cell; ${W} a = next.bits, e = old.bits;`,
    `seen.bits = ${dialect.atomic('compareExchange', word, space)}; }`,
  ].join(' ');
  const combiner = COMBINERS[operator];
  // Signed sums are made unsigned so that they wrap.
  const wraps = (combiner === 'add' || combiner === 'sub') && type === 'i32';
  const operand = constant(0, wraps ? word : type);
  const next = combiner
    ? print(operation(combiner, operand.type, operand, operand), [
        wraps ? 'old.bits' : 'old.value',
        'a',
      ])
    : 'a';
  const steps =
    operator === 'compareExchange'
      ? ['old.value = e; next.value = a;', swap]
      : [
          `{ ${pointer(word)}p = cell; seen.bits = ${dialect.atomic('load', word, space) ?? '*p'}; }`,
          'do {',
          `  old = seen; next.value = ${next};`,
          // An extreme that stands needs no store, which spares most of the contention.
          '  if (next.bits == old.bits) break;',
          `  ${swap}`,
          '} while (seen.bits != old.bits);',
        ];
  const lines = [
    `union { ${T} value; ${W} bits; } old, next, seen;`,
    `${pointer(word)}cell = (${pointer(word)})p;`,
    ...steps,
    'return seen.value;',
  ];
  return (name) => [`${head(name)} {`, ...lines.map((line) => `  ${line}`), '}'].join('\n');
}
