import { constant, operation, read } from '../ir/build';
import type { Element } from '../ir/elements';
import type {
  ArrayVariable,
  Expression,
  Input,
  Label,
  Span,
  Statement,
  Type,
  Variable,
} from '../ir/nodes';
import { mapExpressions } from '../ir/walk';
import { PlaceSet } from './place-set';

type WithoutSpan<S> = S extends unknown ? Omit<S, 'span'> : never;

/** What may still be unassigned at a point of the program, or undefined if no path reaches it. */
type Flow = PlaceSet | undefined;

/** A position in the statements built so far. */
export interface Mark {
  readonly body: Statement[];
  readonly position: number;
  readonly mutations: number;
}

/** Collects source-level IR, and follows reachability and definite assignment as it goes. */
export class Builder {
  readonly inputs: Variable[] = [];
  readonly arrays: ArrayVariable[] = [];
  /** What each variable that `hold` made stands for. */
  readonly definitions = new Map<Variable, Expression>();
  /** The source that new statements come from. */
  span: Span = { slot: 0, start: 0, end: 0 };
  loopDepth = 0;

  private body: Statement[] = [];
  private flow: Flow = new PlaceSet();
  private readonly places = new Map<object, number>();
  private readonly flowAtExit = new Map<Label, Flow>();
  private readonly mutable = new Set<Variable>();
  private readonly inputsByKey = new Map<string, Variable>();
  private mutations = 0;
  private nextId = 0;

  get reachable(): boolean {
    return this.flow !== undefined;
  }

  /** A variable that is assigned once, before all its uses. */
  variable(name: string, type: Type): Variable {
    return { id: this.nextId++, name, type };
  }

  mutableVariable(name: string, type: Type, storage?: Element): Variable {
    const variable = { ...this.variable(name, type), storage };
    this.mutable.add(variable);
    return variable;
  }

  input(name: string, type: Type, input: Input): Variable {
    const key = JSON.stringify(input);
    let variable = this.inputsByKey.get(key);
    if (!variable) {
      this.inputsByKey.set(key, (variable = { ...this.variable(name, type), input }));
      this.inputs.push(variable);
    }
    return variable;
  }

  array(array: Omit<ArrayVariable, 'id'>): ArrayVariable {
    this.arrays.push({ id: this.nextId++, ...array });
    return this.arrays.at(-1)!;
  }

  emit(statement: WithoutSpan<Statement>): void {
    if (!this.flow) return;
    this.body.push(this.finished(statement));
    if (statement.kind === 'assign' && this.mutable.has(statement.target)) this.mutations++;
    if (statement.kind === 'break') {
      this.flowAtExit.set(
        statement.label,
        joinFlows(this.flowAtExit.get(statement.label), this.flow),
      );
    }
    if (statement.kind === 'break' || statement.kind === 'fault') this.flow = undefined;
  }

  assign(target: Variable, value: Expression): void {
    this.emit({ kind: 'assign', target, value });
  }

  /** A constant or a variable that keeps the value the expression has here, or had at `mark`. */
  hold(value: Expression, name = 't', mark?: Mark): Expression {
    if (value.kind === 'constant') return value;
    if (value.kind === 'read' && !this.mutable.has(value.variable)) return value;
    const target = this.variable(name, value.type);
    this.definitions.set(target, value);
    const statement = { kind: 'assign', target, value } as const;
    if (mark) mark.body.splice(mark.position, 0, this.finished(statement));
    else this.emit(statement);
    return read(target);
  }

  mark(): Mark {
    return { body: this.body, position: this.body.length, mutations: this.mutations };
  }

  /** Whether an expression built at `mark` might have another value here. */
  mutatedSince(mark: Mark): boolean {
    return this.mutations !== mark.mutations;
  }

  branch(condition: Expression, buildThen: () => void, buildOtherwise = (): void => {}): void {
    if (!this.flow) return;
    if (condition.kind === 'constant') return condition.value ? buildThen() : buildOtherwise();
    const statement = this.finished({ kind: 'if', condition, then: [], otherwise: [] });
    const before = this.flow.union();
    const then = this.collect(buildThen);
    const afterThen = this.flow;
    this.flow = before;
    const otherwise = this.collect(buildOtherwise);
    this.flow = joinFlows(afterThen, this.flow);
    if (then.length + otherwise.length === 0) return;
    this.body.push(Object.assign(statement, { then, otherwise }));
  }

  /** Builds statements that a `break` to the label can leave. */
  block(build: (label: Label) => void): void {
    if (!this.flow) return;
    const { span } = this;
    const label = { id: this.nextId++ };
    const body = this.collect(() => build(label));
    if (!this.flowAtExit.has(label)) return this.append(body);
    this.flow = joinFlows(this.flow, this.flowAtExit.get(label));
    this.body.push({ kind: 'block', label, body, span });
  }

  loop(build: () => void): void {
    if (!this.flow) return;
    const { span } = this;
    this.loopDepth++;
    this.body.push({ kind: 'loop', body: this.collect(build), span });
    this.loopDepth--;
    this.flow = undefined;
  }

  /** Builds the body for each index from 0 up to `count`. */
  repeat(count: Expression, build: (index: Expression, exit: Label) => void): void {
    const counter = this.mutableVariable('k', 'number');
    this.assign(counter, constant(0));
    this.block((exit) =>
      this.loop(() => {
        const done = operation('ge', 'bool', read(counter), count);
        this.branch(done, () => this.emit({ kind: 'break', label: exit }));
        build(this.hold(read(counter), 'k'), exit);
        this.assign(counter, operation('add', 'number', read(counter), constant(1)));
      }),
    );
  }

  /** The statements that `build` makes, kept out of the current list. */
  collect(build: () => void): Statement[] {
    const outer = this.body;
    const body = (this.body = []);
    build();
    this.body = outer;
    return body;
  }

  /** Like `collect`, for code that runs on its own. */
  routine(build: () => void): Statement[] {
    this.flow = new PlaceSet();
    return this.collect(build);
  }

  append(statements: readonly Statement[]): void {
    for (const statement of statements) this.body.push(statement);
  }

  setAssigned(place: object, assigned: boolean): void {
    if (!this.places.has(place)) this.places.set(place, this.places.size);
    this.flow?.set(this.places.get(place)!, !assigned);
  }

  mayBeUnassigned(place: object): boolean {
    return this.flow?.has(this.places.get(place)!) ?? false;
  }

  /** Analyses attach facts to expression nodes, so no two places share one. */
  private finished(statement: WithoutSpan<Statement>): Statement {
    return mapExpressions({ ...statement, span: this.span } as Statement, clone);
  }
}

function clone(expression: Expression): Expression {
  return expression.kind === 'operation'
    ? { ...expression, operands: expression.operands.map(clone) }
    : { ...expression };
}

function joinFlows(a: Flow, b: Flow): Flow {
  return a?.union(b) ?? b?.union();
}
