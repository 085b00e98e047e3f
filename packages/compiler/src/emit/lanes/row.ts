import type { ArrayVariable, Kernel, Variable } from '../../ir/nodes';
import { allState } from '../../ir/walk';
import { PART, PART_OFFSET, Parts } from './parts';
import type { LanePlan } from './plan';
import { LanePrinter, type ScalarPrinter } from './printer';

export interface RowPrinter extends ScalarPrinter {
  storageOf(array: ArrayVariable): string;
  startReductions(): void;
  mergeFrom(index: string, arrayOf: (partials: ArrayVariable) => string): void;
}

/** Prints the loop that runs a row of work-items, a step of one or more vectors at a time. */
export class LaneRow {
  private readonly parts: Parts;

  constructor(
    private readonly kernel: Kernel,
    private readonly plan: LanePlan,
    private readonly scalar: RowPrinter,
  ) {
    this.parts = new Parts(scalar.out, plan.parts);
  }

  /** `defineIds` defines the ids of the item at `column`. */
  print(first: string, last: string, defineIds: () => void): void {
    const { out } = this.scalar;
    const { whole, partial, parts } = this.plan;
    const step = (printer: LanePrinter, mask: string) => (): void => {
      defineIds();
      this.declarePrivateArrays();
      printer.print(mask);
    };
    out.braces('', () => {
      out.line(`enum { STEP = ${parts} * LANES };`, `long long column = ${first};`);
      if (whole) {
        const printer = new LanePrinter(this.plan, whole, this.scalar);
        const all = 'lanes_splat_bool(true)';
        out.braces(`for (; column + STEP <= ${last}; column += STEP)`, step(printer, all));
      }
      if (partial) {
        const printer = new LanePrinter(this.plan, partial, this.scalar);
        const left = `(int)(${last} - column < STEP ? ${last} - column : STEP)`;
        const some = `lanes_mask(lanes_from_i32(0${PART_OFFSET}) < ${left})`;
        const head = whole ? `if (column < ${last})` : `for (; column < ${last}; column += STEP)`;
        out.braces(head, step(printer, some));
      }
    });
  }

  /** Gives each lane empty accumulators for the loop, and merges them all afterwards. */
  withAccumulators(writeLoop: () => void): void {
    if (this.plan.accumulators.length === 0) return writeLoop();
    const { parts, scalar } = this;
    const { out } = scalar;
    const state = allState(this.kernel);
    const forEach = (line: (name: string, type: Variable['type']) => string): void =>
      parts.line(
        ...state.map(({ accumulator }) => line(scalar.name(accumulator), accumulator.type)),
      );
    out.braces('', () => {
      forEach((name, type) => `v_${type} ${name}v${PART};`);
      out.braces('', () => {
        scalar.startReductions();
        forEach((name, type) => `${name}v${PART} = lanes_splat_${type}(${name});`);
      });
      writeLoop();
      // A vector that is indexed by a variable has to live in memory, so these are copies.
      forEach(
        (name, type) =>
          `const v_${type} ${name}_all[] = {${parts.copiesOf(`${name}v${PART}`).join(', ')}};`,
      );
      const names = new Map(state.map((each) => [each.partials, scalar.name(each.accumulator)]));
      out.braces(`for (int part = 0; part < ${parts.count}; part++)`, () =>
        out.braces('for (int lane = 0; lane < LANES; lane++)', () =>
          scalar.mergeFrom('lane', (partials) => `${names.get(partials)}_all[part]`),
        ),
      );
    });
  }

  private declarePrivateArrays(): void {
    const { scalar } = this;
    for (const array of this.kernel.arrays.filter(({ space }) => space === 'private')) {
      const size = `${Math.max(array.length!, 1)} * STEP`;
      scalar.out.line(`_Alignas(64) ${scalar.storageOf(array)} ${scalar.name(array)}[${size}];`);
    }
  }
}
