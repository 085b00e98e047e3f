import { constant, convert, linearLocalId, operation, product, read } from '../ir/build';
import { CARRIERS } from '../ir/elements';
import type {
  ArrayVariable,
  Kernel,
  MachineType,
  Statement,
  StatementOf,
  Variable,
} from '../ir/nodes';
import { countAssignments, forEachStatement, mapBodies, readsOf, targetOf } from '../ir/walk';

type Region = StatementOf<'forEachItem'>;

/**
 * Keeps each item's values from one `forEachItem` region to the next. A value that depends only
 * on ids is computed again, which lets the C compiler see contiguous accesses. Any other goes in
 * an array with an element for each item.
 */
export function carryAcrossRegions(
  kernel: Kernel,
  shared: ReadonlySet<Variable>,
  newId: () => number,
): Kernel {
  const regions: Region[] = [];
  forEachStatement(kernel.body, (statement) => {
    if (statement.kind === 'forEachItem') regions.push(statement);
  });
  const assignments = countAssignments(kernel.body);
  const groupSize = product(kernel.shape.localRange!);
  const item = linearLocalId(kernel);

  const recipes = new Map<Variable, Statement>();
  const isRecomputable = (variable: Variable): boolean =>
    recipes.has(variable) ||
    !assignments.has(variable) ||
    (shared.has(variable) && assignments.get(variable) === 1);
  for (const statement of regions.flatMap(({ body }) => body)) {
    if (statement.kind !== 'assign' || assignments.get(statement.target) !== 1) continue;
    if (!statement.target.storage && readsOf(statement).every(isRecomputable)) {
      recipes.set(statement.target, statement);
    }
  }

  const mentions = new Map(regions.map((region) => [region, mentionsOf(region)]));
  const seen = new Set<Variable | ArrayVariable>();
  const carriers = new Map<Variable | ArrayVariable, ArrayVariable>();
  for (const thing of [...mentions.values()].flatMap((set) => [...set])) {
    if (seen.has(thing) && !carriers.has(thing) && isPerItem(thing)) {
      const isArray = 'space' in thing;
      const element = isArray ? thing.element : CARRIERS[thing.type as MachineType];
      const length = groupSize * (isArray ? thing.length! : 1);
      carriers.set(thing, { id: newId(), name: thing.name, element, space: 'local', length });
    }
    seen.add(thing);
  }

  function isPerItem(thing: Variable | ArrayVariable): boolean {
    if ('space' in thing) return thing.space === 'private';
    return !thing.storage && !shared.has(thing) && !isRecomputable(thing);
  }

  function moveArrays(body: Statement[]): Statement[] {
    return body.map((statement) => {
      const array = 'array' in statement && carriers.get(statement.array);
      if (!array) return mapBodies(statement, moveArrays);
      const base = operation('mul', 'i32', item, constant(statement.array.length!, 'i32'));
      const index = operation('add', 'i32', base, convert(statement.index, 'i32'));
      return { ...statement, array, index };
    });
  }

  function carry(region: Region): Region {
    const { span } = region;
    const assigned = countAssignments(region.body);
    const before = new Set<Statement>();
    const after: Statement[] = [];
    const recompute = (variable: Variable): void => {
      const recipe = recipes.get(variable);
      if (!recipe || before.has(recipe)) return;
      readsOf(recipe).forEach(recompute);
      before.add(recipe);
    };
    for (const variable of mentions.get(region)!) {
      if ('space' in variable) continue;
      if (!assigned.has(variable)) recompute(variable);
      const array = carriers.get(variable);
      if (!array) continue;
      const { type } = array.element;
      const target: Variable = { id: newId(), name: variable.name, type };
      const value = convert(read(target), variable.type as MachineType);
      before.add({ kind: 'load', span, target, array, index: item });
      before.add({ kind: 'assign', span, target: variable, value });
      if (!assigned.has(variable)) continue;
      after.push({ kind: 'store', span, array, index: item, value: convert(read(variable), type) });
    }
    return { ...region, body: [...before, ...moveArrays(region.body), ...after] };
  }

  const rewrite = (body: Statement[]): Statement[] =>
    body.map((each) => (each.kind === 'forEachItem' ? carry(each) : mapBodies(each, rewrite)));
  const arrays = [...kernel.arrays.filter((array) => !carriers.has(array)), ...carriers.values()];
  return { ...kernel, arrays, body: rewrite(kernel.body) };
}

function mentionsOf(region: Region): Set<Variable | ArrayVariable> {
  const mentions = new Set<Variable | ArrayVariable>();
  forEachStatement(region.body, (statement) => {
    for (const variable of readsOf(statement)) mentions.add(variable);
    const target = targetOf(statement);
    if (target) mentions.add(target);
    if ('array' in statement) mentions.add(statement.array);
  });
  return mentions;
}
