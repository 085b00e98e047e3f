import type {
  AccessKind,
  AccessProbe,
  RoundingOperator,
  RoundingProbe,
} from '../checks/instrumentation';
import { isBig, isFloat } from '../ir/build';
import type {
  ArrayVariable,
  Expression,
  Kernel,
  Span,
  Statement,
  StatementOf,
  Variable,
} from '../ir/nodes';
import { allCode, variablesReadIn } from '../ir/walk';
import { jsExpression } from './js-expressions';
import type { Signature } from './signature';
import { bare, Writer } from './writer';

const ATOMIC_SYMBOLS = { add: '+', sub: '-', and: '&', or: '|', xor: '^' };
const ROUNDING_SYMBOLS: Record<RoundingOperator, string> = {
  add: '+',
  sub: '-',
  mul: '*',
  pow: '**',
};

/** Arithmetic on integers that tells the observer, if there is one, of a result past 2^53. */
export const ROUNDING_PRELUDE = Object.entries(ROUNDING_SYMBOLS).map(
  ([name, symbol]) =>
    `const ${name}Integers = (observer, probe, a, b) => { const r = a ${symbol} b; if (observer && Math.abs(r) >= 2 ** 53) observer.largeInteger(probe, a, b, r); return r; };`,
);

/** Remembers which of the user's source each line comes from. */
export class MappingWriter extends Writer {
  readonly spans = new Map<number, Span>();
  private count = 0;

  override line(...texts: string[]): void {
    this.count += texts.length;
    super.line(...texts);
  }

  nextLineIs(span: Span): void {
    this.spans.set(this.count, span);
  }
}

/** Prints a work-item's code, one statement a line. Work-items take turns, so atomics are plain. */
export class JavaScriptStatements {
  readonly accesses: AccessProbe[] = [];
  readonly roundings: RoundingProbe[] = [];
  private readVariables?: Set<Variable>;

  constructor(
    private readonly kernel: Kernel,
    private readonly signature: Signature,
    private readonly out: MappingWriter,
  ) {}

  readonly name = (thing: Variable | ArrayVariable): string => this.signature.nameOf(thing);

  list(variables: readonly Variable[]): string {
    return variables.map(this.name).join(', ');
  }

  body(body: readonly Statement[]): void {
    for (const statement of body) this.statement(statement);
  }

  private text(expression: Expression, span: Span): string {
    const probe = (operator: RoundingOperator): number =>
      this.roundings.push({ operator, span }) - 1;
    return bare(jsExpression(expression, this.name, probe));
  }

  private statement(statement: Statement): void {
    const { out, name, signature } = this;
    const { span } = statement;
    const text = (expression: Expression): string => this.text(expression, span);
    if (statement.kind !== 'block' && statement.kind !== 'loop') out.nextLineIs(span);
    switch (statement.kind) {
      case 'assign':
        return out.line(`${name(statement.target)} = ${text(statement.value)};`);
      case 'load': {
        const { target, array, index } = statement;
        const load = `${name(target)} = ${name(array)}[at = ${text(index)}];`;
        return out.line(load + this.probe('read', array, span));
      }
      case 'store': {
        const { array, index, value } = statement;
        const element = `${name(array)}[at]`;
        if (!isObserved(array)) return out.line(`${name(array)}[${text(index)}] = ${text(value)};`);
        const store = `at = ${text(index)}; old = observer && ${element}; ${element} = ${text(value)};`;
        return out.line(store + this.probe('write', array, span, `, same(old, ${element})`));
      }
      case 'atomic':
        return this.atomic(statement);
      case 'fence':
        return out.line(`observer?.fence('${statement.scope}');`);
      case 'debugger':
        return out.line('debugger;');
      case 'if':
        out.braces(`if (${text(statement.condition)})`, () => this.body(statement.then));
        if (statement.otherwise.length > 0)
          out.braces('else', () => this.body(statement.otherwise));
        return;
      case 'block':
        return out.braces(`block${statement.label.id}:`, () => this.body(statement.body));
      case 'loop':
        return out.braces('for (;;)', () => this.body(statement.body));
      case 'break':
        return out.line(`break block${statement.label.id};`);
      case 'barrier': {
        const site = signature.siteNumber({ reason: 'divergentBarrier', subject: '', span });
        if (statement.scope !== 'subGroup') return out.line(`yield ${site};`);
        // A warp's shuffle passes registers, and orders no memory.
        return out.line(`ordersMemory = ${!statement.ofShuffle}; yield ${-site};`);
      }
      case 'fault': {
        const { global, local } = this.kernel.ids;
        const lists = [statement.details.map(text).join(', '), this.list(global), this.list(local)];
        const site = signature.siteNumber(statement.site);
        return out.line(`return report(${site}, ${lists.map((list) => `[${list}]`).join(', ')});`);
      }
    }
  }

  private atomic(statement: StatementOf<'atomic'>): void {
    const { operator, target, array, index, span } = statement;
    const element = `${this.name(array)}[at]`;
    const update = operator === 'load' ? '' : ` ${element} = ${this.updated(statement)};`;
    const kind = operator === 'load' ? 'atomicRead' : 'atomicWrite';
    const isStore = operator === 'store' || (operator === 'exchange' && !this.isRead(target));
    const reads = isStore || operator === 'load' ? '' : this.probe('atomicRead', array, span);
    this.out.line(
      `at = ${this.text(index, span)}; old = ${element};${update} ${this.name(target)} = old;` +
        reads +
        this.probe(kind, array, span),
    );
  }

  private isRead(variable: Variable): boolean {
    this.readVariables ??= variablesReadIn(allCode(this.kernel));
    return this.readVariables.has(variable);
  }

  /** The store into the typed array wraps or rounds it. */
  private updated({ operator, array, value, expected, span }: StatementOf<'atomic'>): string {
    const operand = `(${this.text(value!, span)})`;
    const { type } = array.element;
    switch (operator) {
      case 'load':
      case 'store':
      case 'exchange':
        return operand;
      case 'compareExchange': {
        const wanted = this.text(expected!, span);
        return `${isFloat(type) ? `same(old, ${wanted})` : `old === (${wanted})`} ? ${operand} : old`;
      }
      case 'min':
      case 'max':
        return isBig(type)
          ? `old ${operator === 'min' ? '<' : '>'} ${operand} ? old : ${operand}`
          : `Math.${operator}(old, ${operand})`;
      default:
        return `old ${ATOMIC_SYMBOLS[operator]} ${operand}`;
    }
  }

  private probe(kind: AccessKind, array: ArrayVariable, span: Span, more = ''): string {
    if (!isObserved(array)) return '';
    return ` observer?.access(${this.accesses.push({ kind, array, span }) - 1}, at${more});`;
  }
}

/** The user's own global and local arrays, and not the compiler's scratch memory. */
function isObserved({ space, slot }: ArrayVariable): boolean {
  return (space === 'global' || space === 'local') && slot !== undefined;
}
