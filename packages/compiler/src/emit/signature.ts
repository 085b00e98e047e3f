import { arrayAccesses } from '../analysis/access';
import type { Interval } from '../analysis/interval';
import type { Aliasing, Parameter, Target } from '../image';
import type { ArrayVariable, FaultSite, Kernel, Variable } from '../ir/nodes';
import { allCode, allState, contains } from '../ir/walk';

export interface EmitOptions {
  readonly target: Target;
  readonly aliasing: Aliasing;
  /** f32 division, roots and `Math` functions may be the device's approximations. */
  readonly fastMath?: boolean;
  /** The sizes that the range may have. */
  readonly rangeBounds: readonly Interval[];
}

/** The user's names reach generated code only through here, as ASCII that no keyword can match. */
export function identifier(text: string): string {
  return text
    .replace(/[^A-Za-z0-9]+/g, '_')
    .replace(/^(?![A-Za-z])_?/, 'x')
    .replace(/_$/, '')
    .slice(0, 40);
}

/** A kernel's parameters and fault sites, and a distinct name for everything in it. */
export class Signature {
  readonly entry: string;
  readonly parameters: Parameter[];
  readonly sites: FaultSite[] = [];
  readonly canFault: boolean;
  private readonly names = new Map<object, string>();

  constructor(kernel: Kernel, checksBarriers = false) {
    this.entry = `tsycl_${identifier(kernel.name)}`;
    const code = allCode(kernel);
    this.canFault = contains(code, 'fault') || (checksBarriers && contains(code, 'barrier'));
    const partials = allState(kernel).map(({ partials }) => partials);
    this.parameters = [
      ...arrayAccesses(kernel)
        .filter(({ array }) => array.space === 'global' || array.space === 'log')
        .map(({ array, writes }): Parameter => ({ kind: 'array', array, written: writes })),
      ...partials.map((array): Parameter => ({ kind: 'array', array, written: true })),
      ...kernel.inputs.map((variable): Parameter => ({ kind: 'input', variable })),
    ];
    if (partials.length > 0) this.parameters.push({ kind: 'partialCount' });
    if (this.canFault) this.parameters.push({ kind: 'faultRecord' });
  }

  /** Names end in a number, and the emitters' own names do not. */
  nameOf(thing: Variable | ArrayVariable): string {
    let name = this.names.get(thing);
    if (!name) this.names.set(thing, (name = `${identifier(thing.name)}_${this.names.size}`));
    return name;
  }

  nameOfParameter(parameter: Parameter): string {
    if (parameter.kind === 'array') return this.nameOf(parameter.array);
    return parameter.kind === 'input' ? this.nameOf(parameter.variable) : parameter.kind;
  }

  /** What a fault record holds for this site. */
  siteNumber(site: FaultSite): number {
    return this.sites.push(site);
  }
}
