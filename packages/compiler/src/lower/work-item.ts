/** The first argument of a kernel: an index, a tuple of indices, or an ND-item. */
import { constant, product, read } from '../ir/build';
import type { Expression, Variable, WorkItemIds } from '../ir/nodes';
import type { Lowering } from './context';
import { knownNumber } from './host-values';
import { apply, toScalar } from './operators';
import { builtinFunction, scalar, UNDEFINED, type Builtin, type Team, type Value } from './values';

export function idTuple(lowering: Lowering, ids: readonly Variable[]): Value {
  const fields = new Map(ids.map((id, dimension) => [String(dimension), scalar(read(id))]));
  // The fields are the ids themselves, so `copied` makes changing one a refusal.
  const flags = { isList: true, fresh: false, overwritable: false, copied: true };
  lowering.records.push({ kind: 'record', fields, ...flags });
  return lowering.records.at(-1)!;
}

export function ndItem(
  lowering: Lowering,
  ids: WorkItemIds,
  range: readonly Variable[],
  localSizes: readonly number[],
): Builtin {
  const [globalIds, localIds, groupIds, globalRange] = [
    ids.global,
    ids.local,
    ids.group,
    range,
  ].map((variables) => variables.map(read));
  const localRange = localSizes.map((size) => constant(size));
  const groupRange = globalRange.map((size, d) =>
    apply('trunc', 'number', apply('div', 'number', size, localRange[d])),
  );

  const perDimension = (values: readonly Expression[]) => (args: readonly Value[]) => {
    const fallback = values.length === 1 ? 0 : undefined;
    const dimension = args[0] ? knownNumber(lowering, toScalar(lowering, args[0])) : fallback;
    if (dimension !== undefined && values[dimension]) return scalar(values[dimension]);
    return lowering.refuse(
      `This needs a fixed dimension below ${values.length}.`,
      'Write the dimension as a literal.',
    );
  };
  const linear = (indices: readonly Expression[], sizes: readonly Expression[]) => () =>
    scalar(
      indices.reduce((outer, index, d) =>
        apply('add', 'number', apply('mul', 'number', outer, sizes[d]), index),
      ),
    );
  const size = product(localSizes);
  const lane = linear(localIds, localRange)().expression;
  const inner = subGroupTeam(lane, size, lowering.options.subGroupSize ?? 1);
  const team: Team = {
    scope: 'group',
    lane,
    size: constant(size),
    maxSize: size,
    position: constant(0),
    inner,
  };
  const shared = {
    localId: perDimension(localIds),
    groupId: perDimension(groupIds),
    localRange: perDimension(localRange),
    groupRange: perDimension(groupRange),
    localLinearId: linear(localIds, localRange),
    groupLinearId: linear(groupIds, groupRange),
    localLinearRange: () => scalar(team.size),
    barrier: () => barrier(lowering, team),
  };
  const group = { ...objectOf('the work-group', shared), team };
  const groups = new Map([
    ['group', group],
    ['subGroup', subGroup(lowering, inner, size)],
  ]);
  const item = objectOf('the work-item', {
    ...shared,
    globalId: perDimension(globalIds),
    globalRange: perDimension(globalRange),
    globalLinearId: linear(globalIds, globalRange),
  });
  return { ...item, team, member: (name) => groups.get(name) ?? item.member!(name) };
}

function subGroupTeam(localId: Expression, groupSize: number, maxSize: number): Team {
  const width = constant(maxSize);
  const position = apply('trunc', 'number', apply('div', 'number', localId, width));
  const left = apply('sub', 'number', constant(groupSize), apply('mul', 'number', position, width));
  return {
    scope: 'subGroup',
    lane: apply('rem', 'number', localId, width),
    size: groupSize % maxSize === 0 ? width : apply('min', 'number', left, width),
    maxSize,
    position,
  };
}

function subGroup(lowering: Lowering, team: Team, groupSize: number): Builtin {
  const methods = {
    localId: () => scalar(team.lane),
    localLinearId: () => scalar(team.lane),
    localRange: () => scalar(team.size),
    localLinearRange: () => scalar(team.size),
    maxLocalRange: () => scalar(constant(team.maxSize)),
    groupId: () => scalar(team.position),
    groupRange: () => scalar(constant(Math.ceil(groupSize / team.maxSize))),
    barrier: () => (team.maxSize > 1 ? barrier(lowering, team) : UNDEFINED),
  };
  return { ...objectOf('the sub-group', methods), team };
}

function barrier(lowering: Lowering, { scope }: Team): Value {
  lowering.builder.emit({ kind: 'barrier', scope });
  return UNDEFINED;
}

export function objectOf(name: string, methods: Record<string, Builtin['call']>): Builtin {
  return {
    kind: 'builtin',
    name,
    member: (key) => (Object.hasOwn(methods, key) ? builtinFunction(key, methods[key]) : undefined),
  };
}
