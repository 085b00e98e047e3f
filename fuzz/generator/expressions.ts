/**
 * Expressions whose value is the same under every departure that kernels are allowed:
 *
 * - An integer has a bound, is never NaN and stays within 2^53.
 * - In an f32 kernel a real depends on a float array, so it is neither folded nor kept whole.
 *   In an f64 kernel it is any number, whole ones past 2^53 included, which every device rounds.
 * - In an f32 kernel a product never feeds a sum, where the two could fuse.
 * - Adding 0 to a divisor hides whether an integer zero had a sign.
 */
import { BIG_ARRAYS, CAPTURED_REALS, FLOAT_ARRAYS, MIN_LENGTH } from '../inputs';
import { fits, literal, MAX_BITS, REPEAT_BITS, rounded, roundedUpdate } from './context';
import type { Context, List, Production, Scope, Type, Variable } from './context';

const COMPARISONS = ['<', '<=', '>', '>=', '===', '!==', '==', '!='];
const ROUNDINGS = ['floor', 'ceil', 'trunc', 'round'];
const F32_WHOLE_BITS = 24;

export class Expressions {
  constructor(
    private readonly context: Context,
    private readonly scope: Scope,
    private readonly depth = 2,
  ) {}

  of(type: Type): string {
    return type === 'real' ? this.real() : this.integer(type);
  }

  integer(bits = this.context.random.pick([4, 8, 16, 31, 32, MAX_BITS])): string {
    const { context, inner } = this;
    const { random } = context;
    const variables = this.scope.variables.filter(({ type }) => fits(type, bits));
    const leaves: Production[] = [
      [2, 'integer literal', () => literal(random.integer(bits))],
      [variables.length > 0 && 7, 'integer variable', () => context.recent(variables).text],
    ];
    if (this.depth < 0 || bits === 0) return context.choose(leaves);
    const elements = this.elements(bits);
    if (this.depth === 0) return context.choose([...leaves, elements]);
    const same = (): string => inner.integer(bits);
    const any = (): string => (random.chance(0.2) ? inner.roundedOrNot() : inner.integer());
    const split = random.between(0, bits);
    const mask = 2 ** Math.min(random.pick([bits, split]), 31) - 1;
    const shift = (): number => random.between(Math.max(32 - bits, 0), 31);
    const wide = bits >= 31 && 1;
    // prettier-ignore
    return context.choose([
      ...leaves,
      elements,
      ...this.shared(bits),
      [6, 'integer + -', () => `(${inner.integer(bits - 1)} ${random.pick(['+', '-'])} ${inner.integer(bits - 1)})`],
      [3, 'integer *', () => `(${inner.integer(split)} * ${inner.integer(bits - split)})`],
      [3, 'integer %', () => `(${inner.integer()} % ${inner.divisor(bits)})`],
      [2, 'rounded quotient', () => `Math.${random.pick(ROUNDINGS)}(${same()} / ${inner.divisor(split)})`],
      [wide, 'quotient | 0', () => `((${inner.integer()} / ${inner.integer()}) | 0)`],
      [1, 'integer negation, abs', () => `${random.pick(['', 'Math.abs'])}(-${same()})`],
      [1, 'sign, clz32', () => (bits > 4 ? `Math.clz32(${any()})` : `Math.sign(${inner.integer()})`)],
      [2, 'integer min, max', () => `Math.${random.pick(['min', 'max'])}(${same()}, ${same()})`],
      [1, 'clamp', () => `Math.min(Math.max(${inner.integer()}, ${literal(0 - mask)}), ${mask})`],
      [2, '& mask', () => `(${any()} & ${mask})`],
      [2, 'right shift', () => `(${any()} ${random.pick(['>>', '>>>'])} ${shift()})`],
      [bits > 1 && 2, '& | ^ of bounded', () => `(${inner.integer(bits - 1)} ${random.pick(['&', '|', '^'])} ${inner.integer(bits - 1)})`],
      [wide && 4, '& | ^ << >>', () => `(${any()} ${random.pick(['&', '|', '^', '<<', '>>'])} ${any()})`],
      [bits >= 32 && 2, '>>>', () => `(${any()} >>> ${random.pick([() => '0', any])()})`],
      [wide && 2, '~, | 0', () => (random.chance(0.5) ? `(~${any()})` : `(${any()} | 0)`)],
      [wide, 'imul', () => `Math.imul(${any()}, ${any()})`],
      [wide, 'integer **', () => `((${inner.integer(3)} ** (${inner.integer()} & 7)) | 0)`],
      [wide, 'Number of a BigInt', () => `Number(BigInt.asIntN(32, ${inner.big()}))`],
      [1, 'boolean as number', () => `(${random.pick(['Number', '+'])}(!${inner.condition()}))`],
      [1, '&& || of numbers', () => `(${same()} ${random.pick(['&&', '||'])} ${same()})`],
      [2, 'guarded load', () => inner.guardedLoad(bits)],
      [context.mayFault && bits >= 15 && 1.5, 'index that may fault', () => inner.riskyLoad()],
    ]);
  }

  real(): string {
    const { context, inner } = this;
    const { random } = context;
    const f64 = context.precision === 'f64';
    const variables = this.scope.variables.filter(({ type }) => type === 'real');
    const leaves: Production[] = [
      [variables.length > 0 && 5, 'real variable', () => context.recent(variables).text],
      this.elements('real'),
      [f64 && 5, 'number that may be whole', () => inner.maybeWhole()],
    ];
    if (this.depth <= 0) return context.choose(leaves);
    const pair = (separator: string): string => {
      const [a, b] = [inner.real(), inner.operand()];
      return random.chance(0.5) ? a + separator + b : b + separator + a;
    };
    // prettier-ignore
    return context.choose([
      ...leaves,
      ...this.shared('real'),
      [7, 'real + -', () => rounded(pair(random.pick([' + ', ' - '])))],
      [4, 'real *', () => (f64 ? `(${pair(' * ')})` : `Math.max(${rounded(pair(' * '))}, ${inner.floatLoad()})`)],
      [2, 'real /', () => rounded(`${inner.operand()} / (${inner.real()} + 0)`)],
      [1, 'division by a signed zero', () => rounded(`${inner.operand()} / Math.${random.pick(['min', 'max'])}(-${inner.floatLoad()}, ${inner.floatLoad()})`)],
      [f64 && 2, 'quotient of integers', () => `(${inner.integer()} / (${inner.integer()} + 0))`],
      [context.hasF64 && 1, 'f64 and f32 casts', () => `f32(f64(${inner.real()}) * ${inner.operand()} + ${inner.operand()})`],
      [1, 'real %', () => `(${pair(' % ')})`],
      [1, 'wide integer as real', () => rounded(`${inner.real()} + ${rounded(`${inner.integer()} >>> 0`)}`)],
      [1, 'sqrt', () => rounded(`Math.sqrt(${inner.real()})`)],
      [2, 'real negation, abs, fround', () => `${random.pick(['', 'Math.abs', 'Math.fround'])}(-${inner.real()})`],
      [2, 'real min, max', () => `Math.${random.pick(['min', 'max'])}(${pair(', ')})`],
      [1, '&& || of numbers', () => `(${inner.real()} ${random.pick(['&&', '||'])} ${inner.operand()})`],
    ]);
  }

  /** Any number that the kernel's precision holds exactly. */
  operand(): string {
    const { context } = this;
    const { random, precision } = context;
    const f32 = precision === 'f32';
    return context.choose([
      [5, 'real operand', () => this.real()],
      [2, 'integer as real', () => this.integer(f32 ? F32_WHOLE_BITS : undefined)],
      [2, 'real literal', () => literal(f32 ? Math.fround(random.real()) : random.real())],
      [2, 'captured real', () => random.pick(CAPTURED_REALS)],
      [1, 'rounding, sign', () => `Math.${random.pick([...ROUNDINGS, 'sign'])}(${this.real()})`],
    ]);
  }

  condition(): string {
    const { context, inner } = this;
    const { random } = context;
    const compare = (a: string, b: string): string => `(${a} ${random.pick(COMPARISONS)} ${b})`;
    const tests = ['Number.isNaN', 'Number.isFinite', 'Number.isInteger', 'isNaN', 'isFinite'];
    const deep = this.depth > 0 && 1;
    // prettier-ignore
    return context.choose([
      [4, 'variable against integer', () => compare(this.integerVariable(), this.leaf.integer(random.pick([3, 8, 32])))],
      [3, 'integer comparison', () => compare(inner.integer(), inner.integer())],
      [3, 'real comparison', () => compare(inner.operand(), inner.operand())],
      [2, 'real against integer', () => compare(this.leaf.real(), literal(random.integer(20)))],
      [1, 'integer against real', () => compare(`(${inner.integer()} | 0)`, inner.real())],
      [deep && 0.5, 'BigInt comparison', () => compare(inner.wrappedBig(), inner.wrappedBig())],
      [1, 'truthiness', () => (random.chance(0.5) ? inner.integer() : inner.real())],
      [1, 'isNaN and its kin', () => `${random.pick(tests)}(${inner.operand()})`],
      [0.5, 'captured boolean', () => 'flag'],
      [deep, '!', () => `(!${inner.condition()})`],
      [deep && 3, '&& ||', () => `(!!${inner.condition()} ${random.pick(['&&', '||'])} !!${inner.condition()})`],
    ]);
  }

  /** Right in its low 64 bits. */
  big(): string {
    const { context, inner } = this;
    const { random } = context;
    const deep = this.depth > 0 && 1;
    const array = `in${random.pick(BIG_ARRAYS)}`;
    // prettier-ignore
    return context.choose([
      [3, 'BigInt load', () => `${array}[${inner.index({ text: array, type: 0 })}]`],
      [1, 'BigInt literal', () => `(${BigInt(random.integer(31)) * BigInt(random.integer(31))}n)`],
      [1, 'BigInt of an integer', () => `BigInt(${inner.integer()})`],
      [deep && 4, 'BigInt + - * & | ^', () => `(${inner.big()} ${random.pick([...'+-*&|^'])} ${inner.big()})`],
      [deep && 2, 'BigInt shift', () => `(${inner.wrappedBig()} ${random.pick(['<<', '>>'])} ${random.between(0, 70)}n)`],
      [deep, 'BigInt / %', () => `(BigInt.asIntN(64, ${inner.big()}) ${random.pick([...'/%'])} BigInt.asIntN(64, ${inner.big()} | 1n))`],
    ]);
  }

  /** Always in bounds, in a way that the compiler may or may not be able to prove. */
  index(list: List): string {
    const { context } = this;
    const { random } = context;
    const least = list.length ?? MIN_LENGTH;
    const length = `${list.text}.length`;
    const perItem = this.scope.inKernel && list.length === undefined;
    const deep = this.depth >= 0 && 1;
    // prettier-ignore
    return context.choose([
      [1, 'constant index', () => String(random.between(0, least - 1))],
      [perItem && 4, 'index from the id', () => random.pick(['i', 'i', 'n - 1 - i', 'i >> 1'])],
      [deep, 'masked index', () => `${this.integer()} & ${2 ** Math.floor(Math.log2(least)) - 1}`],
      [deep, 'index modulo length', () => `Math.abs(${this.integer()}) % ${length}`],
      [deep, 'wrapped index', () => `((${this.integer()} % ${length}) + ${length}) % ${length}`],
      [deep, 'clamped index', () => `Math.max(0, Math.min(${this.integer()}, ${length} - 1))`],
    ]);
  }

  /** Changes the variable, within its type. */
  assignment({ text, type, tally }: Variable): string {
    const { context } = this;
    const { random } = context;
    if (type === 'real') {
      const operator = random.pick(context.precision === 'f64' ? [...'+-*%'] : [...'+-%']);
      return context.choose([
        [
          2,
          'real assignment',
          () => `${text} = ${random.chance(0.7) ? this.real() : this.operand()}`,
        ],
        [3, 'real compound assignment', () => roundedUpdate(text, operator, this.operand())],
      ]);
    }
    const bits = tally ? type - REPEAT_BITS : type;
    const wide = !tally && bits >= 31 && 2;
    // prettier-ignore
    return context.choose([
      [2, 'integer assignment', () => `${text} = ${this.integer(bits)}`],
      [!!tally && 3, '++ --', () => random.pick([`${text}++`, `${text}--`, `++${text}`, `--${text}`])],
      [!!tally && 3, 'integer += -=', () => `${text} ${random.pick(['+=', '-='])} ${this.integer(bits)}`],
      [wide, 'bitwise assignment', () => `${text} ${random.pick(['^=', '|=', '&=', '<<=', '>>='])} ${this.integer()}`],
      [0.5, 'logical assignment', () => `${text} ${random.pick(['||=', '&&='])} ${this.integer(bits)}`],
      [!tally && bits <= 32 && 1, 'recurrence', () => `${text} = (${text} * ${literal(random.integer(16))} + ${this.integer(32)}) % ${this.divisor(bits)}`],
    ]);
  }

  integerVariable(): string {
    return this.context.recent(this.scope.variables.filter(({ type }) => type !== 'real')).text;
  }

  /** A whole number if the rounded real `name` passes its guard, and otherwise any integer. */
  guardedRounding(name: string, bits: number): string {
    const { random } = this.context;
    if (bits >= 15 && random.chance(0.5))
      return `(${name} === ${name} ? ${this.guarded('inInt16', name, 0, 0, this.integer(bits))} : 0)`;
    const [lo, hi] = [-Math.abs(random.integer(bits - 2)), Math.abs(random.integer(bits - 2))];
    return `(${name} >= ${lo} && ${name} <= ${hi} ? ${name} * 3 + 1 : ${this.integer(bits)})`;
  }

  private get inner(): Expressions {
    return new Expressions(this.context, this.scope, this.depth - 1);
  }

  private get leaf(): Expressions {
    return new Expressions(this.context, this.scope, -1);
  }

  private shared(type: Type): Production[] {
    const { context, inner, scope } = this;
    const helpers = scope.helpers.filter(({ returns }) => fits(returns, type));
    const targets = scope.variables.filter((each) => each.mutable && fits(each.type, type));
    // prettier-ignore
    return [
      [2, '?:', () => `(${inner.condition()} ? ${inner.of(type)} : ${inner.of(type)})`],
      [helpers.length > 0 && 3, 'call', () => context.recent(helpers).call({ ...scope, helpers: [] })],
      [targets.length > 0 && 2, 'assignment as a value', () => `(${inner.assignment(context.recent(targets))})`],
      [0.3, 'comma', () => `(${inner.integer()}, ${inner.of(type)})`],
    ];
  }

  private elements(type: Type): Production {
    const lists = this.scope.lists.filter((list) => fits(list.type, type));
    const load = (list: List): string => `${list.text}[${this.inner.index(list)}]`;
    return [lists.length > 0 && 4, 'load', () => load(this.context.recent(lists))];
  }

  private floatLoad(): string {
    const text = `in${this.context.random.pick(FLOAT_ARRAYS[this.context.precision])}`;
    return `${text}[${this.inner.index({ text, type: 'real' })}]`;
  }

  private maybeWhole(): string {
    const { random } = this.context;
    return random.pick([
      () => this.integer(),
      () => `(${this.integer()} % ${this.integer(3)})`,
      () => `(${this.integer()} / (${this.integer(3)} + 0))`,
      () => `Math.${random.pick(ROUNDINGS)}(${this.depth < 0 ? this.floatLoad() : this.real()})`,
      () => random.pick([...CAPTURED_REALS, 'Infinity', '(-Infinity)', 'NaN']),
    ])();
  }

  private roundedOrNot(): string {
    const rounding = this.context.random.pick(ROUNDINGS);
    return this.context.random.chance(0.5) ? this.real() : `Math.${rounding}(${this.real()})`;
  }

  private divisor(bits: number): string {
    const { random } = this.context;
    const nonzero = literal(random.integer(bits) || 1);
    return random.chance(0.5) ? nonzero : `(${this.integer(bits)} || ${nonzero})`;
  }

  private wrappedBig(): string {
    return `BigInt.${this.context.random.pick(['asIntN', 'asUintN'])}(64, ${this.big()})`;
  }

  private guardedLoad(bits: number): string {
    const lists = this.scope.lists.filter(({ type }) => fits(type, bits));
    if (lists.length === 0) return this.integer(bits);
    return this.guarded(
      this.context.recent(lists).text,
      this.integerVariable(),
      0,
      0,
      this.integer(bits),
    );
  }

  /** The guard may be off by one at either end, or let a fraction through. */
  private riskyLoad(): string {
    const { random } = this.context;
    const { precision } = this.context;
    const variable =
      precision === 'f64' ? this.context.recent(this.scope.variables).text : this.integerVariable();
    return this.guarded('edge', variable, random.pick([0, 0, -1]), random.pick([0, 1]), '0');
  }

  private guarded(
    array: string,
    variable: string,
    lo: number,
    past: number,
    otherwise: string,
  ): string {
    const { random } = this.context;
    const at = `${variable}${random.pick(['', '', ' + 1', ' - 1', ' - k3'])}`;
    const end = `${array}.length${past ? ` + ${past}` : ''}`;
    const load = `${array}[${at}]`;
    return random.pick([
      `(${at} >= ${lo} && ${at} < ${end} ? ${load} : ${otherwise})`,
      `(${at} < ${lo} || ${end} <= ${at} ? ${otherwise} : ${load})`,
      `(${at} > ${lo - 1} && !(${at} > ${end} - 1) ? ${load} : ${otherwise})`,
    ]);
  }
}
