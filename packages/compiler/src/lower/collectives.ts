/** Group algorithms, all built from shuffles. Steps are unrolled, so that integers stay bounded. */
import { constant, operation, read } from '../ir/build';
import type { Expression, Operator } from '../ir/nodes';
import * as library from '../kernel-library';
import { checkedIndex, toSubscript } from './arrays';
import { callValue } from './calls';
import { Cell, keep, newRecord } from './cells';
import { COMBINERS, type BuiltInCombiner, type ReductionOperator } from './combiners';
import type { Lowering } from './context';
import { entriesOf, isList } from './members';
import {
  apply,
  binary,
  refuseMixedTypes,
  toCondition,
  toNumber,
  toNumeric,
  toScalar,
} from './operators';
import type { Implementation, Team, Value } from './values';
import { describe, isFunctionValue, scalar, UNDEFINED } from './values';

type Combine = (earlier: Value, later: Value) => Value;

const text = (operator: ReductionOperator): Value => ({ kind: 'text', text: operator });
const number = (operator: Operator, a: Expression, b: Expression | number): Expression =>
  apply(operator, 'number', a, typeof b === 'number' ? constant(b) : b);

/** One call of a group algorithm. */
class Collective {
  constructor(
    private readonly lowering: Lowering,
    private readonly team: Team,
  ) {}

  reduce(value: Value, combiner = text('plus')): Value {
    const combine = this.combineWith(combiner);
    const start = this.operand(value, combiner);
    const stages = this.inTwoStages(start, combine);
    if (stages) return stages.subGroup.shuffle(stages.totals, constant(stages.count - 1));
    return this.shuffle(this.inSteps(start, combine), number('sub', this.team.size, 1));
  }

  scan(value: Value, combiner = text('plus')): Value {
    const combine = this.combineWith(combiner);
    const start = this.operand(value, combiner);
    const stages = this.inTwoStages(start, combine);
    if (!stages) return this.inSteps(start, combine);
    const { subGroup, partial, totals } = stages;
    return subGroup.absorb(partial, totals, number('sub', subGroup.team.position, 1), combine);
  }

  exclusiveScan(value: Value, combiner = text('plus'), initial?: Value): Value {
    const start = keep(this.lowering, initial ?? this.identityOf(combiner, value));
    const first = this.operand(start, combiner);
    const combine = this.combineWith(combiner);
    const before = number('sub', this.team.lane, 1);
    return this.absorb(first, this.scan(value, combiner), before, (sum) =>
      initial ? combine(first, sum) : sum,
    );
  }

  select(value: Value, source: Value): Value {
    const { lowering, team } = this;
    const subject = team.scope === 'group' ? 'the work-group' : 'the sub-group';
    return this.shuffle(
      value,
      checkedIndex(lowering, subject, toSubscript(lowering, source), team.size),
    );
  }

  /** From the item whose id is this one's, changed by `symbol`, or from this item if there is none. */
  relative(value: Value, symbol: string, amount: Value): Value {
    const { lowering, team } = this;
    const own = scalar(team.lane);
    const other = lowering.builder.hold(
      binary(lowering, symbol, own, scalar(toNumber(lowering, amount))),
    );
    const inside = apply(
      'and',
      'bool',
      apply('ge', 'bool', other, constant(0)),
      apply('lt', 'bool', other, team.size),
    );
    // Clamping as well shows range analysis that no check is needed.
    const clamped = number('min', number('max', other, 0), number('sub', team.size, 1));
    return this.select(
      value,
      this.choose(inside, () => scalar(clamped), own),
    );
  }

  private shuffle(value: Value, index: Expression): Value {
    const { lowering, team } = this;
    if (value.kind !== 'scalar') {
      const fields = entriesOf(lowering, value).map(
        ([key, field]) => [key, this.shuffle(field, index)] as const,
      );
      return newRecord(lowering, isList(lowering, value), fields);
    }
    if (team.maxSize === 1) return keep(lowering, value);
    const { expression } = value;
    const target = lowering.builder.variable('shuffled', expression.type);
    lowering.builder.emit({ kind: 'shuffle', scope: team.scope, target, value: expression, index });
    return scalar(read(target));
  }

  /** The scan of the first `count` items. */
  private inSteps(value: Value, combine: Combine, count = this.team.maxSize): Value {
    for (let gap = 1; gap < count; gap *= 2) {
      value = this.absorb(value, value, number('sub', this.team.lane, gap), combine);
    }
    return value;
  }

  /** Each sub-group scans its own values, and then the totals of all. It takes one barrier pair. */
  private inTwoStages(value: Value, combine: Combine) {
    const { inner, maxSize } = this.team;
    const count = maxSize / (inner?.maxSize ?? NaN);
    if (!inner || !Number.isInteger(count) || count > inner.maxSize) return undefined;
    const subGroup = new Collective(this.lowering, inner);
    const partial = subGroup.inSteps(value, combine);
    const start = number('mul', number('min', inner.lane, count - 1), inner.maxSize);
    const total = this.shuffle(partial, number('add', start, inner.maxSize - 1));
    return { subGroup, partial, count, totals: subGroup.inSteps(total, combine, count) };
  }

  /** `own`, combined with what the item at `source` offers unless `source` is negative. */
  private absorb(own: Value, offered: Value, source: Expression, combine: Combine): Value {
    const received = this.shuffle(offered, number('max', source, 0));
    return this.choose(apply('ge', 'bool', source, constant(0)), () => combine(received, own), own);
  }

  private choose(condition: Expression, then: () => Value, otherwise: Value): Value {
    const result = new Cell(this.lowering, 'The combined value');
    this.lowering.builder.branch(
      condition,
      () => result.assign(then()),
      () => result.assign(otherwise),
    );
    return result.close();
  }

  private operand(value: Value, combiner: Value): Value {
    const { lowering } = this;
    if (combiner.kind !== 'text') return keep(lowering, value);
    const convert = combiner.text.startsWith('logical') ? toCondition : toNumeric;
    return keep(lowering, scalar(convert(lowering, value)));
  }

  private combineWith(combiner: Value): Combine {
    const { lowering } = this;
    if (isFunctionValue(combiner)) return (a, b) => callValue(lowering, combiner, [a, b]);
    const { operator, native } = this.builtIn(combiner);
    return (a, b) => {
      if (native) return scalar(binary(lowering, native, a, b));
      const [left, right] = [a, b].map((side) => toScalar(lowering, side));
      refuseMixedTypes(lowering, left, right);
      return scalar(operation(operator, left.type, left, right));
    };
  }

  private identityOf(combiner: Value, like: Value): Value {
    const identity = isFunctionValue(combiner) ? undefined : this.builtIn(combiner).identity;
    const big = like.kind === 'scalar' && like.expression.type === 'bigint';
    if (identity === undefined || (big && !Number.isFinite(identity))) {
      this.lowering.refuse('This scan has no known identity.', 'Pass the initial value.');
    }
    return scalar(constant(big ? BigInt(identity) : identity));
  }

  private builtIn(combiner: Value): BuiltInCombiner {
    if (combiner.kind === 'text' && Object.hasOwn(COMBINERS, combiner.text)) {
      return COMBINERS[combiner.text as ReductionOperator];
    }
    return this.lowering.refuse(
      'This needs a combiner.',
      `Pass a function, or one of ${Object.keys(COMBINERS).join(', ')}.`,
    );
  }
}

function algorithm(
  host: unknown,
  build: (collective: Collective, value: Value, ...rest: (Value | undefined)[]) => Value,
): [unknown, Implementation] {
  return [
    host,
    (lowering, [group = UNDEFINED, value = UNDEFINED, ...rest]) => {
      if (group.kind !== 'builtin' || !group.team || !lowering.inKernelBody) {
        return lowering.refuse(
          `Expected a work-group or a sub-group, but this is ${describe(group)}.`,
          'Launch over sycl.ndRange(global, local), and pass item.group or item.subGroup.',
        );
      }
      const given = rest.map((each) =>
        each.kind === 'absent' && each.is === 'undefined' ? undefined : each,
      );
      return build(new Collective(lowering, group.team), value, ...given);
    },
  ];
}

const [ZERO, ONE] = [scalar(constant(0)), scalar(constant(1))];

export const COLLECTIVES = [
  algorithm(library.groupReduce, (c, value, combiner) => c.reduce(value, combiner)),
  algorithm(library.groupScan, (c, value, combiner) => c.scan(value, combiner)),
  algorithm(library.groupExclusiveScan, (c, value, combiner, initial) =>
    c.exclusiveScan(value, combiner, initial),
  ),
  algorithm(library.groupAny, (c, value) => c.reduce(value, text('logicalOr'))),
  algorithm(library.groupAll, (c, value) => c.reduce(value, text('logicalAnd'))),
  algorithm(library.groupBroadcast, (c, value, source = ZERO) => c.select(value, source)),
  algorithm(library.groupShuffle, (c, value, source = UNDEFINED) => c.select(value, source)),
  algorithm(library.groupShiftLeft, (c, value, by = ONE) => c.relative(value, '+', by)),
  algorithm(library.groupShiftRight, (c, value, by = ONE) => c.relative(value, '-', by)),
  algorithm(library.groupShuffleXor, (c, value, mask = UNDEFINED) => c.relative(value, '^', mask)),
];
