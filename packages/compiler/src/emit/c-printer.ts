import { FAULT_FIELDS } from '../fault-record';
import type { Aliasing, Parameter } from '../image';
import { isBig, isFloat } from '../ir/build';
import type {
  ArrayVariable,
  Constant,
  Expression,
  Label,
  MachineType,
  Operation,
  Statement,
  StatementOf,
  Type,
  Variable,
} from '../ir/nodes';
import type { ValidatedKernel } from '../ir/validate';
import { allState, ownVariables } from '../ir/walk';
import { atomicFunction } from './c-atomics';
import { mathSuffix, storageType, type Dialect } from './c-dialect';
import { helperBody } from './c-helpers';
import { Signature } from './signature';
import { bare, INFIX_SYMBOLS, Writer } from './writer';

const FLOAT_FUNCTIONS: Partial<Record<string, string>> = { rem: 'fmod', abs: 'fabs' };

/** Prints expressions and statements for any C-like dialect. Subclasses supply the launch shape. */
export abstract class CPrinter {
  protected readonly out = new Writer();
  protected readonly signature: Signature;
  protected readonly helpers = new Map<string, string>();
  private readonly labels = new Map<Label, string>();
  private labelCount = 0;

  constructor(
    protected readonly kernel: ValidatedKernel,
    protected readonly dialect: Dialect,
    private readonly aliasing: Aliasing,
  ) {
    this.signature = new Signature(kernel);
  }

  /** `report` is the argument list after the record: site, details and ids. */
  protected abstract fault(report: string): void;
  protected abstract groupStatement(
    statement: StatementOf<'barrier' | 'shuffle' | 'forEachItem'>,
  ): void;

  /** A value as a fault record's f64 field takes it. */
  protected recordField(text: string, _type: Type): string {
    return text;
  }

  protected source(prelude: readonly string[]): string {
    return [...prelude, ...this.helpers.values(), '', this.out.toString()].join('\n');
  }

  protected name(thing: Variable | ArrayVariable): string {
    return this.signature.nameOf(thing);
  }

  protected typeOf(value: { type: string }): string {
    return this.dialect.types[value.type as MachineType];
  }

  /** `exclusive` says that no other work-item's stores need to be seen through the pointer. */
  protected parameter(parameter: Parameter, exclusive = true): string {
    const { dialect, aliasing } = this;
    const name = this.signature.nameOfParameter(parameter);
    switch (parameter.kind) {
      case 'array': {
        const { array, written } = parameter;
        // Otherwise the compiler takes pointers to different types never to overlap.
        const qualifier = aliasing === 'mixedTypes' ? 'volatile ' : written ? '' : 'const ';
        const restrict =
          aliasing === 'none' && (exclusive || !written) ? `${dialect.restrict} ` : '';
        return `${qualifier}${storageType(dialect, array.element)} *${restrict}${name}`;
      }
      case 'input':
        return `${parameter.variable.type === 'bool' ? 'int' : this.typeOf(parameter.variable)} ${name}`;
      case 'faultRecord':
        return `double *${name}`;
      default:
        return `${dialect.types[parameter.kind === 'launchNumber' ? 'u32' : 'i32']} ${name}`;
    }
  }

  protected define(variable: Variable, value: string): void {
    this.out.line(`const ${this.typeOf(variable)} ${this.name(variable)} = ${value};`);
  }

  /** Defines `ids` as the coordinates of position `linear` in a space of the given sizes. */
  protected defineCoordinates(
    ids: readonly Variable[],
    linear: string,
    sizes: readonly string[],
  ): void {
    ids.forEach((id, d) => {
      const quotient = [linear, ...sizes.slice(d + 1)].join(' / ');
      this.define(id, d === 0 ? quotient : `${quotient} % ${sizes[d]}`);
    });
  }

  protected defineGlobalIdsFromLocal(): void {
    const { ids, shape } = this.kernel;
    ids.global.forEach((id, d) => {
      const origin = `(${this.typeOf(id)})${this.name(ids.group[d])} * ${shape.localRange![d]}`;
      this.define(id, `${origin} + ${this.name(ids.local[d])}`);
    });
  }

  protected groupCounts(): string[] {
    const { range, shape } = this.kernel;
    return range.map((size, d) => `(${this.name(size)} / ${shape.localRange![d]})`);
  }

  protected declareArrays(space: 'local' | 'private', qualifier = ''): void {
    for (const array of this.kernel.arrays) {
      if (array.space !== space) continue;
      const type = storageType(this.dialect, array.element);
      this.out.line(`${qualifier}${type} ${this.name(array)}[${Math.max(array.length!, 1)}];`);
    }
  }

  /** Declares and empties the accumulators of all reductions. */
  protected startReductions(): void {
    for (const { state, reset } of this.kernel.reductions) {
      for (const { accumulator, other } of state) {
        this.out.line(
          `${this.typeOf(accumulator)} ${this.name(accumulator)}, ${this.name(other)};`,
        );
      }
      this.routine(reset);
    }
  }

  /** Merges element `index` of each reduction's arrays into its accumulators. */
  protected mergeFrom(
    index: string,
    arrayOf = (partials: ArrayVariable) => this.name(partials),
  ): void {
    for (const { state, merge } of this.kernel.reductions) {
      for (const { other, partials } of state) {
        this.out.line(`${this.name(other)} = ${arrayOf(partials)}[${index}];`);
      }
      this.routine(merge);
    }
  }

  protected storeTo(
    index: string,
    arrayOf = (partials: ArrayVariable) => this.name(partials),
  ): void {
    for (const { accumulator, partials } of allState(this.kernel)) {
      this.out.line(`${arrayOf(partials)}[${index}] = ${this.name(accumulator)};`);
    }
  }

  /** Statements in a scope of their own, with their variables. */
  protected routine(body: readonly Statement[]): void {
    this.out.braces('', () => this.declaredBody(body));
  }

  /** Declares what `body` assigns outside any `forEachItem`, but for `outer`, and then prints it. */
  protected declaredBody(body: readonly Statement[], outer?: ReadonlySet<Variable>): void {
    const byType = new Map<string, string[]>();
    for (const variable of ownVariables(body)) {
      if (outer?.has(variable)) continue;
      const type = this.typeOf(variable);
      if (!byType.has(type)) byType.set(type, []);
      byType.get(type)!.push(this.name(variable));
    }
    for (const [type, names] of byType) this.out.line(`${type} ${names.join(', ')};`);
    this.body(body);
  }

  private body(body: readonly Statement[]): void {
    for (const statement of body) this.statement(statement);
  }

  protected statement(statement: Statement): void {
    const { out } = this;
    const text = (expression: Expression): string => bare(this.expression(expression));
    switch (statement.kind) {
      case 'assign':
        return out.line(`${this.name(statement.target)} = ${text(statement.value)};`);
      case 'load':
        return out.line(
          `${this.name(statement.target)} = ${this.name(statement.array)}[${text(statement.index)}];`,
        );
      case 'store':
        return out.line(
          `${this.name(statement.array)}[${text(statement.index)}] = ${text(statement.value)};`,
        );
      case 'if':
        out.braces(`if (${text(statement.condition)})`, () => this.body(statement.then));
        if (statement.otherwise.length > 0)
          out.braces('else', () => this.body(statement.otherwise));
        return;
      case 'block':
        // A body can be printed twice, and a C label belongs to the whole function.
        this.labels.set(statement.label, `end${this.labelCount++}`);
        this.body(statement.body);
        return out.line(`${this.labels.get(statement.label)}:;`);
      case 'loop':
        return out.braces('for (;;)', () => this.body(statement.body));
      case 'break':
        return out.line(`goto ${this.labels.get(statement.label)};`);
      case 'fault':
        return this.fault(this.report(statement));
      case 'atomic':
        return this.atomic(statement);
      case 'fence':
        return out.line(this.dialect.fences[statement.scope]);
      case 'barrier':
      case 'shuffle':
      case 'forEachItem':
        return this.groupStatement(statement);
    }
  }

  private atomic(statement: StatementOf<'atomic'>): void {
    const { operator, target, array, index, value, expected } = statement;
    const name = `js_atomic_${operator}_${array.element.name}_${array.space}`;
    if (!this.helpers.has(name)) {
      const define = atomicFunction(statement, this.dialect, (...args) => this.operation(...args));
      this.helpers.set(name, define(name));
    }
    const [at, a, e] = [index, value, expected].map((each) =>
      each ? bare(this.expression(each)) : '0',
    );
    const type = `${this.dialect.addressSpaces?.[array.space === 'local' ? 'local' : 'global'] ?? ''}${this.typeOf(target)}`;
    this.out.line(
      `${this.name(target)} = ${name}((${type} *)&${this.name(array)}[${at}], ${a}, ${e});`,
    );
  }

  private report({ site, details }: StatementOf<'fault'>): string {
    const padded = (texts: string[], length: number): string[] =>
      Array.from({ length }, (_, k) => texts[k] ?? '0');
    const { global, local } = this.kernel.ids;
    const [globalIds, localIds] = [global, local].map((ids) =>
      ids.map((id) => this.recordField(this.name(id), id.type)),
    );
    return [
      this.signature.siteNumber(site),
      ...padded(
        details.map((detail) => this.recordField(this.expression(detail), detail.type)),
        2,
      ),
      ...padded(globalIds, 3),
      ...padded(localIds, 3),
    ].join(', ');
  }

  protected expression(expression: Expression): string {
    if (expression.kind === 'read') return this.name(expression.variable);
    return expression.kind === 'constant' ? this.constant(expression) : this.operation(expression);
  }

  private constant({ type, value }: Constant): string {
    if (typeof value === 'boolean') return String(value);
    const negative = value < 0 || Object.is(value, -0);
    if (typeof value === 'number' && isFloat(type)) {
      const { nan, infinity } = this.dialect;
      const digits = String(Math.abs(value)).replace(/^\d+$/, '$&.0') + (type === 'f32' ? 'f' : '');
      const special = `(${this.typeOf({ type })})${Number.isNaN(value) ? nan : infinity}`;
      if (!Number.isFinite(value)) return `(${negative ? '-' : ''}${special})`;
      return negative ? `(-${digits})` : digits;
    }
    const long = this.dialect.types.i64 === 'long' ? 'l' : 'll';
    const suffix =
      type === 'i32' ? '' : type === 'u32' ? 'u' : type === 'bigU64' ? `u${long}` : long;
    // The least integer has no literal of its own type.
    if (value === -(2 ** 31) || value === -(2n ** 63n))
      return `(${BigInt(value) + 1n}${suffix} - 1)`;
    return negative ? `(${value}${suffix})` : `${value}${suffix}`;
  }

  protected operation(
    expression: Operation,
    texts = expression.operands.map((operand) => this.expression(operand)),
  ): string {
    const { operator, operands } = expression;
    const type = operands[0].type as MachineType;
    const [a, b, c] = texts;
    const call = (name: string): string => `${name}(${texts.map(bare).join(', ')})`;
    const helper = this.helper(expression) ?? (type === 'f64' && this.dialect.unfusedF64[operator]);
    if (helper) return call(helper);
    if (operator === 'convert') return `((${this.typeOf(expression)})${a})`;
    if (operator === 'select') return `(${a} ? ${b} : ${c})`;
    if (operator === 'neg' || operator === 'not' || operator === 'bitNot') {
      return `(${{ neg: '-', not: '!', bitNot: '~' }[operator]}${a})`;
    }
    const symbol = INFIX_SYMBOLS[operator];
    if (isFloat(type) && (!symbol || operator === 'rem')) {
      return call((FLOAT_FUNCTIONS[operator] ?? operator) + mathSuffix(this.dialect, type));
    }
    const isShift = (operator === 'shl' || operator === 'shr') && !isBig(type);
    return `(${a} ${symbol} ${isShift ? `(${b} & 31)` : b})`;
  }

  private helper(expression: Operation): string | undefined {
    const { operator, operands } = expression;
    const type = operands[0].type as MachineType;
    const name = `js_${operator}_${type}`;
    if (this.helpers.has(name)) return name;
    const body = helperBody(operator, type, this.dialect);
    if (!body) return undefined;
    const parameters = operands
      .map((operand, k) => `${this.typeOf(operand)} ${'ab'[k]}`)
      .join(', ');
    const head = `${this.dialect.helperQualifiers} ${this.typeOf(expression)} ${name}(${parameters})`;
    this.helpers.set(name, `${head} { ${body} }`);
    return name;
  }
}

/** The function that fills a fault record once `claim`, given the site, has won it. */
export function reportFunction(qualifiers: string, extraParameters: string, claim: string): string {
  const parameters = FAULT_FIELDS.map((field) => `double ${field}`).join(', ');
  return [
    `${qualifiers} void report(double *record, ${extraParameters}int site, ${parameters}) {`,
    `  if (!(${claim})) return;`,
    `  ${FAULT_FIELDS.map((field, k) => `record[${k + 1}] = ${field};`).join(' ')}`,
    '}',
  ].join('\n');
}
