/** Finds global accesses that one wide instruction could make together, given aligned arrays. */
import type { Access, ArrayVariable, Expression, Kernel, Statement, Variable } from '../ir/nodes';
import { breaksOutOf, contains, countAssignments, forEachStatement } from '../ir/walk';

/** An index as a constant and a sum of multiples of terms. */
interface Sum {
  constant: number;
  readonly terms: Map<Variable | Expression, number>;
}

class Indices {
  readonly accesses: Access[] = [];
  private readonly definitions = new Map<Variable, Expression>();

  constructor(body: readonly Statement[]) {
    const assignments = countAssignments(body);
    forEachStatement(body, (statement) => {
      if ('array' in statement && statement.array.space === 'global') this.accesses.push(statement);
      if (statement.kind === 'assign' && assignments.get(statement.target) === 1) {
        if (!statement.target.storage) this.definitions.set(statement.target, statement.value);
      }
    });
  }

  sumOf(index: Expression): Sum {
    const sum: Sum = { constant: 0, terms: new Map() };
    // Variables can double an expression at each step, so only so much of it is followed.
    let steps = 200;
    const add = (expression: Expression, factor: number): void => {
      if (expression.kind === 'constant') {
        sum.constant += Number(expression.value) * factor;
        return;
      }
      const term = expression.kind === 'read' ? expression.variable : expression;
      if (steps-- > 0 && expression.kind === 'read') {
        const definition = this.definitions.get(expression.variable);
        if (definition) return add(definition, factor);
      }
      if (steps > 0 && expression.kind === 'operation') {
        const { operator, operands } = expression;
        const [a, b] = operands;
        if (operator === 'convert') return add(a, factor);
        if (operator === 'add' || operator === 'sub') {
          add(a, factor);
          return add(b, operator === 'add' ? factor : -factor);
        }
        if (operator === 'mul' && b.kind === 'constant') return add(a, factor * Number(b.value));
        if (operator === 'mul' && a.kind === 'constant') return add(b, factor * Number(a.value));
      }
      sum.terms.set(term, (sum.terms.get(term) ?? 0) + factor);
    };
    add(index, 1);
    return sum;
  }
}

/** What must be aligned for an item's neighbouring accesses to start on a wide boundary. */
export interface Alignments {
  readonly arrays: Set<ArrayVariable>;
  /** Sizes such as the length of a row. */
  readonly inputs: Set<Variable>;
}

/** A guess, which decides only speed. `counters` are those of loops that will be unrolled. */
export function wantedAlignments(kernel: Kernel, counters: ReadonlySet<Variable>): Alignments {
  const wanted: Alignments = { arrays: new Set(), inputs: new Set() };
  const indices = new Indices(kernel.body);
  const offsets = new Map<ArrayVariable, Set<number>>();
  const isCounter = (expression: Expression): boolean =>
    [...indices.sumOf(expression).terms.keys()].every((term) => counters.has(term as Variable));
  const ids = new Set([...kernel.ids.global, ...kernel.ids.local]);

  for (const { kind, array, index } of indices.accesses) {
    if (kind === 'atomic') continue;
    const { constant, terms } = indices.sumOf(index);
    const inputs: Variable[] = [];
    let steps = false;
    const startsAligned = [...terms].every(([term, factor]) => {
      if (factor % 2 === 0) return true;
      if (!('kind' in term)) {
        if (term.input) inputs.push(term);
        steps ||= counters.has(term);
        return !ids.has(term);
      }
      if (term.kind !== 'operation') return false;
      if (term.operator === 'bitAnd' && isCounter(term.operands[0])) return (steps = true);
      const known = inputs.length;
      for (const factor of term.operator === 'mul' ? term.operands : []) {
        if (factor.kind === 'read' && factor.variable.input) inputs.push(factor.variable);
      }
      return inputs.length > known;
    });
    if (!startsAligned) continue;
    const seen = offsets.get(array) ?? new Set();
    offsets.set(array, seen.add(constant));
    if (!steps && !seen.has(constant - 1) && !seen.has(constant + 1)) continue;
    wanted.arrays.add(array);
    for (const input of inputs) if (/^[iu]/.test(input.type)) wanted.inputs.add(input);
  }
  return wanted;
}

/** An array of which each item touches only the element at its own id. */
export interface Stream {
  readonly array: ArrayVariable;
  /** Whether the element's old value is needed. */
  readonly loaded: boolean;
  readonly stored: boolean;
}

/**
 * The arrays that several items may load together before they run, and store together afterwards.
 * None, unless that covers all that the kernel stores to and all that it walks through.
 */
export function streamsOf({ body, ids }: Kernel): Stream[] {
  if (ids.global.length !== 1 || contains(body, 'fault', 'atomic', 'fence')) return [];
  const [id] = ids.global;
  const indices = new Indices(body);
  const certain = new Set(unconditional(body));
  const streams: Stream[] = [];
  for (const array of new Set(indices.accesses.map((access) => access.array))) {
    const accesses = indices.accesses.filter((access) => access.array === array);
    const loads = accesses.filter(({ kind }) => kind === 'load');
    const stores = accesses.filter(({ kind }) => kind === 'store');
    const own = accesses.every(({ index }) => index.kind === 'read' && index.variable === id);
    const [alwaysLoaded, alwaysStored] = [loads, stores].map((all) =>
      all.some((each) => certain.has(each)),
    );
    if (own && (alwaysLoaded || alwaysStored)) {
      streams.push({ array, loaded: loads.length > 0, stored: stores.length > 0 });
    } else if (stores.length > 0 || loads.some(({ index }) => indices.sumOf(index).terms.has(id))) {
      return [];
    }
  }
  return streams;
}

/** The statements that every item runs. */
function unconditional(body: readonly Statement[], found: Statement[] = []): Statement[] {
  for (const statement of body) {
    found.push(statement);
    if (statement.kind === 'block') unconditional(statement.body, found);
    if (breaksOutOf([statement]).length > 0) break;
  }
  return found;
}
