import { isFloat, operation, read } from '../ir/build';
import type {
  ArrayVariable,
  Expression,
  Kernel,
  Label,
  MachineType,
  Statement,
  Variable,
} from '../ir/nodes';
import { forEachStatement, mapBodies, mapExpressions, mapReads, readsOf } from '../ir/walk';
import type { Source, Stage } from './fuse';
import { machineCodeOf } from './machine-code';

/** Copies kernels so that they share their ids and their memories, and nothing else. */
export class StageCopier {
  private readonly memories = new Map<number, ArrayVariable>();
  private nextId: number;

  /** It notes in `sources` where the copies' parameters come from. */
  constructor(
    private readonly ids: readonly Variable[],
    private readonly sources: Map<Variable | ArrayVariable, Source>,
  ) {
    this.nextId = Math.max(0, ...ids.map(({ id }) => id)) + 1;
  }

  copy({ image, memories }: Stage, stage: number): Kernel {
    const { kernel } = machineCodeOf(image)!;
    const copies = new Map<object, object>(kernel.ids.global.map((id, d) => [id, this.ids[d]]));
    const own = <T extends Variable | ArrayVariable | Label>(thing: T): T => {
      if (!copies.has(thing)) copies.set(thing, { ...thing, id: this.nextId++ });
      return copies.get(thing) as T;
    };
    image.parameters.forEach((each, parameter) => {
      if (each.kind === 'input') this.sources.set(own(each.variable), { stage, parameter });
      if (each.kind !== 'array') return;
      const memory = memories[parameter]!;
      if (!this.memories.has(memory)) {
        this.memories.set(memory, own(each.array));
        this.sources.set(own(each.array), { stage, parameter });
      }
      copies.set(each.array, this.memories.get(memory)!);
    });

    const inputs = kernel.inputs.map(own);
    const zeros = new Map<MachineType, Variable>();
    const minusZero = (type: MachineType): Expression => {
      if (!zeros.has(type)) {
        const input = { kind: 'captured', slot: 0 } as const;
        const variable = { id: this.nextId++, name: 'minusZero', type, input };
        zeros.set(type, variable);
        inputs.push(variable);
        this.sources.set(variable, { type, value: -0 });
      }
      return read(zeros.get(type)!);
    };
    const computedWith = operandsOf(kernel);

    const expression = (source: Expression): Expression =>
      mapReads(source, ({ variable }) => read(own(variable)));
    const statement = (source: Statement): Statement | Statement[] => {
      const copy = mapBodies(mapExpressions(source, expression), (body) => body.flatMap(statement));
      if ('label' in copy) copy.label = own(copy.label);
      if ('array' in copy) copy.array = own(copy.array);
      if ('target' in copy) copy.target = own(copy.target);
      if (source.kind !== 'load' || copy.kind !== 'load') return copy;
      if (stage === 0 || !isFloat(copy.target.type) || !computedWith.has(source.target))
        return copy;
      // A native compiler that saw through the store and this load could make one multiply-add of
      // two kernels' operations. Adding a -0 that it cannot see changes no value, and prevents that.
      const { target, span } = copy;
      const loaded = { ...target, id: this.nextId++ };
      const value = operation(
        'add',
        target.type,
        read(loaded),
        minusZero(target.type as MachineType),
      );
      return [
        { ...copy, target: loaded },
        { kind: 'assign', span, target, value },
      ];
    };
    const body = kernel.body.flatMap(statement);
    return {
      ...kernel,
      body,
      inputs,
      range: kernel.range.map(own),
      arrays: kernel.arrays.map(own),
    };
  }
}

/** The variables that are not just stored as they are. Those that are keep even a NaN's bits. */
function operandsOf({ body }: Kernel): Set<Variable> {
  const operands = new Set<Variable>();
  forEachStatement(body, (statement) => {
    if (statement.kind === 'store' && statement.value.kind === 'read') return;
    for (const variable of readsOf(statement)) operands.add(variable);
  });
  return operands;
}
