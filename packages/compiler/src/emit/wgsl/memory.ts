/**
 * Loads, stores and atomics. Global memory is 32-bit words, which the adapter binds and gives the
 * functions `loadK` and `storeK` for. Local and private arrays hold each element in a whole value.
 */
import { arrayAccesses } from '../../analysis/access';
import type { Parameter } from '../../image';
import type { Element } from '../../ir/elements';
import type { ArrayVariable, AtomicOperator, Kernel, StatementOf } from '../../ir/nodes';
import { allCode, allState, contains, forEachStatement } from '../../ir/walk';
import type { Signature } from '../signature';
import { bare } from '../writer';
import { rowLengthsOf } from './rows';
import { applied, wgslType } from './values';

export class MemoryPrinter {
  /** Functions that the printed accesses call. */
  readonly helpers = new Map<string, string>();
  readonly rowLengths: ReadonlyMap<ArrayVariable, number>;
  private readonly positions = new Map<ArrayVariable, number>();
  private readonly atomic = new Set<ArrayVariable>();
  /**
   * WGSL has no fence. In its place every access to shared data is an atomic, which passes the
   * caches, and a fence branches on what those gave, so that all of them have to finish first.
   */
  readonly fenced: boolean;

  constructor(
    kernel: Kernel,
    private readonly signature: Signature,
  ) {
    signature.parameters.forEach((parameter, position) => {
      if (parameter.kind === 'array') this.positions.set(parameter.array, position);
    });
    this.rowLengths = rowLengthsOf(kernel);
    this.fenced = contains(kernel.body, 'fence');
    forEachStatement(allCode(kernel), (statement) => {
      if (statement.kind === 'atomic') this.atomic.add(statement.array);
    });
    const written = arrayAccesses(kernel).flatMap(({ array, writes }) => (writes ? array : []));
    // The entry points store these, so no statement does.
    const partials = allState(kernel).map(({ partials }) => partials);
    for (const array of [...written, ...partials]) {
      if (array.space === 'private') continue;
      const global = this.positions.has(array);
      // Neighbours share a word.
      if (global && array.element.bytes < 4) this.atomic.add(array);
      if (this.fenced && (global || array.element.bytes < 8)) this.atomic.add(array);
    }
  }

  /** How the adapter must bind an array. */
  accessOf({ array, written }: Extract<Parameter, { kind: 'array' }>): string {
    return this.atomic.has(array) ? 'atomic' : written ? 'write' : 'read';
  }

  /** Of a local or private array. */
  declaration(array: ArrayVariable): string {
    const space = array.space === 'local' ? 'workgroup' : 'private';
    const type = this.atomic.has(array) ? 'atomic<u32>' : wgslType(array.element.type);
    const rowLength = this.rowLengths.get(array);
    const shape = rowLength
      ? `array<${type}, ${rowLength}>, ${array.length! / rowLength}`
      : `${type}, ${Math.max(array.length!, 1)}`;
    return `var<${space}> ${this.signature.nameOf(array)}: array<${shape}>;`;
  }

  /** `index` is a u32, or for an array with rows a vec2u of the row and the column. */
  load(array: ArrayVariable, index: string): string {
    const { bytes, type } = array.element;
    const k = this.positions.get(array);
    if (k === undefined && !this.atomic.has(array)) return this.cell(array, index);
    if (k === undefined)
      return fromWord(this.seen(`atomicLoad(&${this.cell(array, index)})`), type);
    const word = (at: string): string => this.seen(`load${k}(${at})`);
    if (bytes === 4) return fromWord(word(this.wordAt(array, index)), type);
    return this.helper(
      `${this.signature.nameOf(array)}_load`,
      `(index: u32) -> ${wgslType(type)}`,
      [
        `let at = launch.a${k} + index * ${bytes}u;`,
        bytes === 8
          ? `return vec2u(${word('at >> 2u')}, ${word('(at >> 2u) + 1u')});`
          : `return ${lowPart(`i32(${word('at >> 2u')} >> (at % 4u * 8u))`, array.element)};`,
      ],
    )(index);
  }

  /** A statement. */
  store(array: ArrayVariable, index: string, value: string): string {
    const { bytes, type } = array.element;
    const k = this.positions.get(array);
    const exchange = (cell: string, word: string): string =>
      `finished |= atomicExchange(&${cell}, ${bare(word)});`;
    if (k === undefined) {
      const [cell, kept] = [this.cell(array, index), lowPart(value, array.element)];
      if (!this.atomic.has(array)) return `${cell} = ${bare(kept)};`;
      const word = toWord(kept, type);
      return this.fenced ? exchange(cell, word) : `atomicStore(&${cell}, ${word});`;
    }
    const put = (at: string, word: string): string =>
      this.fenced ? exchange(`memory${k}[${at}]`, word) : `store${k}(${at}, ${bare(word)});`;
    if (bytes === 4) return put(this.wordAt(array, index), toWord(value, type));
    const steps =
      bytes === 8
        ? [put('at >> 2u', 'value.x'), put('(at >> 2u) + 1u', 'value.y')]
        : [
            `let mask = ${2 ** (8 * bytes) - 1}u << (at % 4u * 8u);`,
            'let bits = (u32(value) << (at % 4u * 8u)) & mask;',
            `atomicAnd(&memory${k}[at >> 2u], ~mask | bits);`,
            `_ = ${this.seen(`atomicOr(&memory${k}[at >> 2u], bits)`)};`,
          ];
    const head = `(index: u32, value: ${wgslType(type)})`;
    const lines = [`let at = launch.a${k} + index * ${bytes}u;`, ...steps];
    return `${this.helper(`${this.signature.nameOf(array)}_store`, head, lines)(index, value)};`;
  }

  /** An expression for the old value. */
  update({ array, operator }: StatementOf<'atomic'>, ...operands: string[]): string {
    const { type } = array.element;
    return this.helper(
      `${this.signature.nameOf(array)}_atomic${capitalised(operator)}`,
      `(index: ${this.rowLengths.has(array) ? 'vec2u' : 'u32'}, a: ${type}, expected: ${type}) -> ${type}`,
      [
        `let cell = &${this.cell(array, 'index')};`,
        ...atomicSteps(operator, array.element),
        `return ${fromWord(this.seen('old'), type)};`,
      ],
    )(...operands);
  }

  private cell(array: ArrayVariable, index: string): string {
    const k = this.positions.get(array);
    if (k !== undefined) return `memory${k}[${this.wordAt(array, index)}]`;
    const subscripts = this.rowLengths.has(array) ? `${index}.x][${index}.y` : bare(index);
    return `${this.signature.nameOf(array)}[${subscripts}]`;
  }

  private wordAt(array: ArrayVariable, index: string): string {
    return `(launch.a${this.positions.get(array)} >> 2u) + ${index}`;
  }

  private seen(word: string): string {
    if (!this.fenced) return word;
    return this.helper('seen', '(word: u32) -> u32', ['finished |= word;', 'return word;'])(word);
  }

  private helper(name: string, head: string, lines: string[]): (...operands: string[]) => string {
    this.helpers.set(name, [`fn ${name}${head} {`, ...lines].join('\n  ') + '\n}');
    return (...operands) => `${name}(${operands.map(bare).join(', ')})`;
  }
}

/** Statements that leave the word's earlier bits in `old`. */
function atomicSteps(operator: AtomicOperator, { type }: Element): string[] {
  if (operator === 'load') return ['let old = atomicLoad(cell);'];
  const native = operator === 'store' ? 'exchange' : operator;
  const onBits = type === 'u32' || (type === 'i32' && native !== 'min' && native !== 'max');
  if (native === 'exchange' || (onBits && native !== 'compareExchange'))
    return [`let old = atomic${capitalised(native)}(cell, ${toWord('a', type)});`];
  const next =
    native === 'compareExchange'
      ? `select(old, ${toWord('a', type)}, old == ${toWord('expected', type)})`
      : toWord(
          applied(native as 'add' | 'sub' | 'min' | 'max', type, fromWord('old', type), 'a'),
          type,
        );
  return [
    'var old = atomicLoad(cell);',
    'loop {',
    `  let next = ${next};`,
    '  if (next == old) { break; }',
    '  let attempt = atomicCompareExchangeWeak(cell, old, next);',
    '  if (attempt.exchanged) { break; }',
    '  old = attempt.old_value;',
    '}',
  ];
}

/** What an element of 8 or 16 bits keeps of an i32. */
function lowPart(value: string, { bytes, limits }: Element): string {
  if (bytes >= 4) return value;
  return limits![0] < 0
    ? `extractBits(${bare(value)}, 0u, ${8 * bytes}u)`
    : `(${value} & ${limits![1]})`;
}

function fromWord(word: string, type: string): string {
  return type === 'u32' ? word : `bitcast<${type}>(${bare(word)})`;
}

function toWord(value: string, type: string): string {
  return type === 'u32' ? value : `bitcast<u32>(${bare(value)})`;
}

function capitalised(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}
