import type { Lanes } from '../../analysis/lanes';
import { convert } from '../../ir/build';
import type { StatementOf } from '../../ir/nodes';
import { bare } from '../writer';
import type { LaneExpressions } from './expressions';
import { ON, PART_OFFSET } from './parts';

/** Far enough ahead to hide the latency of memory. */
const PREFETCH_BYTES = 2048;

type Access = StatementOf<'load' | 'store'>;

/** Prints loads and stores of whole vectors. */
export class LaneMemory {
  constructor(
    private readonly lanes: Lanes,
    private readonly values: LaneExpressions,
  ) {}

  /** An expression that does the statement's work. */
  access(statement: Access): string {
    const { array, index } = statement;
    const { values, lanes } = this;
    if (array.space === 'private') return this.privateAccess(statement);
    if (lanes.of(index) === 'consecutive') {
      const start = this.address(statement, values.firstLane(index));
      return lanes.masked.has(statement)
        ? this.call(statement, 'near', start)
        : this.call(statement, 'all', start);
    }
    const far = index.type !== 'i32';
    const positions = bare(values.vector(far ? convert(index, 'i64') : index));
    return this.call(statement, far ? 'far' : 'scattered', `${this.base(statement)}, ${positions}`);
  }

  /** Asks for what later work-items will touch, where this access walks along an array. */
  prefetch(statement: Access): string[] {
    const { array, index, kind } = statement;
    if (array.space !== 'global' || this.lanes.of(index) !== 'consecutive') return [];
    const start = this.address(statement, this.values.firstLane(index));
    return [`LANES_PREFETCH(${start} + ${PREFETCH_BYTES}, ${Number(kind === 'store')});`];
  }

  /** A private array holds the lanes' copies of each element side by side, and so needs no mask. */
  private privateAccess(statement: Access): string {
    const { array, index } = statement;
    const { values, lanes } = this;
    if (lanes.of(index) !== 'uniform') {
      const positions = `${values.vector(convert(index, 'i32'))} * STEP + lanes_from_i32(0${PART_OFFSET})`;
      return this.call(statement, 'scattered', `${this.base(statement)}, ${positions}`);
    }
    const row = this.address(statement, `${values.firstLane(index)} * STEP`);
    if (statement.kind === 'load' || !lanes.masked.has(statement)) {
      return this.call(statement, 'all', row);
    }
    const { name, type } = array.element;
    const kept = `lanes_loadAll_${name}(${row})`;
    return `lanes_storeAll_${name}(${row}, lanes_select_${type}(${ON}, ${values.vector(statement.value)}, ${kept}))`;
  }

  private call(statement: Access, form: keyof typeof ACTIONS, place: string): string {
    const operands = [
      place,
      ...(statement.kind === 'store' ? [bare(this.values.vector(statement.value))] : []),
      ...(form === 'all' ? [] : [ON]),
    ];
    const action = ACTIONS[form][statement.kind];
    return `lanes_${action}_${statement.array.element.name}(${operands.join(', ')})`;
  }

  private base({ array }: Access): string {
    return `(void *)${this.values.scalar.name(array)}`;
  }

  private address({ array }: Access, offset: string): string {
    return `(void *)(${this.values.scalar.name(array)} + ${offset}${PART_OFFSET})`;
  }
}

const ACTIONS = {
  all: { load: 'loadAll', store: 'storeAll' },
  near: { load: 'load', store: 'store' },
  scattered: { load: 'gather', store: 'scatter' },
  far: { load: 'gatherFar', store: 'scatterFar' },
};
