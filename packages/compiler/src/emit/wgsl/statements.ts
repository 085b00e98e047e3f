import type { Access, Expression, Label, Statement, StatementOf, Variable } from '../../ir/nodes';
import { breaksOutOf, forEachStatement, ownVariables } from '../../ir/walk';
import type { Signature } from '../signature';
import { bare, Writer } from '../writer';
import { countingUp } from './counting-up';
import { ExpressionPrinter } from './expressions';
import type { MemoryPrinter } from './memory';
import { rowAndColumn } from './rows';
import { converted, literal, wgslType } from './values';

/** A WGSL `loop` or `switch`. */
interface Breakable {
  /** The blocks that end where it ends. */
  readonly ends: ReadonlySet<Label>;
  /** Blocks further out, towards which something in it breaks. */
  readonly passedOn: Set<Label>;
}

/** Prints routines as functions. WGSL breaks only one level, so a longer break sets a flag. */
export class StatementPrinter {
  readonly out = new Writer();
  private readonly expressions: ExpressionPrinter;
  private readonly enclosing: Breakable[] = [];
  /** The blocks that end where the function ends. */
  private readonly returns = new Set<Label>();
  private readonly flags = new Map<Label, string>();
  /** Global memory may have been written by now, so that a barrier has to order it. */
  private wroteGlobal = false;

  constructor(
    private readonly signature: Signature,
    private readonly memory: MemoryPrinter,
    private readonly nameOf: (variable: Variable) => string,
  ) {
    this.expressions = new ExpressionPrinter(this.out, nameOf);
  }

  /** Module-level declarations that the routines need. */
  get declarations(): string[] {
    return [...this.flags.values()].map((flag) => `var<private> ${flag}: bool;`);
  }

  routine(name: string, body: readonly Statement[]): void {
    this.out.braces(`fn ${name}()`, () => {
      for (const variable of ownVariables(body))
        this.out.line(`var ${this.nameOf(variable)}: ${wgslType(variable.type)};`);
      this.body(body, this.returns);
    });
  }

  /** With `ends`, `body` ends where the function or the innermost breakable does. */
  private body(body: readonly Statement[], ends?: Set<Label>): void {
    body.forEach((statement, position) => {
      if (statement.kind !== 'block') return this.statement(statement);
      if (!ends || position < body.length - 1) return this.block(statement);
      ends.add(statement.label);
      this.body(statement.body, ends);
    });
  }

  private statement(statement: Statement): void {
    const { out, memory } = this;
    const assign = (target: Variable, value: string): void =>
      out.line(`${this.nameOf(target)} = ${bare(value)};`);
    this.wroteGlobal ||= writesGlobal(statement);
    switch (statement.kind) {
      case 'assign':
        return assign(statement.target, this.text(statement.value));
      case 'load':
        return assign(statement.target, memory.load(statement.array, this.index(statement)));
      case 'store':
        return out.line(
          memory.store(statement.array, this.index(statement), this.text(statement.value)),
        );
      case 'atomic': {
        const { target, value, expected } = statement;
        const operands = [value, expected].map((each) => (each ? this.text(each) : '0'));
        return assign(target, memory.update(statement, this.index(statement), ...operands));
      }
      case 'if':
        out.braces(`if (${bare(this.text(statement.condition))})`, () => this.body(statement.then));
        if (statement.otherwise.length > 0)
          out.braces('else', () => this.body(statement.otherwise));
        return;
      case 'loop':
        return this.loop(statement, new Set());
      case 'break':
        return this.leave(statement.label);
      case 'fault':
        return this.fault(statement);
      case 'barrier':
        return out.line(...(this.wroteGlobal ? ['storageBarrier();'] : []), 'workgroupBarrier();');
      case 'fence':
        return out.line('if ((finished & launch.zero) != 0u) { return; }');
    }
  }

  private block({ label, body }: StatementOf<'block'>): void {
    const last = body.at(-1);
    const ends = new Set([label]);
    if (body.length === 1 && last?.kind === 'loop') return this.loop(last, ends);
    const { out } = this;
    this.breakable(ends, () =>
      out.braces('switch (0)', () => out.braces('default:', () => this.body(body, ends))),
    );
  }

  private loop({ body }: StatementOf<'loop'>, ends: Set<Label>): void {
    forEachStatement(body, (statement) => (this.wroteGlobal ||= writesGlobal(statement)));
    const counted = countingUp(body, ends);
    this.breakable(ends, () => {
      if (counted) {
        const [first, bound] = [this.nameOf(counted.counter), this.text(counted.bound)];
        const head = `for (var turn = ${first}; turn < ${bound}; turn++)`;
        return this.out.braces(head, () => this.body(body.slice(1)));
      }
      this.out.braces('loop', () => {
        this.body(body);
        // A loop that nothing leaves does not compile.
        if (breaksOutOf(body).length === 0) this.out.line('if (launch.zero != 0u) { return; }');
      });
    });
  }

  private breakable(ends: Set<Label>, write: () => void): void {
    const passedOn = new Set<Label>();
    this.enclosing.push({ ends, passedOn });
    write();
    this.enclosing.pop();
    const outer = this.enclosing.at(-1)!;
    for (const label of passedOn) {
      const flag = this.flags.get(label)!;
      const arrives = outer.ends.has(label);
      if (!arrives) outer.passedOn.add(label);
      this.out.line(`if (${flag}) { ${arrives ? `${flag} = false; ` : ''}break; }`);
    }
  }

  private leave(label: Label): void {
    if (this.returns.has(label)) return this.out.line('return;');
    const { ends, passedOn } = this.enclosing.at(-1)!;
    if (!ends.has(label)) {
      if (!this.flags.has(label)) this.flags.set(label, `leaving${this.flags.size}`);
      passedOn.add(label);
      this.out.line(`${this.flags.get(label)} = true;`);
    }
    this.out.line('break;');
  }

  private fault({ site, details }: StatementOf<'fault'>): void {
    const fields = [0, 1].map((k) =>
      details[k] ? converted(this.text(details[k]), details[k].type, 'f64') : literal(0, 'f64'),
    );
    this.out.line(`fail(${this.signature.siteNumber(site)}u, ${fields.join(', ')});`);
  }

  private index({ array, index }: Access): string {
    const length = this.memory.rowLengths.get(array);
    if (!length) return this.position(index);
    const parts = rowAndColumn(index);
    const isSplit = parts?.rowLength === length;
    const offset = this.position(isSplit ? parts.offset : index);
    const column = isSplit ? this.position(parts.column) : `${offset} % ${length}u`;
    return this.expressions.hold(`vec2u(${offset} / ${length}u, ${column})`);
  }

  private position(index: Expression): string {
    const text = this.text(index);
    // A constant past the end of an array is an error, even behind its bounds check.
    return converted(
      index.kind === 'constant' ? this.expressions.hold(text) : text,
      index.type,
      'u32',
    );
  }

  private text(expression: Expression): string {
    return this.expressions.text(expression);
  }
}

function writesGlobal(statement: Statement): boolean {
  const writes = statement.kind === 'store' || statement.kind === 'atomic';
  return writes && statement.array.space === 'global';
}
