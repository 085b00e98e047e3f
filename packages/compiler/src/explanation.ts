import { arrayAccesses } from './analysis/access';
import type { Kernel, MachineType, Precision } from './ir/nodes';
import { MachineExpressions, type Analyses } from './passes/machine-expressions';

/** What the compiler made of a kernel. */
export interface KernelFacts {
  readonly precision: Precision;
  /** Captured arrays and local accessors. An array of structs is listed for each type of field. */
  readonly arrays: readonly {
    readonly name: string;
    readonly element: string;
    readonly space: 'global' | 'local';
    readonly access: 'read' | 'write' | 'readWrite';
  }[];
  /** A helper's variable is listed for each type that it has. `scope` is a function's name. */
  readonly variables: readonly {
    readonly name: string;
    readonly scope: string;
    readonly type: MachineType;
  }[];
}

/** `kernel` is at the source level. */
export function kernelFacts(kernel: Kernel, analyses: Analyses): KernelFacts {
  const machine = new MachineExpressions(analyses);
  const captured = kernel.inputs
    .filter(({ input }) => input!.kind === 'captured')
    .map((variable) => ({ name: variable.name, functionName: '(captured)', variable }));
  const variables = [...captured, ...kernel.declarations].map(
    ({ name, functionName, variable }) => ({
      name,
      scope: functionName,
      type: machine.variable(variable).type as MachineType,
    }),
  );
  return {
    precision: analyses.precision,
    arrays: arrayAccesses(kernel).flatMap(({ array: { name, element, space }, reads, writes }) => {
      if (space !== 'global' && space !== 'local') return [];
      const access = reads && writes ? 'readWrite' : reads ? 'read' : 'write';
      return [{ name, element: element.name, space, access } as const];
    }),
    variables: [...new Map(variables.map((each) => [JSON.stringify(each), each])).values()],
  };
}
